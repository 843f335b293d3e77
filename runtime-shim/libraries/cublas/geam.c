/* Sums of two matrices. cuSOLVER relies on a null scalar counting as zero, which rocBLAS refuses. */
#include "libraries/cublas/cublas.h"

static const void *or_zero(cublasHandle_t handle, const void *scalar) {
  static const double zero[2];
  return scalar || handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE ? scalar : zero;
}

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-narrowing-conversions): types, and sizes that have been checked
#define GEAM(suffix, Int, Letter, letter, T)                                                                           \
  cublasStatus_t do_cublas##Letter##geam##suffix(cublasHandle_t handle, cublasOperation_t trans_a,                     \
                                                 cublasOperation_t trans_b, Int m, Int n, const T *alpha, const T *a,  \
                                                 Int lda, const T *beta, const T *b, Int ldb, T *c, Int ldc) {         \
    REQUIRE_OR(NOT_INITIALIZED, handle);                                                                               \
    REQUIRE_INTS(m, n, lda, ldb, ldc);                                                                                 \
    RETURN_ROCBLAS(rocm.rocblas_##letter##geam, rocblas_operation(trans_a), rocblas_operation(trans_b), m, n,          \
                   or_zero(handle, alpha), a, lda, or_zero(handle, beta), b, ldb, c, ldc);                             \
  }

BOTH_WIDTHS(GEAM, S, s, float)
BOTH_WIDTHS(GEAM, D, d, double)
BOTH_WIDTHS(GEAM, C, c, cuComplex)
BOTH_WIDTHS(GEAM, Z, z, cuDoubleComplex)
// NOLINTEND(bugprone-macro-parentheses,bugprone-narrowing-conversions)
