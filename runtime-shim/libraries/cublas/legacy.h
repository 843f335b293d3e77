/* The API from before cublas_v2.h. It has one hidden handle, and keeps its last status for cublasGetError. */
#pragma once

#include "libraries/cublas/cublas.h"

/* Null if it cannot be made, which every routine refuses. */
cublasHandle_t legacy_handle(void);

/* A wrong argument is the program's to ask about, as with NVIDIA's library. Any other failure ends the program, since
   it would not have happened there, and few programs ask. */
void legacy_finish(const char *routine, cublasStatus_t status);

/* Each gives UNMAPPED for a letter that BLAS does not have. */
cublasOperation_t legacy_operation(char letter);
cublasFillMode_t legacy_fill(char letter);
cublasDiagType_t legacy_diagonal(char letter);
cublasSideMode_t legacy_side(char letter);

#define LEGACY_CALL(name, ...) legacy_finish(#name, do_##name##_v2(legacy_handle(), __VA_ARGS__))
#define LEGACY_VALUE(type, name, ...)                                                                                  \
  type result = {0};                                                                                                   \
  LEGACY_CALL(name, __VA_ARGS__, &result);                                                                             \
  return result
