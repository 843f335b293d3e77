#include "support/host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CACHE_LINE = 64 };

static void report(const char *format, va_list arguments) {
  char line[8192];
  (void)vsnprintf(line, sizeof line, format, arguments);
  (void)fprintf(stderr, "zluda simulator: %s\n", line);
  (void)fflush(stderr);
}

void fatal(const char *format, ...) {
  static pthread_mutex_t dying = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&dying); /* Never unlocked: when several waves fault together, the first has the last word. */
  va_list arguments;
  va_start(arguments, format);
  report(format, arguments);
  va_end(arguments);
  abort();
}

void explain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(format, arguments);
  va_end(arguments);
}

static void *required(void *memory) {
  if (!memory) fatal("out of memory");
  return memory;
}

void *allocate(size_t size) { return required(calloc(1, larger(size, 1))); }

void *allocate_poisoned(size_t size) {
  size = round_up(size + 1, CACHE_LINE);
  return memset(required(allocate_aligned(CACHE_LINE, size)), POISON_BYTE, size);
}

void *duplicate(const void *bytes, size_t size) {
  void *copy = allocate(size);
  return size ? memcpy(copy, bytes, size) : copy;
}

void *grow(void *array, size_t count, size_t item_size) {
  bool full = (count & (count - 1)) == 0;
  return full ? required(realloc(array, larger(2 * count, 1) * item_size)) : array;
}

uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

const void *find_row(const void *table, size_t count, size_t row_size, const char *name) {
  for (const char *row = table; count--; row += row_size)
    if (equal(*(const char *const *)row, name)) return row;
  return NULL;
}
