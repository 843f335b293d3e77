#include "machine/address_space.h"
#include "support/host.h"

#include <pthread.h>
#include <stdatomic.h>

/* Poisoning more would make a large allocation cost memory that the program never uses. */
enum { MAX_POISONED_BYTES = 1 << 20 };

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static Region *regions; /* In order of address. */
static size_t region_count;
static _Atomic uint64_t epoch;

/* The index of the first region that ends above `address`. */
static size_t position_of(uint64_t address) {
  size_t low = 0, high = region_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (regions[middle].address + regions[middle].size <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void insert(size_t at, Region region) {
  regions = grow(regions, region_count, sizeof *regions);
  memmove(regions + at + 1, regions + at, (region_count++ - at) * sizeof *regions);
  regions[at] = region;
}

static void erase(size_t at) { memmove(regions + at, regions + at + 1, (--region_count - at) * sizeof *regions); }

bool region_add(Region region) {
  pthread_rwlock_wrlock(&lock);
  size_t at = position_of(region.address);
  bool fits = at == region_count || region.address + region.size <= regions[at].address;
  if (fits) insert(at, region);
  pthread_rwlock_unlock(&lock);
  return fits;
}

void region_remove(uint64_t address) {
  pthread_rwlock_wrlock(&lock);
  size_t at = position_of(address);
  if (at < region_count && regions[at].address == address) erase(at);
  epoch++;
  pthread_rwlock_unlock(&lock);
}

void region_cut(uint64_t address, uint64_t start, uint64_t end) {
  pthread_rwlock_wrlock(&lock);
  size_t at = position_of(address);
  if (at < region_count && regions[at].address == address) {
    Region below = regions[at], above = below;
    below.size = start - address;
    above.address = end;
    above.size -= end - address;
    above.bytes += end - address;
    erase(at);
    if (above.size) insert(at, above);
    if (below.size) insert(at, below);
  }
  epoch++;
  pthread_rwlock_unlock(&lock);
}

void region_set_access(uint64_t address, unsigned flags, uint32_t access_mask) {
  pthread_rwlock_wrlock(&lock);
  size_t at = position_of(address);
  if (at < region_count && regions[at].address == address) {
    regions[at].flags = flags;
    regions[at].access_mask = access_mask;
  }
  epoch++;
  pthread_rwlock_unlock(&lock);
}

bool region_next(uint64_t address, Region *found) {
  pthread_rwlock_rdlock(&lock);
  size_t at = position_of(address);
  bool exists = at < region_count;
  if (exists) *found = regions[at];
  pthread_rwlock_unlock(&lock);
  return exists;
}

bool region_find(uint64_t address, Region *found) { return region_next(address, found) && found->address <= address; }

static uint64_t with_gap(uint64_t size) { return round_up(size, page_size()) + page_size(); }

uint64_t reserve_addresses(uint64_t size, uint64_t alignment) {
  if (size > INT64_MAX / 2 || alignment > INT64_MAX / 2) return 0;
  return (uintptr_t)reserve_pages(with_gap(size), larger(alignment, page_size()));
}

void release_addresses(uint64_t address, uint64_t size) { unmap_pages((void *)address, with_gap(size)); }

uint8_t *allocate_pages(uint64_t size) {
  uint8_t *bytes = size > INT64_MAX ? NULL : map_pages(with_gap(size));
  return bytes ? memset(bytes, POISON_BYTE, smaller(size, MAX_POISONED_BYTES)) : NULL;
}

void free_pages(uint8_t *bytes, uint64_t size) { unmap_pages(bytes, with_gap(size)); }

void region_cache_refresh(RegionCache *cache) {
  uint64_t now = epoch;
  if (cache->epoch != now)
    *cache = (RegionCache){.regions = {cache->regions[0]}, .device_mask = cache->device_mask, .epoch = now};
}

const Region *region_cache_fill(RegionCache *cache, uint64_t address) {
  Region found;
  if (!region_find(address, &found)) return NULL;
  if (!(found.access_mask & cache->device_mask)) found.flags = 0;
  Region *slot = &cache->regions[1 + cache->victim++ % (COUNT(cache->regions) - 1)];
  *slot = found;
  return slot;
}
