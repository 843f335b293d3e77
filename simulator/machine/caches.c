#include "machine/caches.h"

#include <stdlib.h>

typedef uint8_t Chunk __attribute__((vector_size(16)));

static unsigned slot_of(uintptr_t start) { return start / CACHE_LINE % CACHE_LINES; }

void cache_invalidate(Cache *cache) { memset(cache->valid, 0, sizeof cache->valid); }

Caches *caches_create(void) {
  Caches *caches = malloc(sizeof *caches);
  if (!caches) fatal("out of memory");
  Cache *all[] = {&caches->units[0], &caches->units[1], &caches->array, &caches->scalar};
  for (size_t i = 0; i < COUNT(all); i++) cache_invalidate(all[i]);
  return caches;
}

static bool holds(const Cache *cache, uintptr_t start) {
  unsigned slot = slot_of(start);
  return cache->valid[slot / 64] >> slot % 64 & 1 && cache->tags[slot] == start;
}

/* Each chunk is one host access, so an aligned store is never seen in part. A line may reach beyond its allocation,
 * though never beyond the page. */
__attribute__((no_sanitize_address)) static void copy_line(uint8_t *to, const uint8_t *from) {
  for (unsigned i = 0; i < CACHE_LINE / sizeof(Chunk); i++) ((Chunk *)to)[i] = ((const volatile Chunk *)from)[i];
}

// NOLINTNEXTLINE(misc-no-recursion): it goes two levels deep at most.
const uint8_t *cache_fetch(const CachePath *path, CacheLevel level, uintptr_t start) {
  if (level == MEMORY_LEVEL || !path->levels[level]) return (const uint8_t *)start;
  Cache *cache = path->levels[level];
  unsigned slot = slot_of(start);
  if (!holds(cache, start)) {
    copy_line(cache->lines[slot], cache_fetch(path, level + 1, start));
    cache->tags[slot] = start;
    cache->valid[slot / 64] |= UINT64_C(1) << slot % 64;
  }
  return cache->lines[slot];
}

/* Updates the copies in the levels below `end`. The bytes must lie in one line. */
static void update_levels(const CachePath *path, CacheLevel end, uintptr_t address, unsigned size, const void *bytes) {
  for (CacheLevel level = UNIT_LEVEL; level < end; level++) {
    Cache *cache = path->levels[level];
    if (cache && holds(cache, address - address % CACHE_LINE))
      memcpy(cache->lines[slot_of(address)] + address % CACHE_LINE, bytes, size);
  }
}

static unsigned bytes_in_line(uintptr_t address, uintptr_t end) {
  return (unsigned)smaller(end - address, CACHE_LINE - address % CACHE_LINE);
}

void cache_read(const CachePath *path, CacheLevel level, uintptr_t address, unsigned size, uint8_t *to) {
  for (uintptr_t end = address + size; address < end; address += size, to += size) {
    size = bytes_in_line(address, end);
    _Alignas(Chunk) uint8_t line[CACHE_LINE];
    copy_line(line, cache_fetch(path, level, address - address % CACHE_LINE));
    memcpy(to, line + address % CACHE_LINE, size);
    update_levels(path, level, address, size, to);
  }
}

void cache_note_write(const CachePath *path, uintptr_t address, unsigned size) {
  for (uintptr_t end = address + size; address < end; address += size) {
    size = bytes_in_line(address, end);
    update_levels(path, MEMORY_LEVEL, address, size, (const void *)address);
  }
}
