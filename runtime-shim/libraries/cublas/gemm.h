/* What the typed products and the Ex ones share. */
#pragma once

#include "libraries/cublas/cublas.h"

typedef struct {
  cublasOperation_t trans_a, trans_b;
  int64_t m, n, k, lda, ldb, ldc, count;
} Shape;

cublasStatus_t check_gemm(cublasHandle_t handle, Shape shape, const void *alpha, const void *beta);

/* For a function whose parameters have these names: its checks, and the arguments with which rocBLAS's begins. */
#define CHECK_GEMM(count) TRY(check_gemm(handle, (Shape){trans_a, trans_b, m, n, k, lda, ldb, ldc, count}, alpha, beta))
#define GEMM_PARAMETERS(Int)                                                                                           \
  cublasHandle_t handle, cublasOperation_t trans_a, cublasOperation_t trans_b, Int m, Int n, Int k
#define GEMM_ARGUMENTS rocblas_operation(trans_a), rocblas_operation(trans_b), m, n, k, alpha
