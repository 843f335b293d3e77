/* The files in which Linux describes devices. ZLUDA_SYSFS replaces /sys. On Windows there are none. */
#pragma once

#include "support/text.h"

/* Linux gives at most a page. */
#define SYSFS_TEXT_SIZE 4096

/* Returns `path`. */
const char *sysfs_path(char path[PATH_SIZE], const char *within);
const char *sysfs_path_of_device(char path[PATH_SIZE], PciAddress address);

/* Without its last newline. False if it cannot be read, as when the GPU lacks that sensor or is asleep. */
bool sysfs_read(const char *folder, const char *name, char text[SYSFS_TEXT_SIZE]);
/* Decimal, or hexadecimal after 0x. */
bool sysfs_read_number(const char *folder, const char *name, long long *number);
