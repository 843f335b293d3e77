/* Matrix products whose types are arguments. */
#include "libraries/cublas/gemm.h"

#include "libraries/common/blas_precisions.h"

typedef struct {
  int input, output, compute;
} Types;

static const struct {
  Types cuda, rocblas;
} combinations[] = {
    {{CUDA_R_16F, CUDA_R_16F, CUDA_R_16F}, {rocblas_datatype_f16_r, rocblas_datatype_f16_r, rocblas_datatype_f16_r}},
    {{CUDA_R_16F, CUDA_R_16F, CUDA_R_32F}, {rocblas_datatype_f16_r, rocblas_datatype_f16_r, rocblas_datatype_f32_r}},
    {{CUDA_R_16F, CUDA_R_32F, CUDA_R_32F}, {rocblas_datatype_f16_r, rocblas_datatype_f32_r, rocblas_datatype_f32_r}},
    {{CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
     {rocblas_datatype_bf16_r, rocblas_datatype_bf16_r, rocblas_datatype_f32_r}},
    {{CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F}, {rocblas_datatype_bf16_r, rocblas_datatype_f32_r, rocblas_datatype_f32_r}},
    {{CUDA_R_32F, CUDA_R_32F, CUDA_R_32F}, {rocblas_datatype_f32_r, rocblas_datatype_f32_r, rocblas_datatype_f32_r}},
    {{CUDA_R_64F, CUDA_R_64F, CUDA_R_64F}, {rocblas_datatype_f64_r, rocblas_datatype_f64_r, rocblas_datatype_f64_r}},
    {{CUDA_C_32F, CUDA_C_32F, CUDA_R_32F}, {rocblas_datatype_f32_c, rocblas_datatype_f32_c, rocblas_datatype_f32_c}},
    {{CUDA_C_64F, CUDA_C_64F, CUDA_R_64F}, {rocblas_datatype_f64_c, rocblas_datatype_f64_c, rocblas_datatype_f64_c}},
    {{CUDA_R_8I, CUDA_R_32I, CUDA_R_32I}, {rocblas_datatype_i8_r, rocblas_datatype_i32_r, rocblas_datatype_i32_r}},
};

/* The algorithm only chooses among NVIDIA's kernels, and on its recent GPUs not even that. */
static cublasStatus_t choose_types(int a, int b, int c, int compute, cublasGemmAlgo_t algorithm, Types *types) {
  REQUIRE(IS_MEMBER(cublasGemmAlgo_t, algorithm));
  for (size_t i = 0; i < COUNT_OF(combinations); i++) {
    Types cuda = combinations[i].cuda;
    if (a != cuda.input || b != cuda.input || c != cuda.output || precision_of(compute) != cuda.compute) continue;
    *types = combinations[i].rocblas;
    return CUBLAS_STATUS_SUCCESS;
  }
  REQUIRE(IS_MEMBER(cudaDataType, a) && IS_MEMBER(cudaDataType, b) && IS_MEMBER(cudaDataType, c));
  return UNSUPPORTED("in cuBLAS, a product of the types %d and %d into %d with compute type %d", a, b, c, compute);
}

#define CHECK_GEMM_EX(count)                                                                                           \
  CHECK_GEMM(count);                                                                                                   \
  Types t = {0};                                                                                                       \
  TRY(choose_types(a_type, b_type, c_type, compute, algorithm, &t))
#define STANDARD_ALGORITHM rocblas_gemm_algo_standard, 0, 0

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-narrowing-conversions): types, and sizes that have been checked
#define GEMMS_EX(suffix, Int, ...)                                                                                     \
  cublasStatus_t do_cublasGemmEx##suffix(GEMM_PARAMETERS(Int), const void *alpha, const void *a, cudaDataType a_type,  \
                                         Int lda, const void *b, cudaDataType b_type, Int ldb, const void *beta,       \
                                         void *c, cudaDataType c_type, Int ldc, cublasComputeType_t compute,           \
                                         cublasGemmAlgo_t algorithm) {                                                 \
    CHECK_GEMM_EX(1);                                                                                                  \
    RETURN_ROCBLAS(rocm.rocblas_gemm_ex, GEMM_ARGUMENTS, a, t.input, lda, b, t.input, ldb, beta, c, t.output, ldc, c,  \
                   t.output, ldc, t.compute, STANDARD_ALGORITHM);                                                      \
  }                                                                                                                    \
  cublasStatus_t do_cublasGemmBatchedEx##suffix(                                                                       \
      GEMM_PARAMETERS(Int), const void *alpha, const void *const *a, cudaDataType a_type, Int lda,                     \
      const void *const *b, cudaDataType b_type, Int ldb, const void *beta, void *const *c, cudaDataType c_type,       \
      Int ldc, Int count, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {                                   \
    CHECK_GEMM_EX(count);                                                                                              \
    RETURN_ROCBLAS(rocm.rocblas_gemm_batched_ex, GEMM_ARGUMENTS, a, t.input, lda, b, t.input, ldb, beta, c, t.output,  \
                   ldc, (void *)c, t.output, ldc, count, t.compute, STANDARD_ALGORITHM);                               \
  }                                                                                                                    \
  cublasStatus_t do_cublasGemmStridedBatchedEx##suffix(                                                                \
      GEMM_PARAMETERS(Int), const void *alpha, const void *a, cudaDataType a_type, Int lda, long long stride_a,        \
      const void *b, cudaDataType b_type, Int ldb, long long stride_b, const void *beta, void *c, cudaDataType c_type, \
      Int ldc, long long stride_c, Int count, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {               \
    CHECK_GEMM_EX(count);                                                                                              \
    RETURN_ROCBLAS(rocm.rocblas_gemm_strided_batched_ex, GEMM_ARGUMENTS, a, t.input, lda, stride_a, b, t.input, ldb,   \
                   stride_b, beta, c, t.output, ldc, stride_c, c, t.output, ldc, stride_c, count, t.compute,           \
                   STANDARD_ALGORITHM);                                                                                \
  }                                                                                                                    \
  cublasStatus_t do_cublasSgemmEx##suffix(GEMM_PARAMETERS(Int), const float *alpha, const void *a,                     \
                                          cudaDataType a_type, Int lda, const void *b, cudaDataType b_type, Int ldb,   \
                                          const float *beta, void *c, cudaDataType c_type, Int ldc) {                  \
    if (c_type == CUDA_C_32F) return UNSUPPORTED("cublasSgemmEx with complex matrices");                               \
    return do_cublasGemmEx##suffix(handle, trans_a, trans_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,  \
                                   c_type, ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);                              \
  }

BOTH_WIDTHS(GEMMS_EX, )
// NOLINTEND(bugprone-macro-parentheses,bugprone-narrowing-conversions)
