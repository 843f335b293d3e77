#include "support/sysfs.h"

#include <stdlib.h>
#include <string.h>

const char *sysfs_path(char path[PATH_SIZE], const char *within) {
  format_path(path, "%s/%s", setting("ZLUDA_SYSFS") ? setting("ZLUDA_SYSFS") : "/sys", within);
  return path;
}

const char *sysfs_path_of_device(char path[PATH_SIZE], PciAddress address) {
  char within[PATH_SIZE];
  format_path(within, "bus/pci/devices/%04lx:%02lx:%02lx.0", address.domain, address.bus, address.slot);
  return sysfs_path(path, within);
}

bool sysfs_read(const char *folder, const char *name, char text[SYSFS_TEXT_SIZE]) {
  char path[PATH_SIZE];
  FILE *file = !HIP_IS_OVER_PAL && format_path(path, "%s/%s", folder, name) ? fopen(path, "re") : NULL;
  if (!file) return false;
  size_t length = fread(text, 1, SYSFS_TEXT_SIZE - 1, file);
  fclose(file);
  if (length > 0 && text[length - 1] == '\n') length--;
  text[length] = 0;
  return length > 0;
}

bool sysfs_read_number(const char *folder, const char *name, long long *number) {
  char text[SYSFS_TEXT_SIZE], *end = NULL;
  if (!sysfs_read(folder, name, text)) return false;
  *number = strtoll(text, &end, 0);
  return end != text;
}
