#include "images/buffer_resource.h"

#include <string.h>

/* By a channel's size, and then for one, two and four channels. */
typedef uint8_t ByShape[3][3];

static const ByShape GFX9_DATA_FORMATS = {{1, 3, 10}, {2, 5, 12}, {4, 11, 14}};
/* RDNA has one number for both formats. These are of UNORM, which the others follow, or for words of UINT. */
static const ByShape GFX10_FORMATS = {{1, 14, 56}, {7, 23, 65}, {20, 62, 75}};
static const ByShape GFX11_FORMATS = {{1, 14, 42}, {7, 23, 51}, {20, 48, 61}};

enum { SELECT_FIRST = 4, FORMAT_SHIFT = 12, GFX9_FLOAT = 7, GFX10_RESOURCE_LEVEL = 1 << 24 };

static uint32_t format_bits(const char *target, const Descriptor *image, NumberFormat number) {
  unsigned size = image->channel_shift, count = image->channels / 2;
  if (!strncmp(target, "gfx9", 4)) {
    unsigned own = size == 2 ? NUMBER_UINT : number == NUMBER_FLOAT ? GFX9_FLOAT : number;
    return (GFX9_DATA_FORMATS[size][count] << 3 | own) << FORMAT_SHIFT;
  }
  unsigned step = size == 2 ? 0 : number;
  if (!strncmp(target, "gfx10", 5)) return (GFX10_FORMATS[size][count] + step) << FORMAT_SHIFT | GFX10_RESOURCE_LEVEL;
  return (GFX11_FORMATS[size][count] + step) << FORMAT_SHIFT;
}

void describe_buffer(const char *target, const Descriptor *image, NumberFormat number, uint32_t words[4]) {
  words[0] = (uint32_t)image->address;
  words[1] = (uint32_t)(image->address >> 32 & UINT16_MAX) | 1U << image->texel_shift << 16;
  /* The kernel keeps within the image by itself. */
  words[2] = UINT32_MAX;
  words[3] = format_bits(target, image, number);
  for (unsigned i = 0; i < image->channels; i++) words[3] |= (SELECT_FIRST + i) << 3 * i;
}
