/* The addresses that a kernel may touch. Device memory has addresses that fault on the host; the simulator keeps its
 * bytes at other addresses. */
#pragma once

#include "support/support.h"

typedef struct Program Program;

enum { READABLE = 1, WRITABLE = 2, ON_HOST = 4 };

/* A load that begins inside a region may run on to a multiple of this, because LLVM widens aligned loads. */
enum { LOAD_PADDING = 64 };

typedef struct {
  uint64_t address, size;
  uint8_t *bytes;
  unsigned flags;
  uint32_t access_mask; /* A kernel may use the region if its launch's device_mask shares a bit with this. */
  Program *program;     /* Null unless the region holds code. */
  void *owner;          /* The HIP layer's record of it. */
} Region;

/* Fails if the region overlaps another. */
bool region_add(Region region);
void region_remove(uint64_t address);
/* Takes a range out of the region at `address`. What lies before and after it is never missing meanwhile. */
void region_cut(uint64_t address, uint64_t start, uint64_t end);
void region_set_access(uint64_t address, unsigned flags, uint32_t access_mask);
bool region_find(uint64_t address, Region *found);
/* The lowest region that ends above `address`. */
bool region_next(uint64_t address, Region *found);

/* Addresses that fault on the host, followed by a gap so that an overrun meets no neighbour. Zero on failure. */
uint64_t reserve_addresses(uint64_t size, uint64_t alignment);
void release_addresses(uint64_t address, uint64_t size);
/* Whole pages, which begin poisoned. Null on failure. */
uint8_t *allocate_pages(uint64_t size);
void free_pages(uint8_t *bytes, uint64_t size);

/* One thread's recent regions, so that an access takes no lock. */
typedef struct {
  Region regions[16];
  uint32_t device_mask;
  unsigned victim;
  uint64_t epoch;
} RegionCache;

/* Empties the cache if any region has gone since the last call. The first entry is the caller's, and stays. */
void region_cache_refresh(RegionCache *cache);
const Region *region_cache_fill(RegionCache *cache, uint64_t address);

INLINE const Region *region_cache_find(RegionCache *cache, uint64_t address) {
  for (const Region *region = cache->regions; region < cache->regions + COUNT(cache->regions); region++)
    if (address - region->address < region->size) return region;
  return region_cache_fill(cache, address);
}
