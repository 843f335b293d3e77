/* The build defines COMPILER_VERSION, for this file alone. */
#include "store/compiler.h"

#include <stdlib.h>
#include <string.h>

/* MAJOR.MINOR.PATCH as one number. */
static unsigned long long release_of(const char *compiler) {
  unsigned long long release = 0;
  for (int i = 0; i < 3; i++) {
    char *end = NULL;
    release = release << 16 | strtoul(compiler, &end, 10);
    compiler = end + (*end == '.');
  }
  return release;
}

bool compiler_is_stale(const char *compiler) {
  return !compiler || (strcmp(compiler, COMPILER_VERSION) != 0 && release_of(compiler) <= release_of(COMPILER_VERSION));
}
