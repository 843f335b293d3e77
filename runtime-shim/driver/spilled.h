/* A launch with more shared memory than the GPU has runs a second build of its kernel, which keeps the rest in a slot
   of device memory. docs/store-format.md gives the contract. */
#pragma once

#include "driver/code.h"

/* Of a block at compute capability 8.6. Devices report their true size, so a program that asks never spills. */
#define MOST_SHARED_BYTES (99 * 1024)

static inline bool must_spill(const Function *function, size_t dynamic_shared) {
  size_t limit = (size_t)ATTRIBUTE(function->context->device, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  return dynamic_shared > 0 && function->placement->lds + dynamic_shared > limit;
}

/* The second build, loaded. Takes the code lock when it needs it, and logs its own problem. */
CUresult spilled_function(Function *function, Function **spilled);
void spilled_kernel_free(Kernel *spilled);

/* The context frees it. */
CUresult spilled_pool_create(Context *context, CUdeviceptr *pool);
