#include "images/short_cuts.h"

#include "images/array.h"

enum {
  NORMALIZED = 1 << 2,
  WRAPS_X = 1 << 3,
  WORDS = 1 << 5,
  NARROW = 1 << 6,
  UNSIGNED8 = 1 << 7,
  UNORM8 = 1 << 9,
  HALF = 1 << 11,
  /* These three are for a lookup of one channel, and repeat for two and for four. */
  NEAREST = 1 << 12,
  LINEAR = 1 << 13,
  EDGES = 1 << 14,
};

enum { MOST_FACTOR = 1 << 24, MOST_TEXELS = 1 << 20, MOST_NORMALIZED_TEXELS = 8192 };

static uint32_t format_flags(const Descriptor *d) {
  if (d->channel_shift == 2) return !d->blends_texels || d->encoding == ENCODING_FLOAT ? WORDS : 0;
  switch (d->encoding) {
  case ENCODING_UNSIGNED: return d->blends_texels ? 0 : NARROW | UNSIGNED8 << d->channel_shift;
  case ENCODING_UNORM: return NARROW | UNORM8 << d->channel_shift;
  case ENCODING_FLOAT: return NARROW | HALF;
  default: return 0;
  }
}

/* The kernel works out a texel's offset in 32 bits, from factors of 24. */
static bool is_small(const Descriptor *d) {
  uint64_t rows = (uint64_t)d->height * d->depth;
  size_t most = d->is_normalized ? MOST_NORMALIZED_TEXELS : MOST_TEXELS - 1;
  return larger(d->width, d->height) <= most && larger(rows, d->pitch) < MOST_FACTOR && rows * d->pitch <= UINT32_MAX;
}

uint32_t short_cuts_for(const Descriptor *descriptor) {
  uint32_t flags = format_flags(descriptor);
  if (!flags || descriptor->levels > 1 || descriptor->blends_levels || !is_small(descriptor)) return 0;
  if (descriptor->is_normalized) flags |= NORMALIZED;
  uint32_t lookup = (descriptor->blends_texels ? LINEAR : NEAREST) | EDGES;
  for (int axis = 0; axis < 2; axis++) {
    if (descriptor->modes[axis] == CU_TR_ADDRESS_MODE_WRAP)
      flags |= WRAPS_X << axis;
    else if (descriptor->modes[axis] != CU_TR_ADDRESS_MODE_CLAMP)
      lookup &= ~(uint32_t)EDGES;
  }
  for (unsigned i = 0; 1U << i <= descriptor->channels; i++) flags |= lookup << 3 * i;
  return flags;
}
