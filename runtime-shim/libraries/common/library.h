/* What every library shares. Its own header defines three statuses, which the macros here return: NOT_SUPPORTED,
   INVALID_VALUE and NOT_INITIALIZED; and STATUS_TYPE, the name of their enumeration. Success is zero in all. */
#pragma once

#include "libraries/common/driver.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The code behind an exported function NAME is do_NAME. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define DECLARE(type, name, parameters) type do_##name parameters;

/* The release of NVIDIA's library whose API this one has. It and its constants are all that differs between majors. */
typedef struct {
  int major, minor, patch;
} Release;

typedef struct {
  const char *enumeration, *name;
  int value;
} Constant;

extern const Release release;
/* Ends with a row of nulls. */
extern const Constant release_constants[];

/* Null if the enumeration has no such member in this release. */
const char *release_constant_name(const char *enumeration, int value);
int release_constant_value(const char *name);
#define IS_MEMBER(enumeration, value) (release_constant_name(#enumeration, value) != NULL)

/* The part of the version that a libraryPropertyType names. */
bool release_property(int property, int *value);

PRINTF_LIKE(2) void report_unsupported(atomic_flag *reported, const char *format, ...);

/* For a function that has no result to give, and no way of telling its caller so. */
_Noreturn void end_program(const char *function, const char *cause);

/* Logs, once for each place that uses it, that a feature is missing; evaluates to NOT_SUPPORTED. */
#define UNSUPPORTED(...)                                                                                               \
  __extension__({                                                                                                      \
    static atomic_flag reported = ATOMIC_FLAG_INIT;                                                                    \
    report_unsupported(&reported, __VA_ARGS__);                                                                        \
    NOT_SUPPORTED;                                                                                                     \
  })

#define REQUIRE_OR(status, condition)                                                                                  \
  do {                                                                                                                 \
    if (!(condition)) return (status);                                                                                 \
  } while (0)
#define REQUIRE(condition) REQUIRE_OR(INVALID_VALUE, condition)

#define UNUSED __attribute__((unused))

/* A row of a table from one library's constants to another's. */
typedef struct {
  int from, to;
} Pair;

#define UNMAPPED (-1)
int map_constant(const Pair *table, size_t count, int from, int otherwise);
#define MAP_OR(table, from, otherwise) map_constant(table, COUNT_OF(table), from, otherwise)
#define MAP(table, from) MAP_OR(table, from, UNMAPPED)

/* A row of a table of status strings. */
typedef struct {
  int status;
  const char *text;
} StatusText;

const char *find_text(const StatusText *table, size_t count, int status, const char *otherwise);
#define TEXT_OF(table, status, otherwise) find_text(table, COUNT_OF(table), status, otherwise)

static inline void release_held(Lock *const *lock) { lock_release(*lock); }

/* Holds the lock until the function returns. NVIDIA's handles may be shared by threads, and ROCm's may not. */
#define HOLD(lock)                                                                                                     \
  Lock *const held __attribute__((cleanup(release_held))) = (lock);                                                    \
  lock_acquire(held)

/* A copy on the heap, or null. */
void *duplicate(const void *bytes, size_t size);
#define COPY_OF(...) duplicate(&(__VA_ARGS__), sizeof(__VA_ARGS__))

static inline bool fits_int(int64_t value) { return value == (int)value; }
static inline int64_t at_least_one(int64_t value) { return value > 1 ? value : 1; }
