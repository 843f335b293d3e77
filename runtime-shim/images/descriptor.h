/* What kernels know of a texture or surface: docs/store-format.md, "Image descriptors". */
#pragma once

#include "api/resource.h"
#include "driver/context/context.h"

typedef struct {
  uint32_t buffer[4], row_texels, flags, extent[2], last[2];
  int32_t least[2], most[2];
  /* Floats are kept as their bits, so that descriptors compare as bytes. */
  uint32_t weight_scale, bias;
} ShortCuts;

typedef struct {
  _Alignas(64) CUdeviceptr address;
  uint32_t texel_shift, direct[3], dimensions, width, height, depth;
  uint32_t encoding, channel_shift, channels, is_normalized, blends_texels, blends_levels;
  unsigned char border[16];
  uint32_t modes[3], bits_xy, bits_z, pitch, levels;
  int32_t lod_bias, min_lod, max_lod;
  uint32_t reported_height, reported_depth;
  ShortCuts short_cuts;
} Descriptor;

_Static_assert(sizeof(Descriptor) == 192, "the layout is part of the store's format");

#define TEXTURE_FLAGS                                                                                                  \
  (CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES | CU_TRSF_SRGB | CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION |  \
   CU_TRSF_SEAMLESS_CUBEMAP)

/* Each checks its arguments as CUDA does. */
CUresult describe_texture(const Device *device, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampling,
                          Descriptor *descriptor);
CUresult describe_surface(CUarray handle, Descriptor *descriptor);

/* Whether any axis that the texture has shows its border colour. */
bool descriptor_has_border(const Descriptor *descriptor);

/* The most texels of this size in a texture over linear memory. */
size_t most_linear_texels(size_t texel_size);
