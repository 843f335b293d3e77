/* The part of rocBLAS's ABI that we use, which is the same from ROCm 5 to 7. Its enumerations and rocblas_int are ints,
   and a rocblas_stride has 64 bits. Scalars and matrices are untyped here, so that one mapping serves every type. */
#pragma once

#include "hip/types.h"

#include <stdint.h>

typedef struct rocblas_handle_st *rocblas_handle;

enum {
  rocblas_status_success = 0,
  rocblas_status_invalid_handle = 1,
  rocblas_status_not_implemented = 2,
  rocblas_status_invalid_pointer = 3,
  rocblas_status_invalid_size = 4,
  rocblas_status_memory_error = 5,
  rocblas_status_perf_degraded = 7,
  rocblas_status_invalid_value = 11,
  rocblas_status_excluded_from_build = 14,
  rocblas_status_arch_mismatch = 15,

  rocblas_operation_none = 111,
  rocblas_operation_transpose = 112,
  rocblas_operation_conjugate_transpose = 113,
  rocblas_fill_upper = 121,
  rocblas_fill_lower = 122,
  rocblas_diagonal_non_unit = 131,
  rocblas_diagonal_unit = 132,
  rocblas_side_left = 141,
  rocblas_side_right = 142,

  rocblas_datatype_f16_r = 150,
  rocblas_datatype_f32_r = 151,
  rocblas_datatype_f64_r = 152,
  rocblas_datatype_f32_c = 154,
  rocblas_datatype_f64_c = 155,
  rocblas_datatype_i8_r = 160,
  rocblas_datatype_i32_r = 162,
  rocblas_datatype_bf16_r = 168,

  rocblas_pointer_mode_host = 0,
  rocblas_pointer_mode_device = 1,
  rocblas_atomics_not_allowed = 0,
  rocblas_atomics_allowed = 1,
  rocblas_gemm_algo_standard = 0,
};

#define GEMM_START rocblas_handle, int trans_a, int trans_b, int m, int n, int k, const void *alpha

#define ROCBLAS_GEMMS(X, t)                                                                                            \
  X(rocblas_##t##gemm,                                                                                                 \
    (GEMM_START, const void *a, int lda, const void *b, int ldb, const void *beta, void *c, int ldc))                  \
  X(rocblas_##t##gemm_batched,                                                                                         \
    (GEMM_START, const void *a, int lda, const void *b, int ldb, const void *beta, void *c, int ldc, int count))       \
  X(rocblas_##t##gemm_strided_batched,                                                                                 \
    (GEMM_START, const void *a, int lda, int64_t stride_a, const void *b, int ldb, int64_t stride_b, const void *beta, \
     void *c, int ldc, int64_t stride_c, int count))

#define ROCBLAS_OTHERS(X, t)                                                                                           \
  X(rocblas_##t##geam, (rocblas_handle, int trans_a, int trans_b, int m, int n, const void *alpha, const void *a,      \
                        int lda, const void *beta, const void *b, int ldb, void *c, int ldc))                          \
  X(rocblas_##t##trsm, (rocblas_handle, int side, int fill, int trans, int diagonal, int m, int n, const void *alpha,  \
                        const void *a, int lda, void *b, int ldb))                                                     \
  X(rocblas_##t##trsm_batched, (rocblas_handle, int side, int fill, int trans, int diagonal, int m, int n,             \
                                const void *alpha, const void *a, int lda, void *b, int ldb, int count))

#define ROCBLAS_FUNCTIONS(X)                                                                                           \
  X(rocblas_create_handle, (rocblas_handle *))                                                                         \
  X(rocblas_destroy_handle, (rocblas_handle))                                                                          \
  X(rocblas_set_stream, (rocblas_handle, hipStream_t))                                                                 \
  X(rocblas_set_workspace, (rocblas_handle, void *address, size_t size))                                               \
  X(rocblas_set_pointer_mode, (rocblas_handle, int mode))                                                              \
  X(rocblas_set_atomics_mode, (rocblas_handle, int mode))                                                              \
  X(rocblas_gemm_ex,                                                                                                   \
    (GEMM_START, const void *a, int a_type, int lda, const void *b, int b_type, int ldb, const void *beta,             \
     const void *c, int c_type, int ldc, void *d, int d_type, int ldd, int compute, int algo, int32_t, uint32_t))      \
  X(rocblas_gemm_batched_ex, (GEMM_START, const void *a, int a_type, int lda, const void *b, int b_type, int ldb,      \
                              const void *beta, const void *c, int c_type, int ldc, void *d, int d_type, int ldd,      \
                              int count, int compute, int algo, int32_t, uint32_t))                                    \
  X(rocblas_gemm_strided_batched_ex,                                                                                   \
    (GEMM_START, const void *a, int a_type, int lda, int64_t stride_a, const void *b, int b_type, int ldb,             \
     int64_t stride_b, const void *beta, const void *c, int c_type, int ldc, int64_t stride_c, void *d, int d_type,    \
     int ldd, int64_t stride_d, int count, int compute, int algo, int32_t, uint32_t))                                  \
  ROCBLAS_GEMMS(X, h)                                                                                                  \
  ROCBLAS_GEMMS(X, s)                                                                                                  \
  ROCBLAS_GEMMS(X, d)                                                                                                  \
  ROCBLAS_GEMMS(X, c)                                                                                                  \
  ROCBLAS_GEMMS(X, z)                                                                                                  \
  ROCBLAS_OTHERS(X, s)                                                                                                 \
  ROCBLAS_OTHERS(X, c)                                                                                                 \
  ROCBLAS_OTHERS(X, z)                                                                                                 \
  ROCBLAS_OTHERS(X, d)
