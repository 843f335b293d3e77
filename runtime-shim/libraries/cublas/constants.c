/* cuBLAS's constants as rocBLAS's. */
#include "libraries/cublas/cublas.h"

static const Pair operations[] = {
    {CUBLAS_OP_N, rocblas_operation_none},
    {CUBLAS_OP_T, rocblas_operation_transpose},
    {CUBLAS_OP_C, rocblas_operation_conjugate_transpose},
};
static const Pair sides[] = {{CUBLAS_SIDE_LEFT, rocblas_side_left}, {CUBLAS_SIDE_RIGHT, rocblas_side_right}};
static const Pair fills[] = {{CUBLAS_FILL_MODE_LOWER, rocblas_fill_lower},
                             {CUBLAS_FILL_MODE_UPPER, rocblas_fill_upper}};
static const Pair diagonals[] = {{CUBLAS_DIAG_NON_UNIT, rocblas_diagonal_non_unit},
                                 {CUBLAS_DIAG_UNIT, rocblas_diagonal_unit}};
static const Pair types[] = {
    {CUDA_R_16F, rocblas_datatype_f16_r}, {CUDA_R_16BF, rocblas_datatype_bf16_r}, {CUDA_R_32F, rocblas_datatype_f32_r},
    {CUDA_R_64F, rocblas_datatype_f64_r}, {CUDA_C_32F, rocblas_datatype_f32_c},   {CUDA_C_64F, rocblas_datatype_f64_c},
};

int rocblas_operation(cublasOperation_t operation) { return MAP(operations, operation); }
int rocblas_side(cublasSideMode_t side) { return MAP(sides, side); }
int rocblas_fill(cublasFillMode_t fill) { return MAP(fills, fill); }
int rocblas_diagonal(cublasDiagType_t diagonal) { return MAP(diagonals, diagonal); }
int rocblas_type(cudaDataType type) { return MAP(types, type); }

cublasStatus_t check_type(cudaDataType type) {
  return rocblas_type(type) != UNMAPPED ? CUBLAS_STATUS_SUCCESS
                                        : UNSUPPORTED("in cuBLAS, a vector of the type %d", type);
}
