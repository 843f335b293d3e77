/* cuBLAS over rocBLAS. */
#pragma once

#include "libraries/common/rocm.h"
#include "libraries/cublas/rocblas.h"

/* The API from before handles passes these by value. */
struct cuComplex {
  _Alignas(8) float x;
  float y;
};
struct cuDoubleComplex {
  _Alignas(16) double x;
  double y;
};

#ifndef WITHOUT_GENERATED_API
#include "libraries/cublas/generated/api.inc"
#include "libraries/cublas/generated/twins.inc"
#endif

#define STATUS_TYPE "cublasStatus_t"
#define NOT_SUPPORTED CUBLAS_STATUS_NOT_SUPPORTED
#define INVALID_VALUE CUBLAS_STATUS_INVALID_VALUE
#define NOT_INITIALIZED CUBLAS_STATUS_NOT_INITIALIZED

typedef struct {
  ROCBLAS_FUNCTIONS(ROCM_FIELD)
  ROCBLAS_TWINS(ROCM_FIELD)
} Rocblas;

extern Rocblas rocm;

typedef struct {
  void *address;
  size_t size;
} Workspace;

struct cublasContext {
  Lock lock;
  Queue queue;
  rocblas_handle rocblas;
  int pointer_mode, atomics_mode, math_mode;
  struct {
    int strategy, special_values, mantissa_control, mantissa_bits, mantissa_offset;
  } emulation;
  /* The one that rocBLAS has, which is null while it manages its own; the program's; and ours, by size. */
  Workspace workspace, given, own[12];
  size_t own_count;
};

cublasStatus_t from_rocblas(int status);

/* With the handle's lock held: points rocBLAS at its stream, which for the per-thread one depends on the caller. */
cublasStatus_t use_stream(cublasHandle_t handle);

/* With the handle's lock held. The first two are false if there is no memory. */
bool workspace_choose(cublasHandle_t handle);
bool workspace_grow(cublasHandle_t handle);
void workspace_free(cublasHandle_t handle);

// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define GETTER(name, Type, field)                                                                                      \
  cublasStatus_t do_##name(cublasHandle_t handle, Type *value) {                                                       \
    REQUIRE_OR(NOT_INITIALIZED, handle);                                                                               \
    REQUIRE(value);                                                                                                    \
    *value = handle->field;                                                                                            \
    return CUBLAS_STATUS_SUCCESS;                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

/* Calls a function of rocBLAS with the handle and these arguments, and returns its status. */
#define RETURN_ROCBLAS(function, ...)                                                                                  \
  HOLD(&handle->lock);                                                                                                 \
  TRY(use_stream(handle));                                                                                             \
  int outcome;                                                                                                         \
  do outcome = (function)(handle->rocblas, __VA_ARGS__);                                                               \
  while (outcome == rocblas_status_memory_error && workspace_grow(handle));                                            \
  return from_rocblas(outcome)

/* rocBLAS's 64-bit interface is too new to rely on, so the _64 functions go as far as the others. */
cublasStatus_t check_widths(const int64_t *values, size_t count);
#define REQUIRE_INTS(...) TRY(check_widths((const int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__}))))

/* Expands DEFINE(suffix, Int, ...) for a function and for its _64 form. */
#define BOTH_WIDTHS(DEFINE, ...) DEFINE(, int, __VA_ARGS__) DEFINE(_64, int64_t, __VA_ARGS__)

/* Each gives UNMAPPED if there is no such constant. */
int rocblas_operation(cublasOperation_t operation);
int rocblas_side(cublasSideMode_t side);
int rocblas_fill(cublasFillMode_t fill);
int rocblas_diagonal(cublasDiagType_t diagonal);
int rocblas_type(cudaDataType type);
cublasStatus_t check_type(cudaDataType type);
