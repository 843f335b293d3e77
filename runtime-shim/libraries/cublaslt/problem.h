/* A product as hipBLASLt takes it: every matrix column-major, and sums in at least single precision. */
#pragma once

#include "libraries/cublaslt/cublaslt.h"

enum { A, B, C, D, MATRIX_COUNT };

typedef struct {
  CUcontext context;
  Layout matrices[MATRIX_COUNT];
  bool is_transposed[B + 1], has_epilogue;
  /* hipBLASLt's, or null if it has no kernels for the chip. */
  void *handle, *operation, *layouts[MATRIX_COUNT];
  /* The type of alpha and beta for hipBLASLt. */
  int scale;
  /* A row-major result is computed as its transpose, for which A and B change places. */
  bool is_swapped, is_empty;
} Problem;

/* `stream` is null if the product is not to be run. Whatever the outcome, the problem must be closed. */
cublasStatus_t problem_open(Problem *problem, const Operation *operation, const Layout *const layouts[MATRIX_COUNT],
                            const CUstream *stream);
void problem_close(Problem *problem);
