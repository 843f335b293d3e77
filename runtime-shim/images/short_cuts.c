#include "images/short_cuts.h"

#include "images/array.h"
#include "images/buffer_resource.h"

#include <string.h>

/* In the order in which a kernel tests them. */
enum {
  NEAREST_WRAPPED = 1 << 0,
  ENDS_AFTER_WRAPPED = 1 << 1,
  LINEAR = 1 << 2,
  LINEAR_WRAPPED = 1 << 3,
  LINEAR_BOUNDED = 1 << 4,
  TO_FRACTION = 1 << 5,
  ENDS_AFTER_LINEAR = 1 << 6,
  TO_HALF = 1 << 7,
  NEAREST = 1 << 8,
  /* Where the lookup is right. */
  INSIDE = 1 << 9,
  EDGES = 1 << 10,
  NORMALIZED = 1 << 11,
  WRAPS_X = 1 << 12,
  WRAPS_Y = 1 << 13,
};

enum { MOST_FACTOR = 1 << 24, MOST_TEXELS = 1 << 20, MOST_NORMALIZED_TEXELS = 8192 };
enum { FULL_WEIGHT = 256, LARGEST_FRACTION = 0xffff };

static uint32_t bits_of(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static bool suits_format(const Descriptor *d) {
  return d->blends_texels ? d->encoding == ENCODING_FLOAT || d->encoding == ENCODING_UNORM
                          : d->encoding != ENCODING_SRGB;
}

/* The kernel works out a texel's index from factors of 24 bits, and the chip its offset in 32. */
static bool is_small(const Descriptor *d) {
  uint64_t rows = (uint64_t)d->height * d->depth;
  size_t most = d->is_normalized ? MOST_NORMALIZED_TEXELS : MOST_TEXELS - 1;
  return larger(d->width, d->height) <= most && larger(rows, d->pitch) < MOST_FACTOR && rows * d->pitch <= UINT32_MAX;
}

static NumberFormat number_format(const Descriptor *d) {
  switch (d->encoding) {
  case ENCODING_UNSIGNED: return NUMBER_UINT;
  case ENCODING_SIGNED: return NUMBER_SINT;
  /* NVIDIA blends the integers. */
  case ENCODING_UNORM: return d->blends_texels ? NUMBER_USCALED : NUMBER_UNORM;
  case ENCODING_SNORM: return NUMBER_SNORM;
  default: return NUMBER_FLOAT;
  }
}

static uint32_t flags_of(const Descriptor *d) {
  uint32_t flags = EDGES | INSIDE | (d->is_normalized ? NORMALIZED : 0);
  for (int axis = 0; axis < 2; axis++) {
    if (d->modes[axis] == CU_TR_ADDRESS_MODE_WRAP)
      flags |= WRAPS_X << axis;
    else if (d->modes[axis] != CU_TR_ADDRESS_MODE_CLAMP)
      flags &= ~(uint32_t)EDGES;
  }
  bool wraps_both = flags & WRAPS_X && flags & WRAPS_Y;
  if (!d->blends_texels) return flags | (wraps_both ? NEAREST_WRAPPED | ENDS_AFTER_WRAPPED : NEAREST);
  flags |= LINEAR | (wraps_both ? LINEAR_WRAPPED : LINEAR_BOUNDED);
  if (d->encoding == ENCODING_FLOAT && d->channel_shift == 1) return flags | TO_HALF;
  return flags | (d->encoding == ENCODING_UNORM ? TO_FRACTION : 0) | (flags & EDGES ? ENDS_AFTER_LINEAR : 0);
}

void set_short_cuts(const char *target, Descriptor *descriptor) {
  if (!suits_format(descriptor) || descriptor->levels > 1 || descriptor->blends_levels || !is_small(descriptor)) return;
  ShortCuts *cuts = &descriptor->short_cuts;
  describe_buffer(target, descriptor, number_format(descriptor), cuts->buffer);
  cuts->row_texels = descriptor->pitch >> descriptor->texel_shift;
  cuts->flags = flags_of(descriptor);
  bool is_fraction = cuts->flags & TO_FRACTION;
  cuts->weight_scale =
      bits_of((is_fraction && !descriptor->channel_shift ? (float)LARGEST_FRACTION / UINT8_MAX : 1) / FULL_WEIGHT);
  cuts->bias = bits_of(is_fraction ? 0.5F : 0);

  const uint32_t sizes[] = {descriptor->width, descriptor->height};
  for (int axis = 0; axis < 2; axis++) {
    uint32_t last = sizes[axis] - 1;
    if (descriptor->is_normalized)
      cuts->extent[axis] = sizes[axis] * (descriptor->blends_texels ? FULL_WEIGHT : 1);
    else
      cuts->extent[axis] = bits_of((float)(descriptor->blends_texels ? sizes[axis] : last));
    int32_t margin = cuts->flags & WRAPS_X << axis ? FULL_WEIGHT : 0;
    cuts->last[axis] = last;
    cuts->least[axis] = -margin;
    cuts->most[axis] = (int32_t)last * FULL_WEIGHT + margin;
  }
}
