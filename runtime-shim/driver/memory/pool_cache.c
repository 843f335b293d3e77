#include "driver/memory/pool_cache.h"

#include <stdlib.h>

/* A search gives up after this many blocks, which other streams may all be holding. */
#define LONGEST_SEARCH 256
/* A pool is trimmed when it has grown to twice its size after the last trim, and by this much more. */
#define TRIM_SLACK ((size_t)256 << 20)

/* Never held across a call that waits for the device. */
static Lock lock = LOCK_INITIALIZER;
static Pool *_Atomic pools;

static Block **spare_of_class(Pool *pool, size_t size) {
  int power = 63 - __builtin_clzll(size | 4);
  return &pool->spare[4 * (size_t)power + (size >> (power - 2) & 3)];
}

static bool is_idle(const Block *block) { return block->frees == 0; }

Pool *pool_create(Device *device, size_t max_size) {
  Pool *pool = malloc(sizeof *pool);
  if (!pool) return NULL;
  *pool = (Pool){device, max_size ? max_size : SIZE_MAX, .reuse = {1, 1, 1}, .next_trim = TRIM_SLACK};
  lock_acquire(&lock);
  pool->next = pools;
  pools = pool;
  lock_release(&lock);
  return pool;
}

/* Moves idle blocks to the list, largest first, until the pool holds no more than `keep`. */
static void evict(Pool *pool, size_t keep, Block **evicted) {
  for (size_t i = SIZE_CLASSES; i-- > 0;) {
    for (Block **link = &pool->spare[i]; *link && pool->accounts.reserved > keep;) {
      Block *block = *link;
      if (is_idle(block)) {
        *link = block->next;
        block->next = *evicted;
        *evicted = block;
        pool->accounts.reserved -= block->size;
      } else {
        link = &block->next;
      }
    }
  }
}

static void release(Block *evicted) {
  for (Block *next = NULL; evicted; evicted = next) {
    next = evicted->next;
    hip.hipFree(as_pointer(evicted->address));
    free(evicted);
  }
}

void pool_trim(Pool *pool, size_t keep) {
  Block *evicted = NULL;
  lock_acquire(&lock);
  evict(pool, keep, &evicted);
  lock_release(&lock);
  release(evicted);
}

/* Also forgets the destroyed pools that are empty. False if nothing was released. */
static bool trim_all(const Device *device, bool heeds_thresholds) {
  Block *evicted = NULL;
  lock_acquire(&lock);
  Pool *first = pools;
  for (Pool **link = &first; *link;) {
    Pool *pool = *link;
    if (pool->device == device) evict(pool, heeds_thresholds ? pool->accounts.release_threshold : 0, &evicted);
    if (pool->is_destroyed && pool->accounts.reserved == 0) {
      *link = pool->next;
      free(pool);
    } else {
      link = &pool->next;
    }
  }
  pools = first;
  lock_release(&lock);
  bool has_released = evicted != NULL;
  release(evicted);
  return has_released;
}

void pools_release_surplus(const Device *device) {
  if (pools) trim_all(device, true);
}

void pool_destroy(Pool *pool) {
  const Device *device = pool->device;
  lock_acquire(&lock);
  pool->is_destroyed = true;
  pool->accounts.release_threshold = 0;
  lock_release(&lock);
  pools_release_surplus(device);
}

static bool has_spare_blocks(const Device *device) {
  bool has = false;
  lock_acquire(&lock);
  for (const Pool *pool = pools; pool; pool = pool->next) {
    for (size_t i = 0; i < SIZE_CLASSES; i++) has |= pool->device == device && pool->spare[i];
  }
  lock_release(&lock);
  return has;
}

bool pools_make_room(const Device *device) {
  if (trim_all(device, false)) return true;
  return has_spare_blocks(device) && device_use(device) == CUDA_SUCCESS && device_wait(device) == CUDA_SUCCESS &&
         trim_all(device, false);
}

CUresult device_allocate(const Device *device, size_t size, CUdeviceptr *address) {
  TRY(device_use(device));
  void *memory = NULL;
  CUresult status = CUDA_SUCCESS;
  do status = HIP(hipMalloc, &memory, size);
  while (status == CUDA_ERROR_OUT_OF_MEMORY && pools_make_room(device));
  *address = (uintptr_t)memory;
  return status;
}

static Block *take_spare(Pool *pool, size_t size, const Stream *stream) {
  Block **link = spare_of_class(pool, size);
  for (int searched = 0; *link && searched < LONGEST_SEARCH; link = &(*link)->next, searched++) {
    Block *block = *link;
    if (block->size < size || (!is_idle(block) && block->freed_on != stream->id)) continue;
    *link = block->next;
    return block;
  }
  return NULL;
}

static void account(Pool *pool, size_t used, size_t reserved) {
  PoolAccounts *accounts = &pool->accounts;
  accounts->used += used;
  accounts->reserved += reserved;
  accounts->used_high = larger(accounts->used_high, accounts->used);
  accounts->reserved_high = larger(accounts->reserved_high, accounts->reserved);
}

static CUresult grow(Pool *pool, size_t size, Block **block) {
  CUdeviceptr address = 0;
  Block *made = malloc(sizeof *made);
  CUresult status = made ? device_allocate(pool->device, size, &address) : CUDA_ERROR_OUT_OF_MEMORY;
  if (status != CUDA_SUCCESS) {
    free(made);
    return status;
  }
  *made = (Block){.address = address, .size = size, .pool = pool};
  *block = made;
  lock_acquire(&lock);
  account(pool, size, size);
  lock_release(&lock);
  return CUDA_SUCCESS;
}

CUresult pool_take(Pool *pool, size_t size, const Stream *stream, Block **block) {
  Block *evicted = NULL;
  lock_acquire(&lock);
  bool fits = pool->accounts.used <= pool->max_size && size <= pool->max_size - pool->accounts.used;
  *block = fits ? take_spare(pool, size, stream) : NULL;
  if (*block) {
    account(pool, size, 0);
  } else if (pool->accounts.reserved > pool->next_trim) {
    evict(pool, pool->accounts.release_threshold, &evicted);
    pool->next_trim = 2 * pool->accounts.reserved + TRIM_SLACK;
  }
  lock_release(&lock);
  release(evicted);
  if (!fits) return CUDA_ERROR_OUT_OF_MEMORY;
  return *block ? CUDA_SUCCESS : grow(pool, size, block);
}

CUresult pool_give_back(Block *block, size_t size, const Stream *stream) {
  CUresult status = CUDA_SUCCESS;
  if (stream) {
    block->frees++;
    status = stream_count_down(stream, &block->frees);
  }
  lock_acquire(&lock);
  Block **spare = spare_of_class(block->pool, block->size);
  block->freed_on = stream ? stream->id : 0;
  block->next = *spare;
  *spare = block;
  block->pool->accounts.used -= size;
  lock_release(&lock);
  return status;
}

static size_t surplus_of(const Pool *pool) {
  size_t idle = 0, reserved = pool->accounts.reserved;
  for (size_t i = 0; i < SIZE_CLASSES; i++) {
    for (const Block *block = pool->spare[i]; block; block = block->next) idle += is_idle(block) ? block->size : 0;
  }
  return smaller(idle, reserved - smaller(reserved, pool->accounts.release_threshold));
}

size_t pools_surplus(const Device *device) {
  size_t surplus = 0;
  lock_acquire(&lock);
  for (const Pool *pool = pools; pool; pool = pool->next) surplus += pool->device == device ? surplus_of(pool) : 0;
  lock_release(&lock);
  return surplus;
}

PoolAccounts pool_accounts(Pool *pool) {
  lock_acquire(&lock);
  PoolAccounts accounts = pool->accounts;
  accounts.reserved -= surplus_of(pool);
  lock_release(&lock);
  return accounts;
}

void pool_set_release_threshold(Pool *pool, uint64_t threshold) {
  lock_acquire(&lock);
  pool->accounts.release_threshold = threshold;
  lock_release(&lock);
}

void pool_reset_peak(Pool *pool, bool of_reserved) {
  lock_acquire(&lock);
  if (of_reserved)
    pool->accounts.reserved_high = pool->accounts.reserved - surplus_of(pool);
  else
    pool->accounts.used_high = pool->accounts.used;
  lock_release(&lock);
}
