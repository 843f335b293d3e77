#include "driver/memory/graph_memory.h"
#include "driver/graph/launches.h"
#include "driver/memory/pool_cache.h"

#include <stdlib.h>

/* A block is reserved exactly as long as it is used, so the four attributes differ only in when a peak was reset. */
typedef struct {
  uint64_t bytes[CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH + 1];
} Usage;

static Lock lock = LOCK_INITIALIZER;
static Usage *usages;

static CUresult account(const Device *device, int64_t change) {
  if (!usages) usages = calloc((size_t)device_count, sizeof *usages);
  if (!usages) return CUDA_ERROR_OUT_OF_MEMORY;
  uint64_t *bytes = usages[device->ordinal].bytes, now = bytes[CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT] + (uint64_t)change;
  bytes[CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT] = bytes[CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT] = now;
  bytes[CU_GRAPH_MEM_ATTR_USED_MEM_HIGH] = larger(bytes[CU_GRAPH_MEM_ATTR_USED_MEM_HIGH], now);
  bytes[CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH] = larger(bytes[CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH], now);
  return CUDA_SUCCESS;
}

/* hipFree waits for any work that still uses the block. */
static void destroy(Shared *shared) {
  GraphBlock *block = (GraphBlock *)shared;
  allocation_take(block->address, KIND_BIT(MEMORY_GRAPH), &(Allocation){0});
  hip.hipFree(as_pointer(block->address));
  LOCKED(&lock, account(block->device, -(int64_t)block->size));
  free(block);
}

CUresult graph_block_create(const Device *device, size_t size, GraphBlock **made) {
  GraphBlock *block = malloc(sizeof *block);
  if (!block) return CUDA_ERROR_OUT_OF_MEMORY;
  *block = (GraphBlock){{1, destroy}, .size = size, .device = device};
  launches_collect();
  CUresult status = device_allocate(device, size, &block->address);
  if (status != CUDA_SUCCESS) {
    free(block);
    return status;
  }
  status = LOCKED(&lock, account(device, (int64_t)size));
  if (status == CUDA_SUCCESS) {
    status = allocation_add((Allocation){
        .base = block->address, .size = size, .kind = MEMORY_GRAPH, .device = device->ordinal, .block = block});
  }
  if (status == CUDA_SUCCESS)
    *made = block;
  else
    destroy(&block->shared);
  return status;
}

GraphBlock *graph_block_at(CUdeviceptr address) {
  Allocation allocation;
  bool is_found =
      allocation_find(address, &allocation) && allocation.kind == MEMORY_GRAPH && allocation.base == address;
  return is_found ? allocation.block : NULL;
}

/* Someone else has a reference. */
static void set_allocated(GraphBlock *block, bool is_allocated) {
  shared_retain(&block->shared, is_allocated - block->is_allocated);
  block->is_allocated = is_allocated;
}

static CUresult launch(const BlockUses *uses, bool frees_on_launch) {
  size_t done = 0;
  for (; done < uses->count; done++) {
    BlockUse *use = &uses->items[done];
    use->was_allocated = use->block->is_allocated;
    if (use->allocates ? use->was_allocated && !frees_on_launch : !use->was_allocated) break;
    set_allocated(use->block, use->allocates);
  }
  if (done == uses->count) return CUDA_SUCCESS;
  while (done-- > 0) set_allocated(uses->items[done].block, uses->items[done].was_allocated);
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult graph_memory_launch(const BlockUses *uses, bool frees_on_launch) {
  return uses->count == 0 ? CUDA_SUCCESS : LOCKED(&lock, launch(uses, frees_on_launch));
}

static CUresult take_allocated(CUdeviceptr address, GraphBlock **block) {
  *block = graph_block_at(address);
  REQUIRE(*block && (*block)->is_allocated);
  (*block)->is_allocated = false;
  return CUDA_SUCCESS;
}

CUresult graph_memory_free(CUdeviceptr address) {
  GraphBlock *block = NULL;
  TRY(LOCKED(&lock, take_allocated(address, &block)));
  shared_release(&block->shared, 1);
  return CUDA_SUCCESS;
}

/* Nothing is cached, so all that can be given back is what waited for a launch to end. */
CUresult cuDeviceGraphMemTrim(CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  launches_collect();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice ordinal, CUgraphMem_attribute attribute, void *value) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(value && constant_name("CUgraphMem_attribute", attribute));
  lock_acquire(&lock);
  *(cuuint64_t *)value = usages ? usages[ordinal].bytes[attribute] : 0;
  lock_release(&lock);
  return CUDA_SUCCESS;
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice ordinal, CUgraphMem_attribute attribute, void *value) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH || attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH);
  REQUIRE(value && *(const cuuint64_t *)value == 0);
  lock_acquire(&lock);
  if (usages) usages[ordinal].bytes[attribute] = usages[ordinal].bytes[CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT];
  lock_release(&lock);
  return CUDA_SUCCESS;
}
