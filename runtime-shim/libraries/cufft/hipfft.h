/* The part of hipFFT's ABI that we use, which is the same from ROCm 5 to 7. Its results, types and directions have
   cuFFT's values. */
#pragma once

#include "hip/types.h"

typedef struct hipfftHandle_t *hipfftHandle;

#define HIPFFT_FUNCTIONS(X)                                                                                            \
  X(hipfftCreate, (hipfftHandle *))                                                                                    \
  X(hipfftDestroy, (hipfftHandle))                                                                                     \
  X(hipfftMakePlanMany, (hipfftHandle, int rank, int *n, int *inembed, int istride, int idist, int *onembed,           \
                         int ostride, int odist, int type, int batch, size_t *work_size))                              \
  X(hipfftSetAutoAllocation, (hipfftHandle, int is_automatic))                                                         \
  X(hipfftSetWorkArea, (hipfftHandle, void *))                                                                         \
  X(hipfftSetStream, (hipfftHandle, hipStream_t))                                                                      \
  X(hipfftExecC2C, (hipfftHandle, void *, void *, int direction))                                                      \
  X(hipfftExecZ2Z, (hipfftHandle, void *, void *, int direction))                                                      \
  X(hipfftExecR2C, (hipfftHandle, void *, void *))                                                                     \
  X(hipfftExecD2Z, (hipfftHandle, void *, void *))                                                                     \
  X(hipfftExecC2R, (hipfftHandle, void *, void *))                                                                     \
  X(hipfftExecZ2D, (hipfftHandle, void *, void *))
