/* The part of hipBLASLt's ABI that we use, which is the same in ROCm 6 and 7. A hipDataType has CUDA's values. */
#pragma once

#include "hip/types.h"

#include <stdint.h>

enum {
  HIPBLAS_STATUS_SUCCESS = 0,
  HIPBLAS_STATUS_NOT_INITIALIZED = 1,
  HIPBLAS_STATUS_ALLOC_FAILED = 2,
  HIPBLAS_STATUS_INVALID_VALUE = 3,
  HIPBLAS_STATUS_EXECUTION_FAILED = 5,
  HIPBLAS_STATUS_NOT_SUPPORTED = 7,
  HIPBLAS_STATUS_ARCH_MISMATCH = 8,

  HIPBLAS_OP_N = 111,
  HIPBLAS_OP_T = 112,
  HIPBLAS_COMPUTE_32F = 2,
  HIPBLAS_COMPUTE_64F = 7,
  HIPBLAS_COMPUTE_32I = 9,

  HIPBLASLT_EPILOGUE_DEFAULT = 1,
  HIPBLASLT_EPILOGUE_RELU = 2,
  HIPBLASLT_EPILOGUE_BIAS = 4,
  HIPBLASLT_EPILOGUE_RELU_BIAS = 6,
  HIPBLASLT_EPILOGUE_GELU = 32,
  HIPBLASLT_EPILOGUE_GELU_BIAS = 36,

  HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT = 0,
  HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 1,
  HIPBLASLT_MATMUL_DESC_TRANSA = 0,
  HIPBLASLT_MATMUL_DESC_TRANSB = 1,
  HIPBLASLT_MATMUL_DESC_EPILOGUE = 2,
  HIPBLASLT_MATMUL_DESC_BIAS_POINTER = 3,
  HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE = 4,
  HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES = 1,
};

typedef struct {
  uint8_t data[16];
  size_t max_workspace_bytes;
} hipblasLtMatmulAlgo_t;

typedef struct {
  hipblasLtMatmulAlgo_t algo;
  size_t workspaceSize;
  int state;
  float wavesCount;
  int reserved[4];
} hipblasLtMatmulHeuristicResult_t;

#define HIPBLASLT_FUNCTIONS(X)                                                                                         \
  X(hipblasLtCreate, (void **handle))                                                                                  \
  X(hipblasLtMatrixLayoutCreate, (void **layout, int type, uint64_t rows, uint64_t columns, int64_t ld))               \
  X(hipblasLtMatrixLayoutSetAttribute, (void *layout, int attribute, const void *value, size_t size))                  \
  X(hipblasLtMatrixLayoutDestroy, (void *layout))                                                                      \
  X(hipblasLtMatmulDescCreate, (void **operation, int compute, int scale))                                             \
  X(hipblasLtMatmulDescSetAttribute, (void *operation, int attribute, const void *value, size_t size))                 \
  X(hipblasLtMatmulDescDestroy, (void *operation))                                                                     \
  X(hipblasLtMatmulPreferenceCreate, (void **preference))                                                              \
  X(hipblasLtMatmulPreferenceSetAttribute, (void *preference, int attribute, const void *value, size_t size))          \
  X(hipblasLtMatmulPreferenceDestroy, (void *preference))                                                              \
  X(hipblasLtMatmulAlgoGetHeuristic, (void *handle, void *operation, void *a, void *b, void *c, void *d,               \
                                      void *preference, int wanted, hipblasLtMatmulHeuristicResult_t *, int *count))   \
  X(hipblasLtMatmul, (void *handle, void *operation, const void *alpha, const void *a, void *a_layout, const void *b,  \
                      void *b_layout, const void *beta, const void *c, void *c_layout, void *d, void *d_layout,        \
                      const hipblasLtMatmulAlgo_t *, void *workspace, size_t workspace_size, hipStream_t))
