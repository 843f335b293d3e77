#include "driver/spilled.h"
#include "driver/allocations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POOL_HEADER_BYTES 128
#define SLOT_BYTES ((size_t)40 << 10)
/* A multiprocessor holds two such blocks at most. With half of the slots free, a block soon finds one. */
#define SLOTS_PER_MULTIPROCESSOR 4

static CUresult provide_kernel(Kernel *kernel) {
  if (kernel->spilled) return CUDA_SUCCESS;
  size_t name_size = strlen(kernel->signature->name) + sizeof SPILLED_SUFFIX;
  Kernel *made = calloc(1, sizeof *made + (size_t)device_count * sizeof(KernelOnDevice));
  char *name = made ? malloc(name_size) : NULL;
  if (!name) {
    free(made);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  snprintf(name, name_size, "%s" SPILLED_SUFFIX, kernel->signature->name);
  made->library = kernel->library;
  made->signature = kernel->signature;
  made->spilled_name = name;
  kernel->spilled = made;
  return CUDA_SUCCESS;
}

void spilled_kernel_free(Kernel *spilled) {
  if (spilled) free(spilled->spilled_name);
  free(spilled);
}

static CUresult provide_function(Function *function) {
  if (function->spilled) return CUDA_SUCCESS;
  TRY(provide_kernel(function->kernel));
  Function *made = malloc(sizeof *made);
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  *made = (Function){.module = function->module, .kernel = function->kernel->spilled, .context = function->context};
  CUresult status = function_load(made);
  if (status == CUDA_SUCCESS)
    function->spilled = made;
  else
    free(made);
  return status;
}

CUresult spilled_function(Function *function, Function **spilled) {
  if (!function->spilled) TRY(LOCKED(&code_lock, provide_function(function)));
  *spilled = function->spilled;
  return CUDA_SUCCESS;
}

CUresult spilled_pool_create(Context *context, CUdeviceptr *pool) {
  uint32_t slots = SLOTS_PER_MULTIPROCESSOR * (uint32_t)ATTRIBUTE(context->device, MULTIPROCESSOR_COUNT);
  CUdeviceptr memory = 0;
  TRY(internal_allocate(context, POOL_HEADER_BYTES + slots * SLOT_BYTES, &memory));
  TRY(internal_upload(context, memory, &slots, sizeof slots));
  *pool = memory;
  return CUDA_SUCCESS;
}
