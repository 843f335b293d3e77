/* What a chip's name, such as `gfx1100`, tells about it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The compiler's targets, joined by commas. */
extern const char supported_chips[];

bool chip_is_supported(const char *chip);
bool chip_is_integrated(const char *chip);

/* Otherwise it is Vega or CDNA. */
bool chip_is_rdna(const char *chip);

/* How many waves with this many vector registers the file of one of RDNA's SIMDs holds. */
size_t chip_waves_per_simd(const char *chip, size_t vgprs);
