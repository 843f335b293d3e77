/* Triangular solves. */
#include "libraries/cublas/cublas.h"

static const Pair sides[] = {{CUBLAS_SIDE_LEFT, rocblas_side_left}, {CUBLAS_SIDE_RIGHT, rocblas_side_right}};
static const Pair fills[] = {{CUBLAS_FILL_MODE_LOWER, rocblas_fill_lower},
                             {CUBLAS_FILL_MODE_UPPER, rocblas_fill_upper}};
static const Pair diagonals[] = {{CUBLAS_DIAG_NON_UNIT, rocblas_diagonal_non_unit},
                                 {CUBLAS_DIAG_UNIT, rocblas_diagonal_unit}};

#define TRSM_PARAMETERS(Int)                                                                                           \
  cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t trans,                        \
      cublasDiagType_t diagonal, Int m, Int n
#define TRSM_ARGUMENTS MAP(sides, side), MAP(fills, fill), rocblas_operation(trans), MAP(diagonals, diagonal), m, n

static cublasStatus_t check_trsm(TRSM_PARAMETERS(int64_t), int64_t lda, int64_t ldb, int64_t count) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  REQUIRE(MAP(sides, side) != UNMAPPED && MAP(fills, fill) != UNMAPPED);
  REQUIRE(rocblas_operation(trans) != UNMAPPED && MAP(diagonals, diagonal) != UNMAPPED);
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
// NOLINTEND(bugprone-macro-parentheses,bugprone-narrowing-conversions)
