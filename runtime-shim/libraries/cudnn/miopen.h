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
  X(miopenConvolutionForwardGetWorkSpaceSize,                                                                          \
    (void *handle, void *w, void *x, void *convolution, void *y, size_t *size))                                        \
  X(miopenFindConvolutionForwardAlgorithm,                                                                             \
    (void *handle, void *x, const void *x_data, void *w, const void *w_data, void *convolution, void *y, void *y_data, \
     int most, int *count, miopenConvAlgoPerf_t *, void *workspace, size_t workspace_size, bool is_exhaustive))        \
  X(miopenConvolutionForwardGetSolution,                                                                               \
    (void *handle, void *w, void *x, void *convolution, void *y, size_t most, size_t *count, miopenConvSolution_t *))  \
  X(miopenConvolutionForwardImmediate,                                                                                 \
    (void *handle, void *w, const void *w_data, void *x, const void *x_data, void *convolution, void *y, void *y_data, \
     void *workspace, size_t workspace_size, uint64_t solution))                                                       \
  X(miopenTransformTensor,                                                                                             \
    (void *handle, const void *alpha, void *x, const void *x_data, const void *beta, void *y, void *y_data))           \
  X(miopenOpTensor, (void *handle, int operation, const void *a_scale, void *a, const void *a_data,                    \
                     const void *b_scale, void *b, const void *b_data, const void *c_scale, void *c, void *c_data))
