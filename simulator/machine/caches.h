/* The caches that hardware does not keep coherent, as LLVM's AMDGPU guide describes them under "Memory Model". Stores
 * go through to memory at once, and a line that another unit holds stays stale until it is invalidated or displaced. */
#pragma once

#include "support/support.h"

enum { CACHE_LINE = 128, CACHE_LINES = 256 };

/* Direct-mapped, and tagged with host addresses. */
typedef struct {
  uint8_t lines[CACHE_LINES][CACHE_LINE]; /* First, so that a read may run past the last one's end. */
  uintptr_t tags[CACHE_LINES];
  uint64_t valid[CACHE_LINES / 64];
} Cache;

/* The caches of one multiprocessor. On RDNA it has two compute units, and here a shader array of its own. */
typedef struct {
  Cache units[2], array, scalar;
} Caches;

/* Where a vector load starts to look. L2 is coherent, so it is memory here. */
typedef enum { UNIT_LEVEL, ARRAY_LEVEL, MEMORY_LEVEL } CacheLevel;

/* The caches between a wave and memory. A level that the chip lacks is null. */
typedef struct {
  Cache *levels[MEMORY_LEVEL];
} CachePath;

/* The caches start empty, as a dispatch finds them. The caller frees them with `free`. */
Caches *caches_create(void);
void cache_invalidate(Cache *cache);

/* The line that starts at `start`, as the first cache from `level` on has it. Each that lacks it takes a copy. */
const uint8_t *cache_fetch(const CachePath *path, CacheLevel level, uintptr_t start);
/* Copies what a load sees. The caches that it bypasses get those bytes too, so no later load sees older ones. */
void cache_read(const CachePath *path, CacheLevel level, uintptr_t address, unsigned size, uint8_t *to);
/* Gives the caches on the path the bytes that a store or an atomic has just left in memory. */
void cache_note_write(const CachePath *path, uintptr_t address, unsigned size);
