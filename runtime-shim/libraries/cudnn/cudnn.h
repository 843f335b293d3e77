/* cuDNN, over MIOpen for convolutions and over kernels of our own for the rest. Descriptors are ours, and MIOpen's are
 * made for each call. */
#pragma once

#include "libraries/common/rocm.h"
#include "libraries/common/scratch.h"
#include "libraries/cudnn/kernels/arguments.h"
#include "libraries/cudnn/miopen.h"
#include "libraries/cudnn/structs.h"
#ifndef WITHOUT_GENERATED_API
#include "libraries/cudnn/generated/api.inc"
#endif

/* cuDNN 9 renumbered every status but success. */
#define STATUS(name) release_constant_value("CUDNN_STATUS_" #name)
#define STATUS_TYPE "cudnnStatus_t"
#define NOT_SUPPORTED STATUS(NOT_SUPPORTED)
#define INVALID_VALUE STATUS(BAD_PARAM)
#define NOT_INITIALIZED STATUS(NOT_INITIALIZED)

typedef struct {
  MIOPEN_FUNCTIONS(ROCM_FIELD)
} Miopen;

extern Miopen rocm;

struct cudnnContext {
  Lock lock;
  Queue queue;
  void *miopen;
  hipStream_t miopen_stream;
  /* MIOpen's solutions for the convolutions that the handle has met (plan.c), or null. */
  struct Choice *choices;
};

typedef struct cudnnTensorStruct {
  int type, rank, sizes[MAX_RANK], strides[MAX_RANK];
} Tensor;

typedef struct cudnnFilterStruct {
  Tensor tensor;
  int format;
} Filter;

typedef struct cudnnConvolutionStruct {
  int rank, pads[MAX_RANK], strides[MAX_RANK], dilations[MAX_RANK];
  int mode, compute, math, groups;
} Convolution;

cudnnStatus_t from_miopen(int status);
#define MIOPEN(name, ...) from_miopen(rocm.miopen##name(__VA_ARGS__))

/* With the handle's lock held. */
cudnnStatus_t use_stream(cudnnHandle_t handle);

/* The same tensor with no gaps, its channels either first or last. */
Tensor packed(Tensor tensor, cudnnTensorFormat_t format);
bool is_packed(const Tensor *tensor, cudnnTensorFormat_t format);
int count_of(const Tensor *tensor);
size_t element_size(cudnnDataType_t type);
size_t span_in_bytes(const Tensor *tensor);

/* The sizes of a convolution's result. */
cudnnStatus_t output_sizes(const Convolution *convolution, const Tensor *x, const Tensor *w, int sizes[MAX_RANK]);

/* An alpha or a beta, and the parameters of a normalisation, are floats unless the data are doubles. */
static inline cudnnDataType_t scalar_type(cudnnDataType_t data) {
  return data == CUDNN_DATA_DOUBLE ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
}

static inline double scalar_at(const void *scalar, cudnnDataType_t data) {
  return data == CUDNN_DATA_DOUBLE ? *(const double *)scalar : *(const float *)scalar;
}

static inline bool have_one_shape(const Tensor *a, const Tensor *b) {
  return a->rank == b->rank && memcmp(a->sizes, b->sizes, sizeof a->sizes) == 0;
}

/* Defines a descriptor's Create and Destroy functions. The further arguments are its initial fields. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define CREATE_AND_DESTROY(Type, ...)                                                                                  \
  cudnnStatus_t do_cudnnCreate##Type##Descriptor(Type **descriptor) {                                                  \
    REQUIRE(descriptor);                                                                                               \
    *descriptor = COPY_OF((Type){__VA_ARGS__});                                                                        \
    return *descriptor ? CUDNN_STATUS_SUCCESS : STATUS(ALLOC_FAILED);                                                  \
  }                                                                                                                    \
  cudnnStatus_t do_cudnnDestroy##Type##Descriptor(Type *descriptor) {                                                  \
    free(descriptor);                                                                                                  \
    return CUDNN_STATUS_SUCCESS;                                                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

/* Outputs that a program does not want may be null. */
static inline void set_output(int *to, int value) {
  if (to) *to = value;
}

static inline void set_outputs(int *to, const int *values, int count, int most) {
  for (int i = 0; to && i < count && i < most; i++) to[i] = values[i];
}
