/* Operations on vectors, and the product of a matrix with one. */
#include "libraries/cublas/cublas.h"

#define CHECK_VECTORS(...)                                                                                             \
  REQUIRE_OR(NOT_INITIALIZED, handle);                                                                                 \
  REQUIRE_INTS(__VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-narrowing-conversions): types, and sizes that have been checked
#define VECTORS(suffix, Int, Letter, letter, T)                                                                        \
  cublasStatus_t do_cublas##Letter##axpy_v2##suffix(cublasHandle_t handle, Int n, const T *alpha, const T *x,          \
                                                    Int incx, T *y, Int incy) {                                        \
    CHECK_VECTORS(n, incx, incy);                                                                                      \
    RETURN_ROCBLAS(rocm.rocblas_##letter##axpy, n, alpha, x, incx, y, incy);                                           \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##scal_v2##suffix(cublasHandle_t handle, Int n, const T *alpha, T *x, Int incx) {    \
    CHECK_VECTORS(n, incx);                                                                                            \
    RETURN_ROCBLAS(rocm.rocblas_##letter##scal, n, alpha, x, incx);                                                    \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##dot_v2##suffix(cublasHandle_t handle, Int n, const T *x, Int incx, const T *y,     \
                                                   Int incy, T *result) {                                              \
    CHECK_VECTORS(n, incx, incy);                                                                                      \
    RETURN_ROCBLAS(rocm.rocblas_##letter##dot, n, x, incx, y, incy, result);                                           \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##nrm2_v2##suffix(cublasHandle_t handle, Int n, const T *x, Int incx, T *result) {   \
    CHECK_VECTORS(n, incx);                                                                                            \
    RETURN_ROCBLAS(rocm.rocblas_##letter##nrm2, n, x, incx, result);                                                   \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##gemv_v2##suffix(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n,      \
                                                    const T *alpha, const T *a, Int lda, const T *x, Int incx,         \
                                                    const T *beta, T *y, Int incy) {                                   \
    CHECK_VECTORS(m, n, lda, incx, incy);                                                                              \
    REQUIRE(rocblas_operation(trans) != UNMAPPED && m >= 0 && n >= 0 && lda >= at_least_one(m) && incx && incy);       \
    RETURN_ROCBLAS(rocm.rocblas_##letter##gemv, rocblas_operation(trans), m, n, alpha, a, lda, x, incx, beta, y,       \
                   incy);                                                                                              \
  }

BOTH_WIDTHS(VECTORS, S, s, float)
BOTH_WIDTHS(VECTORS, D, d, double)
// NOLINTEND(bugprone-macro-parentheses,bugprone-narrowing-conversions)
