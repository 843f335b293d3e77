/* The build defines TARGETS, for this file alone. */
#include "driver/device/chips.h"

#include <string.h>

const char supported_chips[] = TARGETS;

static bool is_among(const char *chip, const char *list) {
  for (size_t length = 0; *list; list += length + strspn(list + length, ", ")) {
    length = strcspn(list, ",");
    if (length == strlen(chip) && strncmp(list, chip, length) == 0) return true;
  }
  return false;
}

bool chip_is_supported(const char *chip) { return is_among(chip, supported_chips); }

bool chip_is_integrated(const char *chip) {
  return is_among(chip, "gfx90c, gfx1013, gfx1033, gfx1035, gfx1036, gfx1103, gfx1150, gfx1151, gfx1152, gfx1153");
}

bool chip_is_rdna(const char *chip) { return strncmp(chip, "gfx9", strlen("gfx9")) != 0; }

/* A wave takes whole 64ths of the file. RDNA 1 gives out halves of those too, so for it this may be a wave short. */
size_t chip_waves_per_simd(const char *chip, size_t vgprs) {
  size_t granule = is_among(chip, "gfx1100, gfx1101, gfx1151, gfx1200, gfx1201") ? 24 : 16;
  return 64 / ((vgprs + granule - 1) / granule);
}
