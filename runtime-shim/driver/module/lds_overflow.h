/* LDS overflow: a launch with more shared memory than the GPU's LDS runs a second build of its kernel, which keeps the
   rest in a slot of device memory. docs/store-format.md gives the contract. */
#pragma once

#include "driver/module/function.h"

/* A block's limit at compute capability 8.6. Devices report their true size, so a program that asks never overflows. */
#define MOST_SHARED_BYTES (99 * 1024)

/* What the kernel leaves for dynamic shared memory. */
static inline size_t free_lds(const Function *function) {
  size_t limit = (size_t)ATTRIBUTE(function->context->device, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  return limit - smaller(function->record->lds, limit);
}

/* Allocates the pool of slots that overflowing blocks take. The context frees it. */
CUresult lds_overflow_pool_create(Context *context, CUdeviceptr *pool);
