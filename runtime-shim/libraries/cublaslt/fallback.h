/* Products with no epilogue go to rocBLAS where hipBLASLt has no kernel, as for any on RDNA 1 and 2. */
#pragma once

#include "libraries/cublaslt/problem.h"

/* The operands of a Problem, with A and B already in its order. The scalars are on the host. */
typedef struct {
  const void *alpha, *beta, *a, *b, *c;
  void *d, *workspace;
  size_t workspace_size;
} Operands;

/* Whether rocBLAS can do the product. */
cublasStatus_t fallback_check(const Problem *problem);
cublasStatus_t fallback_multiply(const Problem *problem, const Operands *operands, hipStream_t stream);
