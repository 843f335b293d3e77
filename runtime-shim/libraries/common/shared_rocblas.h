/* rocBLAS for the products of libraries other than cuBLAS. One handle serves a device's streams in turn, since it works
   only in the memory that each call brings. */
#pragma once

#include "libraries/common/rocm.h"
#include "libraries/cublas/rocblas.h"

/* For the thread's context. Returns a status of rocBLAS's, and has logged the cause of a failure. */
int shared_rocblas_start(void);

typedef struct {
  const void *address;
  int64_t ld, batch_stride;
} GemmMatrix;

/* d = alpha * a * b + beta * c, in columns. The types are rocBLAS's. */
typedef struct {
  bool is_a_transposed, is_b_transposed;
  int rows, columns, depth, batch_count;
  int input_type, output_type, scale_type;
  const void *alpha, *beta;
  GemmMatrix a, b, c, d;
  void *workspace;
  size_t workspace_size;
} Gemm;

int shared_rocblas_multiply(const Gemm *gemm, hipStream_t stream);
