/* What a memory pool holds: blocks from hipMalloc, which it uses again once they are freed.

   HIP's own pools are never used. HIP 6.0 and 6.1 have none, or crash in them. 6.3 is reported to run out of memory
   that is there, and HIP 7 to hand out memory on RDNA that then loses what is written to it. */
#pragma once

#include "driver/execution/stream.h"

/* Four for each power of two. */
#define SIZE_CLASSES 256

typedef struct Block {
  CUdeviceptr address;
  size_t size;
  struct Pool *pool;
  /* The frees that their streams have yet to reach. Until then, only the stream of the last may use it again. */
  atomic_int frees;
  unsigned long long freed_on;
  struct Block *next;
} Block;

typedef struct {
  uint64_t release_threshold, reserved, reserved_high, used, used_high;
} PoolAccounts;

typedef struct Pool {
  Device *device;
  size_t max_size;
  /* CUDA's three permissions to reuse memory, which are only kept for reading back. */
  atomic_int reuse[3];
  CUmemAllocationHandleType handle_types;
  /* It stands for another process's pool, and holds no blocks. */
  bool is_imported;
  /* The same in every process that has the pool. */
  uint32_t tag;
  /* The CUmemAccess_flags that each other device was given. */
  _Atomic uint8_t access[MAX_PEERS];
  /* The rest is pool_cache.c's. */
  PoolAccounts accounts;
  size_t next_trim;
  bool is_destroyed;
  Block *spare[SIZE_CLASSES];
  struct Pool *next;
} Pool;

/* Null if memory is short. */
Pool *pool_create(Device *device, size_t max_size);
/* Its blocks stay until they are freed. */
void pool_destroy(Pool *pool);

CUresult pool_take(Pool *pool, size_t size, const Stream *stream, Block **block);
/* `size` is what was asked for. Without a stream, the program vouches that no work uses the block. */
CUresult pool_give_back(Block *block, size_t size, const Stream *stream);
void pool_trim(Pool *pool, size_t keep);

PoolAccounts pool_accounts(Pool *pool);
void pool_set_release_threshold(Pool *pool, uint64_t threshold);
void pool_reset_peak(Pool *pool, bool of_reserved);

/* The idle memory beyond the release thresholds of a device's pools. CUDA releases it at every wait. hipFree waits for
   the whole device, so here it is released only when the program does that too, or when memory is short. Until then it
   counts as free. */
size_t pools_surplus(const Device *device);
void pools_release_surplus(const Device *device);

/* For when HIP is out of memory: releases what the pools can spare. False if that was nothing. */
bool pools_make_room(const Device *device);

/* hipMalloc, with the room that the pools can make. */
CUresult device_allocate(const Device *device, size_t size, CUdeviceptr *address);
