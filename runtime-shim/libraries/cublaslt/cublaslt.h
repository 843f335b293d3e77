/* cuBLASLt over hipBLASLt. Descriptors are plain data, as programs may keep them on the stack and never destroy them;
   hipBLASLt's are made for each call. */
#pragma once

#include "libraries/common/rocm.h"
#include "libraries/cublaslt/hipblaslt.h"
#ifndef WITHOUT_GENERATED_API
#include "libraries/cublaslt/generated/api.inc"
#endif
#include "libraries/cublaslt/structs.h"

#define STATUS_TYPE "cublasStatus_t"
#define NOT_SUPPORTED CUBLAS_STATUS_NOT_SUPPORTED
#define INVALID_VALUE CUBLAS_STATUS_INVALID_VALUE
#define NOT_INITIALIZED CUBLAS_STATUS_NOT_INITIALIZED

typedef struct {
  HIPBLASLT_FUNCTIONS(ROCM_FIELD)
} Hipblaslt;

extern Hipblaslt rocm;

typedef struct cublasLtMatrixLayoutOpaque_t {
  int32_t type, order;
  uint64_t rows, columns;
  int64_t ld, batch_stride;
  int32_t batch_count;
} Layout;

typedef struct cublasLtMatmulDescOpaque_t {
  int32_t compute, scale, pointer_mode, trans_a, trans_b, trans_c, fill, epilogue, bias_type;
  const void *bias;
  /* Hints for NVIDIA's kernels. */
  int32_t sm_count;
  int8_t fast_accumulation;
} Operation;

/* Only the workspace matters here. The other preferences narrow the choice among NVIDIA's kernels. */
typedef struct cublasLtMatmulPreferenceOpaque_t {
  uint64_t workspace, implementations;
  uint32_t search_mode, reductions, alignments[4];
  float waves;
} Preference;

cublasStatus_t from_hipblas(int status);
#define HIPBLASLT(name, ...) from_hipblas(rocm.hipblasLt##name(__VA_ARGS__))

/* The thread's context, and hipBLASLt's handle for the stream, or for any if `stream` is null. The handle is null if
   hipBLASLt has no kernels for the chip. Our own handles hold no state, since a program may pass a cuBLAS handle in
   place of one. */
cublasStatus_t enter_device(const CUstream *stream, CUcontext *context, void **hipblaslt);
