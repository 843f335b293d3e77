/* The part of rocSOLVER's ABI that we use. It works with rocBLAS's handles. Its header lacks geqrf_ptr_batched, which
   it exports for AMD's own hipBLAS. */
#pragma once

#include "libraries/cublas/rocblas.h"

#define ROCSOLVER_ROUTINES(X, t)                                                                                       \
  X(rocsolver_##t##getrf_batched,                                                                                      \
    (rocblas_handle, int m, int n, const void *a, int lda, int *pivots, int64_t stride, int *info, int count))         \
  X(rocsolver_##t##getrf_npvt_batched, (rocblas_handle, int m, int n, const void *a, int lda, int *info, int count))   \
  X(rocsolver_##t##getrs_batched, (rocblas_handle, int trans, int n, int columns, const void *a, int lda,              \
                                   const int *pivots, int64_t stride, const void *b, int ldb, int count))              \
  X(rocsolver_##t##getri_outofplace_batched, (rocblas_handle, int n, const void *a, int lda, const int *pivots,        \
                                              int64_t stride, const void *c, int ldc, int *info, int count))           \
  X(rocsolver_##t##getri_npvt_outofplace_batched,                                                                      \
    (rocblas_handle, int n, const void *a, int lda, const void *c, int ldc, int *info, int count))                     \
  X(rocsolver_##t##geqrf_ptr_batched,                                                                                  \
    (rocblas_handle, int m, int n, const void *a, int lda, const void *tau, int count))                                \
  X(rocsolver_##t##gels_batched, (rocblas_handle, int trans, int m, int n, int columns, const void *a, int lda,        \
                                  const void *b, int ldb, int *info, int count))

#define ROCSOLVER_FUNCTIONS(X)                                                                                         \
  ROCSOLVER_ROUTINES(X, s) ROCSOLVER_ROUTINES(X, d) ROCSOLVER_ROUTINES(X, c) ROCSOLVER_ROUTINES(X, z)
