/* Copies of vectors and matrices between host and device, which the driver does alone. */
#include "libraries/cublas/cublas.h"

/* A vector is a matrix of one row. With no `stream`, the copy is synchronous. */
static cublasStatus_t transfer(int64_t rows, int64_t columns, int64_t size, const void *from, int64_t from_step,
                               void *to, int64_t to_step, const cudaStream_t *stream) {
  REQUIRE(rows >= 0 && columns >= 0 && size > 0 && from_step > 0 && to_step > 0);
  if (rows == 0 || columns == 0) return CUBLAS_STATUS_SUCCESS;
  CUcontext context = NULL;
  REQUIRE_OR(NOT_INITIALIZED, driver_context(&context));
  CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .srcDevice = (uintptr_t)from,
                        .srcPitch = from_step * size,
                        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .dstDevice = (uintptr_t)to,
                        .dstPitch = to_step * size,
                        .WidthInBytes = rows * size,
                        .Height = columns};
  if (from_step == rows && to_step == rows) {
    copy.srcPitch = copy.dstPitch = copy.WidthInBytes *= columns;
    copy.Height = 1;
  }
  CUresult status = stream ? driver.cuMemcpy2DAsync_v2(&copy, *stream) : driver.cuMemcpy2DUnaligned_v2(&copy);
  return status == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define ENDS(Int) Int size, const void *from, Int from_step, void *to, Int to_step
#define TRANSFERS(suffix, Int, Verb)                                                                                   \
  cublasStatus_t do_cublas##Verb##Vector##suffix(Int n, ENDS(Int)) {                                                   \
    return transfer(1, n, size, from, from_step, to, to_step, NULL);                                                   \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Verb##VectorAsync##suffix(Int n, ENDS(Int), cudaStream_t stream) {                         \
    return transfer(1, n, size, from, from_step, to, to_step, &stream);                                                \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Verb##Matrix##suffix(Int rows, Int columns, ENDS(Int)) {                                   \
    return transfer(rows, columns, size, from, from_step, to, to_step, NULL);                                          \
  }                                                                                                                    \
  cublasStatus_t do_cublas##Verb##MatrixAsync##suffix(Int rows, Int columns, ENDS(Int), cudaStream_t stream) {         \
    return transfer(rows, columns, size, from, from_step, to, to_step, &stream);                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

BOTH_WIDTHS(TRANSFERS, Set)
BOTH_WIDTHS(TRANSFERS, Get)
