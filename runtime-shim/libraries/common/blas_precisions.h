/* The compute types that cuBLAS and cuBLASLt share. Include it after either's header. */
#pragma once

/* The real type that a compute type sums in. The fast and emulated ones allow less precision, and do not ask for it.
   Before CUDA 11 the argument was a cudaDataType, and those are still taken. */
static inline int precision_of(cublasComputeType_t compute) {
  static const Pair precisions[] = {
      {CUBLAS_COMPUTE_16F, CUDA_R_16F},
      {CUBLAS_COMPUTE_16F_PEDANTIC, CUDA_R_16F},
      {CUBLAS_COMPUTE_32F, CUDA_R_32F},
      {CUBLAS_COMPUTE_32F_PEDANTIC, CUDA_R_32F},
      {CUBLAS_COMPUTE_32F_FAST_16F, CUDA_R_32F},
      {CUBLAS_COMPUTE_32F_FAST_16BF, CUDA_R_32F},
      {CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F},
      {CUBLAS_COMPUTE_32F_EMULATED_16BFX9, CUDA_R_32F},
      {CUBLAS_COMPUTE_64F, CUDA_R_64F},
      {CUBLAS_COMPUTE_64F_PEDANTIC, CUDA_R_64F},
      {CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, CUDA_R_64F},
      {CUBLAS_COMPUTE_32I, CUDA_R_32I},
      {CUBLAS_COMPUTE_32I_PEDANTIC, CUDA_R_32I},
      {CUDA_R_16F, CUDA_R_16F},
      {CUDA_R_32F, CUDA_R_32F},
      {CUDA_C_32F, CUDA_R_32F},
      {CUDA_R_64F, CUDA_R_64F},
      {CUDA_C_64F, CUDA_R_64F},
      {CUDA_R_32I, CUDA_R_32I},
  };
  return MAP(precisions, compute);
}
