/* Matrix products whose type is in their name, such as cublasSgemm. */
#include "libraries/cublas/gemm.h"

cublasStatus_t check_gemm(cublasHandle_t handle, Shape s, const void *alpha, const void *beta) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  REQUIRE(rocblas_operation(s.trans_a) != UNMAPPED && rocblas_operation(s.trans_b) != UNMAPPED);
  REQUIRE(s.m >= 0 && s.n >= 0 && s.k >= 0 && s.count >= 0);
  REQUIRE(s.lda >= at_least_one(s.trans_a == CUBLAS_OP_N ? s.m : s.k));
  REQUIRE(s.ldb >= at_least_one(s.trans_b == CUBLAS_OP_N ? s.k : s.n));
  REQUIRE(s.ldc >= at_least_one(s.m));
  REQUIRE((alpha && beta) || !s.m || !s.n || !s.count);
  REQUIRE_INTS(s.m, s.n, s.k, s.lda, s.ldb, s.ldc, s.count);
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-narrowing-conversions): types, and sizes that have been checked
#define GEMMS(suffix, Int, plain, Letter, letter, T)                                                                   \
  cublasStatus_t do_##plain##suffix(GEMM_PARAMETERS(Int), const T *alpha, const T *a, Int lda, const T *b, Int ldb,    \
                                    const T *beta, T *c, Int ldc) {                                                    \
    CHECK_GEMM(1);                                                                                                     \
    RETURN_ROCBLAS(rocm.rocblas_##letter##gemm, GEMM_ARGUMENTS, a, lda, b, ldb, beta, c, ldc);                         \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##gemmBatched##suffix(GEMM_PARAMETERS(Int), const T *alpha, const T *const *a,       \
                                                        Int lda, const T *const *b, Int ldb, const T *beta,            \
                                                        T *const *c, Int ldc, Int count) {                             \
    CHECK_GEMM(count);                                                                                                 \
    RETURN_ROCBLAS(rocm.rocblas_##letter##gemm_batched, GEMM_ARGUMENTS, a, lda, b, ldb, beta, (void *)c, ldc, count);  \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Letter##gemmStridedBatched##suffix(                                                        \
      GEMM_PARAMETERS(Int), const T *alpha, const T *a, Int lda, long long stride_a, const T *b, Int ldb,              \
      long long stride_b, const T *beta, T *c, Int ldc, long long stride_c, Int count) {                               \
    CHECK_GEMM(count);                                                                                                 \
    RETURN_ROCBLAS(rocm.rocblas_##letter##gemm_strided_batched, GEMM_ARGUMENTS, a, lda, stride_a, b, ldb, stride_b,    \
                   beta, c, ldc, stride_c, count);                                                                     \
  }

BOTH_WIDTHS(GEMMS, cublasHgemm, H, h, __half)
BOTH_WIDTHS(GEMMS, cublasSgemm_v2, S, s, float)
BOTH_WIDTHS(GEMMS, cublasDgemm_v2, D, d, double)
BOTH_WIDTHS(GEMMS, cublasCgemm_v2, C, c, cuComplex)
BOTH_WIDTHS(GEMMS, cublasZgemm_v2, Z, z, cuDoubleComplex)
// NOLINTEND(bugprone-macro-parentheses,bugprone-narrowing-conversions)
