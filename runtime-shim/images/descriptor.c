/* The figures and the oddities here were measured on NVIDIA's hardware. */
#include "images/descriptor.h"

#include "images/array.h"
#include "images/short_cuts.h"

#include <math.h>

#define CUBE_DIMENSIONS 4
#define MAX_ANISOTROPY 16
#define LOD_UNIT 256
#define UNNORMALIZED_BITS 9

size_t most_linear_texels(size_t texel_size) { return smaller((size_t)1 << 30, ((size_t)1 << 32) / texel_size); }

static void set_format(Descriptor *descriptor, Format format, unsigned channels) {
  descriptor->encoding = format.encoding;
  descriptor->channel_shift = format.shift;
  descriptor->channels = channels;
  descriptor->texel_shift = format.shift + channels / 2;
}

static CUresult describe_array(const Array *array, Descriptor *descriptor) {
  REQUIRE(array);
  const CUDA_ARRAY3D_DESCRIPTOR *shape = &array->shape;
  bool has_rows_as_layers = !shape->Height && shape->Depth;
  *descriptor = (Descriptor){.address = array->memory,
                             .dimensions = is_volume(shape) ? 3
                                           : shape->Height  ? 2
                                                            : 1,
                             .width = (uint32_t)shape->Width,
                             .height = (uint32_t)larger(shape->Height, 1),
                             .depth = (uint32_t)larger(shape->Depth, 1),
                             .pitch = (uint32_t)array_pitch(shape),
                             .levels = 1,
                             .reported_height = (uint32_t)(has_rows_as_layers ? shape->Depth : shape->Height),
                             .reported_depth = (uint32_t)(has_rows_as_layers ? 0 : shape->Depth)};
  Format format;
  TRY(format_find(shape->Format, shape->NumChannels, &format));
  set_format(descriptor, format, shape->NumChannels);
  return CUDA_SUCCESS;
}

CUresult describe_surface(CUarray handle, Descriptor *descriptor) {
  return describe_array(handle_object(handle, HANDLE_ARRAY), descriptor);
}

static CUresult describe_sampled_array(const Array *array, Descriptor *descriptor) {
  TRY(describe_array(array, descriptor));
  if (array->shape.Flags & CUDA_ARRAY3D_CUBEMAP) {
    descriptor->dimensions = CUBE_DIMENSIONS;
    descriptor->reported_depth = array->shape.Flags & CUDA_ARRAY3D_LAYERED ? descriptor->depth / 6 : 0;
  } else if (!array->shape.Height && !array->shape.Depth) {
    descriptor->dimensions = 2;
    descriptor->reported_height = 1;
  }
  return CUDA_SUCCESS;
}

static CUresult describe_memory(const Device *device, const CUDA_RESOURCE_DESC *resource, Descriptor *descriptor) {
  CUdeviceptr address = resource->res.linear.devPtr;
  unsigned channels = resource->res.linear.numChannels;
  Format format;
  TRY(format_find(resource->res.linear.format, channels, &format));
  REQUIRE(!format.channels && address % (size_t)ATTRIBUTE(device, TEXTURE_ALIGNMENT) == 0 && address);
  *descriptor = (Descriptor){.address = address, .dimensions = 1, .height = 1, .depth = 1, .levels = 1};
  set_format(descriptor, format, channels);

  if (resource->resType == CU_RESOURCE_TYPE_LINEAR) {
    size_t width = resource->res.linear.sizeInBytes >> descriptor->texel_shift;
    REQUIRE(width <= most_linear_texels((size_t)1 << descriptor->texel_shift));
    descriptor->width = (uint32_t)width;
    for (unsigned i = 0; format.shift == 2 && 1u << i <= channels; i++) descriptor->direct[i] = descriptor->width;
    return CUDA_SUCCESS;
  }
  size_t width = resource->res.pitch2D.width, height = resource->res.pitch2D.height;
  size_t pitch = resource->res.pitch2D.pitchInBytes;
  REQUIRE(width <= (size_t)ATTRIBUTE(device, MAXIMUM_TEXTURE2D_LINEAR_WIDTH));
  REQUIRE(height <= (size_t)ATTRIBUTE(device, MAXIMUM_TEXTURE2D_LINEAR_HEIGHT));
  REQUIRE(pitch <= (size_t)ATTRIBUTE(device, MAXIMUM_TEXTURE2D_LINEAR_PITCH));
  REQUIRE(pitch % (size_t)ATTRIBUTE(device, TEXTURE_PITCH_ALIGNMENT) == 0);
  descriptor->dimensions = 2;
  descriptor->width = (uint32_t)width;
  descriptor->height = descriptor->reported_height = (uint32_t)height;
  descriptor->pitch = (uint32_t)pitch;
  return CUDA_SUCCESS;
}

static CUresult describe_resource(const Device *device, const CUDA_RESOURCE_DESC *resource, Descriptor *descriptor) {
  if (resource->resType == CU_RESOURCE_TYPE_ARRAY) {
    return describe_sampled_array(handle_object(resource->res.array.hArray, HANDLE_ARRAY), descriptor);
  }
  if (resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    const Mipmap *mipmap = handle_object(resource->res.mipmap.hMipmappedArray, HANDLE_MIPMAP);
    REQUIRE(mipmap);
    TRY(describe_sampled_array(mipmap->levels, descriptor));
    descriptor->levels = mipmap->count;
    return CUDA_SUCCESS;
  }
  REQUIRE(resource->resType == CU_RESOURCE_TYPE_LINEAR || resource->resType == CU_RESOURCE_TYPE_PITCH2D);
  return describe_memory(device, resource, descriptor);
}

/* The bits of fraction that a normalised coordinate keeps. */
static uint32_t coordinate_bits(size_t size, bool is_mipmapped) {
  return size <= 8192 ? 21 : size <= (is_mipmapped ? 16384 : 65536) ? 22 : 23;
}

static int axes_of(const Descriptor *descriptor) { return descriptor->dimensions == 3 ? 3 : 2; }

static CUresult set_addressing(Descriptor *descriptor, const CUDA_TEXTURE_DESC *sampling, bool is_mipmapped) {
  descriptor->is_normalized =
      sampling->flags & CU_TRSF_NORMALIZED_COORDINATES || is_mipmapped || descriptor->dimensions == CUBE_DIMENSIONS;
  for (int i = 0; i < axes_of(descriptor); i++) {
    CUaddress_mode mode = sampling->addressMode[i];
    REQUIRE(constant_name("CUaddress_mode", mode));
    bool repeats = mode == CU_TR_ADDRESS_MODE_WRAP || mode == CU_TR_ADDRESS_MODE_MIRROR;
    descriptor->modes[i] = (uint32_t)(repeats && !descriptor->is_normalized ? CU_TR_ADDRESS_MODE_CLAMP : mode);
  }
  size_t depth = descriptor->dimensions == 3 ? 4 * descriptor->depth : 0;
  size_t longest = larger(larger(descriptor->width, descriptor->height), depth);
  descriptor->bits_xy = descriptor->is_normalized ? coordinate_bits(longest, is_mipmapped) : UNNORMALIZED_BITS;
  descriptor->bits_z = descriptor->is_normalized ? coordinate_bits(depth, is_mipmapped) : UNNORMALIZED_BITS;
  return CUDA_SUCCESS;
}

static int32_t lod_within(float lod, float least, float most) {
  return (int32_t)(fminf(fmaxf(isnan(lod) ? 0 : lod, least), most) * LOD_UNIT);
}

static void set_levels(Descriptor *descriptor, const CUDA_TEXTURE_DESC *sampling) {
  float last = (float)descriptor->levels - 1;
  descriptor->lod_bias = lod_within(sampling->mipmapLevelBias, -16, 16);
  descriptor->min_lod = lod_within(sampling->minMipmapLevelClamp, 0, last);
  descriptor->max_lod = lod_within(sampling->maxMipmapLevelClamp, (float)descriptor->min_lod / LOD_UNIT, last);
}

/* Integers cannot be averaged. */
static uint32_t anisotropy_of(const Descriptor *descriptor, const CUDA_TEXTURE_DESC *sampling) {
  bool gives_integers = descriptor->encoding == ENCODING_UNSIGNED || descriptor->encoding == ENCODING_SIGNED;
  return descriptor->blends_texels && !gives_integers ? (uint32_t)smaller(sampling->maxAnisotropy, MAX_ANISOTROPY) : 1;
}

bool descriptor_has_border(const Descriptor *descriptor) {
  for (int i = 0; i < axes_of(descriptor); i++) {
    if (descriptor->modes[i] == CU_TR_ADDRESS_MODE_BORDER) return true;
  }
  return false;
}

CUresult describe_texture(const Device *device, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampling,
                          Descriptor *descriptor) {
  bool is_mipmapped = resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  TRY(describe_resource(device, resource, descriptor));
  REQUIRE(!(sampling->flags & ~(unsigned)TEXTURE_FLAGS) && constant_name("CUfilter_mode", sampling->filterMode));
  REQUIRE(!is_mipmapped || constant_name("CUfilter_mode", sampling->mipmapFilterMode));
  if (sampling->flags & CU_TRSF_SEAMLESS_CUBEMAP && descriptor->dimensions == CUBE_DIMENSIONS) {
    return UNSUPPORTED("CU_TRSF_SEAMLESS_CUBEMAP");
  }
  TRY(set_addressing(descriptor, sampling, is_mipmapped));
  set_levels(descriptor, sampling);

  Format format = format_as_sampled((Format){descriptor->encoding, descriptor->channel_shift, 0}, sampling->flags);
  descriptor->encoding = format.encoding;
  texel_encode(format, descriptor->channels, sampling->borderColor, descriptor->border);
  descriptor->blends_texels = sampling->filterMode == CU_TR_FILTER_MODE_LINEAR;
  descriptor->blends_levels = is_mipmapped && sampling->mipmapFilterMode == CU_TR_FILTER_MODE_LINEAR;
  if (!descriptor->width || !descriptor->height) descriptor->dimensions = 0;
  if (descriptor->dimensions != 3) descriptor->bits_z = anisotropy_of(descriptor, sampling);
  if (descriptor->dimensions == 2) set_short_cuts(device->target, descriptor);
  return CUDA_SUCCESS;
}
