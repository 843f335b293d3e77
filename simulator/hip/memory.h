#pragma once

#include "hip/work.h"

typedef enum { ON_DEVICE, POOLED, MAPPED, PINNED, MANAGED, REGISTERED } AllocationKind;

/* Advice has no effect here, and is remembered for the whole allocation. */
typedef struct {
  bool read_mostly;
  int preferred_location, last_prefetch;
  uint32_t accessed_by;
} Advice;

/* The record behind a Region, with the same lifetime. Kernels can use the memory only while it is committed. */
struct Allocation {
  AllocationKind kind;
  Device *device;
  uint64_t address, size;
  unsigned flags;
  size_t references; /* One while it is committed, and one for each piece of work that names it. */
  uint8_t *bytes;
  bool committed;
  hipMemPool_t pool;
  bool freed;    /* The free has been queued, though its stream may not have reached it. */
  bool in_graph; /* A graph commits and frees it, any number of times. */
  hipMemGenericAllocationHandle_t physical;
  Advice advice;
};

Allocation *allocation_at(const void *address);
/* With one reference, and not yet committed. Null if there is no room. */
Allocation *allocation_create(AllocationKind kind, Device *device, size_t size);
void allocation_commit(Allocation *allocation);
void allocation_decommit(Allocation *allocation);
void allocation_release(Allocation *allocation);
/* Marks it as freed, and takes it off its pool's account. */
void allocation_note_freed(Allocation *allocation);

void pool_release(hipMemPool_t pool);
uint32_t pool_access_mask(hipMemPool_t pool);
/* Whether the access descriptions name devices that exist, and rights that do. */
bool is_valid_access(const hipMemAccessDesc *access, size_t count);
uint32_t with_access(uint32_t access_mask, const hipMemAccessDesc *access, size_t count);
