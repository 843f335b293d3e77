#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool format_path(char path[PATH_SIZE], const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(path, PATH_SIZE, format, arguments);
  va_end(arguments);
  return length >= 0 && length < PATH_SIZE;
}

Buffer buffer_copy(Buffer original) {
  char *bytes = original.bytes ? malloc(original.size + 1) : NULL;
  if (!bytes) return (Buffer){0};
  memcpy(bytes, original.bytes, original.size);
  bytes[original.size] = 0;
  return (Buffer){bytes, original.size};
}

void make_printable(char *text) {
  for (; *text; text++) {
    if ((unsigned char)*text < ' ' || *text == 0x7f) *text = '?';
  }
}

bool pci_address_parse(const char *text, PciAddress *address) {
  char *end = NULL;
  long first = strtol(text, &end, 16);
  if (*end != ':') return false;
  long second = strtol(end + 1, &end, 16);
  *address = *end == ':' ? (PciAddress){first, second, strtol(end + 1, NULL, 16)} : (PciAddress){0, first, second};
  return true;
}
