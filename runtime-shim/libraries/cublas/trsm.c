/* Triangular solves. */
#include "libraries/cublas/cublas.h"

#define TRSM_PARAMETERS(Int)                                                                                           \
  cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t trans,                        \
      cublasDiagType_t diagonal, Int m, Int n
#define TRSM_ARGUMENTS                                                                                                 \
  rocblas_side(side), rocblas_fill(fill), rocblas_operation(trans), rocblas_diagonal(diagonal), m, n

static cublasStatus_t check_trsm(TRSM_PARAMETERS(int64_t), int64_t lda, int64_t ldb, int64_t count) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  REQUIRE(rocblas_side(side) != UNMAPPED && rocblas_fill(fill) != UNMAPPED);
  REQUIRE(rocblas_operation(trans) != UNMAPPED && rocblas_diagonal(diagonal) != UNMAPPED);
  REQUIRE(m >= 0 && n >= 0 && count >= 0);
  REQUIRE(lda >= at_least_one(side == CUBLAS_SIDE_LEFT ? m : n) && ldb >= at_least_one(m));
  REQUIRE_INTS(m, n, lda, ldb, count);
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-narrowing-conversions): types, and sizes that have been checked
#define TRSMS(suffix, Int, Letter, letter, T)                                                                          \
  cublasStatus_t do_cublas##Letter##trsm_v2##suffix(TRSM_PARAMETERS(Int), const T *alpha, const T *a, Int lda, T *b,   \
                                                    Int ldb) {                                                         \
    TRY(check_trsm(handle, side, fill, trans, diagonal, m, n, lda, ldb, 1));                                           \
    RETURN_ROCBLAS(rocm.rocblas_##letter##trsm, TRSM_ARGUMENTS, alpha, a, lda, b, ldb);                                \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##trsmBatched##suffix(TRSM_PARAMETERS(Int), const T *alpha, const T *const *a,       \
                                                        Int lda, T *const *b, Int ldb, Int count) {                    \
    TRY(check_trsm(handle, side, fill, trans, diagonal, m, n, lda, ldb, count));                                       \
    RETURN_ROCBLAS(rocm.rocblas_##letter##trsm_batched, TRSM_ARGUMENTS, alpha, a, lda, (void *)b, ldb, count);         \
  }

BOTH_WIDTHS(TRSMS, S, s, float)
BOTH_WIDTHS(TRSMS, D, d, double)
BOTH_WIDTHS(TRSMS, C, c, cuComplex)
BOTH_WIDTHS(TRSMS, Z, z, cuDoubleComplex)
// NOLINTEND(bugprone-macro-parentheses,bugprone-narrowing-conversions)
