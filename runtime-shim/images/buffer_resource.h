/* The four words through which AMD's chips load and convert a texel: the ISA manuals' "Buffer Resource". */
#pragma once

#include "images/descriptor.h"

typedef enum {
  NUMBER_UNORM,
  NUMBER_SNORM,
  /* An unsigned integer, as a float. */
  NUMBER_USCALED,
  NUMBER_UINT = 4,
  NUMBER_SINT,
  NUMBER_FLOAT,
} NumberFormat;

/* Makes each texel of the image a record. Channels that it lacks read as zero, and those of 32 bits as they are. */
void describe_buffer(const char *target, const Descriptor *image, NumberFormat number, uint32_t words[4]);
