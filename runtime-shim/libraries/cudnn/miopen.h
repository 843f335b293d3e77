/* The part of MIOpen's ABI that we use, which is the same from ROCm 5 to 7. */
#pragma once

#include "hip/types.h"

#include <stdbool.h>
#include <stdint.h>

enum {
  miopenStatusSuccess = 0,
  miopenStatusNotInitialized = 1,
  miopenStatusInvalidValue = 2,
  miopenStatusBadParm = 3,
  miopenStatusAllocFailed = 4,
  miopenStatusNotImplemented = 6,
  miopenStatusUnsupportedOp = 8,

  miopenHalf = 0,
  miopenFloat = 1,
  miopenBFloat16 = 5,
  /* In cuDNN's words, a cross-correlation. */
  miopenConvolution = 0,
  miopenTensorOpAdd = 0,
  MIOPEN_CONVOLUTION_ATTRIB_DETERMINISTIC = 1,
};

typedef struct {
  float time;
  size_t workspace_size;
  uint64_t solution_id;
  int algorithm;
} miopenConvSolution_t;

typedef struct {
  int fwd_algo;
  float time;
  size_t memory;
} miopenConvAlgoPerf_t;

/* `a` and `b` are the inputs, in an order that varies. */
#define MIOPEN_DIRECTION(X, Name)                                                                                      \
  X(miopenConvolution##Name##GetWorkSpaceSize,                                                                         \
    (void *handle, void *a, void *b, void *convolution, void *result, size_t *size))                                   \
  X(miopenFindConvolution##Name##Algorithm,                                                                            \
    (void *handle, void *a, const void *a_data, void *b, const void *b_data, void *convolution, void *result,          \
     void *data, int most, int *count, miopenConvAlgoPerf_t *, void *workspace, size_t workspace_size,                 \
     bool is_exhaustive))                                                                                              \
  X(miopenConvolution##Name##GetSolution, (void *handle, void *a, void *b, void *convolution, void *result,            \
                                           size_t most, size_t *count, miopenConvSolution_t *))                        \
  X(miopenConvolution##Name##Immediate,                                                                                \
    (void *handle, void *a, const void *a_data, void *b, const void *b_data, void *convolution, void *result,          \
     void *data, void *workspace, size_t workspace_size, uint64_t solution))

#define MIOPEN_FUNCTIONS(X)                                                                                            \
  X(miopenCreateWithStream, (void **handle, hipStream_t))                                                              \
  X(miopenDestroy, (void *handle))                                                                                     \
  X(miopenSetStream, (void *handle, hipStream_t))                                                                      \
  X(miopenCreateTensorDescriptor, (void **tensor))                                                                     \
  X(miopenSetTensorDescriptor, (void *tensor, int type, int rank, const int *sizes, const int *strides))               \
  X(miopenDestroyTensorDescriptor, (void *tensor))                                                                     \
  X(miopenCreateConvolutionDescriptor, (void **convolution))                                                           \
  X(miopenInitConvolutionNdDescriptor,                                                                                 \
    (void *convolution, int rank, const int *pads, const int *strides, const int *dilations, int mode))                \
  X(miopenSetConvolutionGroupCount, (void *convolution, int groups))                                                   \
  X(miopenDestroyConvolutionDescriptor, (void *convolution))                                                           \
  X(miopenSetConvolutionAttribute, (void *convolution, int attribute, int value))                                      \
  MIOPEN_DIRECTION(X, Forward)                                                                                         \
  MIOPEN_DIRECTION(X, BackwardData)                                                                                    \
  MIOPEN_DIRECTION(X, BackwardWeights)                                                                                 \
  X(miopenTransformTensor,                                                                                             \
    (void *handle, const void *alpha, void *x, const void *x_data, const void *beta, void *y, void *y_data))           \
  X(miopenOpTensor, (void *handle, int operation, const void *a_scale, void *a, const void *a_data,                    \
                     const void *b_scale, void *b, const void *b_data, const void *c_scale, void *c, void *c_data))
