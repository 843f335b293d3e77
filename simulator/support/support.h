#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#define INLINE static inline __attribute__((always_inline))

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif

/* Compiles a function a second time for AVX2 and FMA; the dynamic loader picks one for the CPU at hand. Its helpers
 * must be INLINE to take part. The sanitizer build has the portable version alone, so the tests cover both. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(SANITIZED) && !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

/* Poison fills whatever hardware leaves undefined. It is large as an integer, unmapped as an address, and not NaN as a
 * float. */
enum { POISON_BYTE = 0xdb };
#define POISON_PAIR (POISON_BYTE * UINT64_C(0x0101010101010101))

/* Prints one line and aborts the process, as HIP does on a device exception. */
_Noreturn void fatal(const char *format, ...) PRINTF(1);
/* Prints one line, to explain an error code. */
void explain(const char *format, ...) PRINTF(1);

/* For the simulator's own bookkeeping: zeroed, and fatal on failure. */
void *allocate(size_t size);
void *allocate_poisoned(size_t size);
void *duplicate(const void *bytes, size_t size);
/* Makes room for one more item in an array that only this function has sized. */
void *grow(void *array, size_t count, size_t item_size);

uint64_t nanoseconds(void);

INLINE bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }
INLINE uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }
INLINE uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
INLINE uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }
INLINE uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1; }
INLINE uint32_t bit_field(uint32_t word, unsigned first, unsigned count) { return word >> first & low_bits(count); }
INLINE int64_t sign_extend(uint64_t value, unsigned bits) { return (int64_t)(value << (64 - bits)) >> (64 - bits); }

/* What follows `prefix` in `text`, or null. */
INLINE const char *after(const char *text, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* The row with this name in a table whose rows begin with a name, or null. */
#define FIND(table, name) find_row(table, COUNT(table), sizeof((table)[0]), name)
const void *find_row(const void *table, size_t count, size_t row_size, const char *name);
