#include "libraries/common/library.h"

#include <stdarg.h>
#include <stdio.h>

const char *release_constant_name(const char *enumeration, int value) {
  /* The runtime's header gives this one two names. */
  if (strcmp(enumeration, "cudaDataType_t") == 0) enumeration = "cudaDataType";
  for (const Constant *row = release_constants; row->name; row++) {
    if (row->value == value && strcmp(row->enumeration, enumeration) == 0) return row->name;
  }
  return NULL;
}

int release_constant_value(const char *name) {
  const Constant *row = release_constants;
  while (row->name && strcmp(row->name, name) != 0) row++;
  return row->name ? row->value : UNMAPPED;
}

bool release_property(int property, int *value) {
  const int parts[] = {release.major, release.minor, release.patch};
  if (!value || (size_t)property >= COUNT_OF(parts)) return false;
  *value = parts[property];
  return true;
}

void report_unsupported(atomic_flag *reported, const char *format, ...) {
  if (atomic_flag_test_and_set(reported)) return;
  char what[LINE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  log_line("%s is not supported", what);
}

void end_program(const char *function, const char *cause) {
  log_line("%s %s, and cannot return an error, so the program ends here", function, cause);
  fflush(NULL);
  abort();
}

int map_constant(const Pair *table, size_t count, int from, int otherwise) {
  for (size_t i = 0; i < count; i++) {
    if (table[i].from == from) return table[i].to;
  }
  return otherwise;
}

const char *find_text(const StatusText *table, size_t count, int status, const char *otherwise) {
  for (size_t i = 0; i < count; i++) {
    if (table[i].status == status) return table[i].text;
  }
  return otherwise;
}

void *duplicate(const void *bytes, size_t size) {
  void *copy = malloc(size);
  return copy ? memcpy(copy, bytes, size) : NULL;
}
