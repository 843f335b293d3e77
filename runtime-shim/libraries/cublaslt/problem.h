/* A product as hipBLASLt takes it: every matrix column-major, and sums in at least single precision. */
#pragma once

#include "libraries/cublaslt/cublaslt.h"

enum { A, B, C, D, MATRIX_COUNT };

typedef struct {
  CUcontext context;
  void *handle, *operation, *layouts[MATRIX_COUNT];
  /* The type of alpha and beta for hipBLASLt. */
  int scale;
  /* A row-major result is computed as its transpose, for which A and B change places. */
  bool is_swapped, is_empty;
} Problem;

/* Whatever the outcome, the problem must be closed. */
cublasStatus_t problem_open(Problem *problem, const Operation *operation, const Layout *const layouts[MATRIX_COUNT]);
void problem_close(Problem *problem);
