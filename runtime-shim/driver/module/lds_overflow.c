#include "driver/module/lds_overflow.h"
#include "driver/memory/allocations.h"

#define POOL_HEADER_BYTES 128
#define SLOT_BYTES ((size_t)40 << 10)
/* A multiprocessor holds two overflowing blocks at most. With half of the slots free, a block soon finds one. */
#define SLOTS_PER_MULTIPROCESSOR 4

CUresult lds_overflow_pool_create(Context *context, CUdeviceptr *pool) {
  uint32_t slots = SLOTS_PER_MULTIPROCESSOR * (uint32_t)ATTRIBUTE(context->device, MULTIPROCESSOR_COUNT);
  CUdeviceptr memory = 0;
  TRY(internal_allocate(context, POOL_HEADER_BYTES + slots * SLOT_BYTES, &memory));
  TRY(internal_upload(context, memory, &slots, sizeof slots));
  *pool = memory;
  return CUDA_SUCCESS;
}
