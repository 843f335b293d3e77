/* The part of rocSPARSE's ABI that we use, from ROCm 5 to 7. Only rocsparse_spmv differs: it gained a stage in ROCm 6.
 */
#pragma once

#include "hip/types.h"

#include <stdint.h>

enum {
  rocsparse_status_success = 0,
  rocsparse_status_invalid_handle = 1,
  rocsparse_status_not_implemented = 2,
  rocsparse_status_invalid_pointer = 3,
  rocsparse_status_invalid_size = 4,
  rocsparse_status_memory_error = 5,
  rocsparse_status_invalid_value = 7,
  rocsparse_status_arch_mismatch = 8,

  rocsparse_operation_none = 111,
  rocsparse_operation_transpose = 112,
  rocsparse_operation_conjugate_transpose = 113,
  rocsparse_index_base_zero = 0,
  rocsparse_index_base_one = 1,
  rocsparse_indextype_i32 = 2,
  rocsparse_indextype_i64 = 3,
  rocsparse_pointer_mode_host = 0,
  rocsparse_pointer_mode_device = 1,
  rocsparse_spmv_alg_csr_stream = 3,
  rocsparse_datatype_f32_r = 151,
  rocsparse_datatype_f64_r = 152,
  rocsparse_datatype_f32_c = 154,
  rocsparse_datatype_f64_c = 155,

  /* From here on, only in later releases. */
  rocsparse_datatype_f16_r = 150,
  rocsparse_datatype_i8_r = 160,
  rocsparse_datatype_i32_r = 162,
  rocsparse_datatype_bf16_r = 168,
  rocsparse_spmv_stage_buffer_size = 1,
  rocsparse_spmv_stage_preprocess = 2,
  rocsparse_spmv_stage_compute = 3,
};

#define FIRST_STAGED_VERSION 300000
#define SPMV_START                                                                                                     \
  void *handle, int operation, const void *alpha, void *matrix, void *x, const void *beta, void *y, int compute, int alg
typedef int (*StagedSpmv)(SPMV_START, int stage, size_t *buffer_size, void *buffer);

#define ROCSPARSE_FUNCTIONS(X)                                                                                         \
  X(rocsparse_create_handle, (void **handle))                                                                          \
  X(rocsparse_destroy_handle, (void *handle))                                                                          \
  X(rocsparse_get_version, (void *handle, int *version))                                                               \
  X(rocsparse_set_stream, (void *handle, hipStream_t))                                                                 \
  X(rocsparse_set_pointer_mode, (void *handle, int mode))                                                              \
  X(rocsparse_create_csr_descr, (void **matrix, int64_t rows, int64_t columns, int64_t count, void *offsets,           \
                                 void *indices, void *values, int offset_type, int index_type, int base, int type))    \
  X(rocsparse_csr_set_pointers, (void *matrix, void *offsets, void *indices, void *values))                            \
  X(rocsparse_destroy_spmat_descr, (void *matrix))                                                                     \
  X(rocsparse_create_dnvec_descr, (void **vector, int64_t size, void *values, int type))                               \
  X(rocsparse_destroy_dnvec_descr, (void *vector))                                                                     \
  X(rocsparse_spmv, (SPMV_START, size_t *buffer_size, void *buffer))
