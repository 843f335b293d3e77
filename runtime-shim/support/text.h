#pragma once

#include "support/platform.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* False if the result does not fit. */
PRINTF_LIKE(2) bool format_path(char path[PATH_SIZE], const char *format, ...);

/* Empty if the original is, or if memory runs out. */
Buffer buffer_copy(Buffer original);

/* Replaces control characters, so that text from a file stays on one line and cannot drive a terminal. */
void make_printable(char *text);

typedef struct {
  long domain, bus, slot;
} PciAddress;

/* [domain:]bus:device[.function] */
bool pci_address_parse(const char *text, PciAddress *address);
