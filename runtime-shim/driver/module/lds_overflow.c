#include "driver/module/lds_overflow.h"
#include "driver/memory/allocations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POOL_HEADER_BYTES 128
#define SLOT_BYTES ((size_t)40 << 10)
/* A multiprocessor holds two overflowing blocks at most. With half of the slots free, a block soon finds one. */
#define SLOTS_PER_MULTIPROCESSOR 4

static CUresult provide_kernel(Kernel *kernel) {
  if (kernel->lds_overflow) return CUDA_SUCCESS;
  size_t name_size = strlen(kernel->signature->name) + sizeof LDS_OVERFLOW_SUFFIX;
  Kernel *made = calloc(1, sizeof *made + (size_t)device_count * sizeof(KernelOnDevice));
  char *name = made ? malloc(name_size) : NULL;
  if (!name) {
    free(made);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  snprintf(name, name_size, "%s" LDS_OVERFLOW_SUFFIX, kernel->signature->name);
  made->library = kernel->library;
  made->signature = kernel->signature;
  made->lds_overflow_name = name;
  kernel->lds_overflow = made;
  return CUDA_SUCCESS;
}

void lds_overflow_kernel_free(Kernel *overflow) {
  if (overflow) free(overflow->lds_overflow_name);
  free(overflow);
}

static CUresult provide_function(Function *function) {
  if (function->lds_overflow) return CUDA_SUCCESS;
  TRY(provide_kernel(function->kernel));
  return function_load_copy(function, function->kernel->lds_overflow, &function->lds_overflow);
}

CUresult lds_overflow_function(Function *function, Function **overflow) {
  if (!function->lds_overflow) TRY(LOCKED(&code_lock, provide_function(function)));
  *overflow = function->lds_overflow;
  return CUDA_SUCCESS;
}

CUresult lds_overflow_pool_create(Context *context, CUdeviceptr *pool) {
  uint32_t slots = SLOTS_PER_MULTIPROCESSOR * (uint32_t)ATTRIBUTE(context->device, MULTIPROCESSOR_COUNT);
  CUdeviceptr memory = 0;
  TRY(internal_allocate(context, POOL_HEADER_BYTES + slots * SLOT_BYTES, &memory));
  TRY(internal_upload(context, memory, &slots, sizeof slots));
  *pool = memory;
  return CUDA_SUCCESS;
}
