/* The formats of texels. */
#pragma once

#include "driver/driver.h"

/* How a channel is read. The values are part of the store's format. */
typedef enum {
  ENCODING_UNSIGNED,
  ENCODING_SIGNED,
  ENCODING_FLOAT,
  ENCODING_UNORM,
  ENCODING_SNORM,
  ENCODING_SRGB,
} Encoding;

typedef struct {
  Encoding encoding;
  /* A channel has `1 << shift` bytes. */
  unsigned shift;
  /* Zero unless the format says how many there are. Only arrays have such formats. */
  unsigned channels;
} Format;

CUresult format_find(CUarray_format name, unsigned channels, Format *format);

/* Zero for what format_find refuses. */
size_t texel_bytes(CUarray_format name, unsigned channels);

/* The format as a texture with these CU_TRSF flags reads it. */
Format format_as_sampled(Format format, unsigned flags);

/* A border colour, as the texel that NVIDIA's hardware makes of it. */
void texel_encode(Format format, unsigned channels, const float colour[4], unsigned char texel[16]);
