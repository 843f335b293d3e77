/* The launch of CUDA 3, for which a function keeps its shape and its arguments from earlier calls. */
#include "driver/execution/launch.h"

#include <stdlib.h>
#include <string.h>

typedef struct OlderLaunch {
  dim3 block;
  unsigned shared, size;
  /* As many as the kernel takes. */
  char arguments[];
} OlderLaunch;

static CUresult enter_launch(CUfunction handle, Function **function, OlderLaunch **launch) {
  TRY(enter_function_lazily(handle, function));
  if (!(*function)->older_launch) {
    OlderLaunch *made = calloc(1, sizeof *made + (*function)->kernel->signature->parameter_bytes), *none = NULL;
    if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
    made->block = (dim3){1, 1, 1};
    if (!atomic_compare_exchange_strong(&(*function)->older_launch, &none, made)) free(made);
  }
  *launch = (*function)->older_launch;
  return CUDA_SUCCESS;
}

#define ENTER_LAUNCH()                                                                                                 \
  Function *function = NULL;                                                                                           \
  OlderLaunch *launch = NULL;                                                                                          \
  TRY(enter_launch(handle, &function, &launch))

CUresult cuFuncSetBlockShape(CUfunction handle, int x, int y, int z) {
  ENTER_LAUNCH();
  REQUIRE(x > 0 && x <= MAX_BLOCK_THREADS && y > 0 && y <= MAX_BLOCK_THREADS && z > 0 && z <= MAX_BLOCK_Z);
  REQUIRE((unsigned)(x * y * z) <= function->kernel->signature->max_threads);
  launch->block = (dim3){(unsigned)x, (unsigned)y, (unsigned)z};
  return CUDA_SUCCESS;
}

CUresult cuFuncSetSharedSize(CUfunction handle, unsigned size) {
  ENTER_LAUNCH();
  if (size > 0) TRY(enter_function(handle, &function));
  REQUIRE(size == 0 || size <= function_max_dynamic_shared(function));
  launch->shared = size;
  return CUDA_SUCCESS;
}

CUresult cuParamSetSize(CUfunction handle, unsigned size) {
  ENTER_LAUNCH();
  REQUIRE(size <= MAX_PARAMETER_BYTES);
  launch->size = size;
  return CUDA_SUCCESS;
}

CUresult cuParamSetv(CUfunction handle, int offset, void *bytes, unsigned size) {
  ENTER_LAUNCH();
  REQUIRE(bytes && offset >= 0 && (size_t)offset + size <= MAX_PARAMETER_BYTES);
  size_t taken = function->kernel->signature->parameter_bytes;
  if ((size_t)offset < taken) memcpy(launch->arguments + offset, bytes, smaller(size, taken - (size_t)offset));
  return CUDA_SUCCESS;
}

CUresult cuParamSeti(CUfunction handle, int offset, unsigned value) {
  return cuParamSetv(handle, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction handle, int offset, float value) {
  return cuParamSetv(handle, offset, &value, sizeof value);
}

/* A kernel can use its module's texture references without this. */
CUresult cuParamSetTexRef(CUfunction handle, int unit, CUtexref reference) {
  ENTER_LAUNCH();
  REQUIRE(unit == CU_PARAM_TR_DEFAULT);
  return handle_object(reference, HANDLE_TEXTURE_REFERENCE) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuLaunchGridAsync(CUfunction handle, int width, int height, CUstream stream) {
  ENTER_LAUNCH();
  /* As on NVIDIA's driver, too small a size is ignored, and too large a one fails the launch. */
  size_t size = larger(launch->size, function->kernel->signature->parameter_bytes);
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, launch->arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  dim3 block = launch->block;
  return cuLaunchKernel(handle, (unsigned)width, (unsigned)height, 1, block.x, block.y, block.z, launch->shared, stream,
                        NULL, extra);
}

CUresult cuLaunchGrid(CUfunction handle, int width, int height) {
  return cuLaunchGridAsync(handle, width, height, NULL);
}
CUresult cuLaunch(CUfunction handle) { return cuLaunchGrid(handle, 1, 1); }
