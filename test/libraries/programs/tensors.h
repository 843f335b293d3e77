/* For the programs that use cuDNN's layers. */
#pragma once

#include "arrays.h"

#include "libraries/cudnn/generated/api.inc"

#include <stdbool.h>

/* By name, since cuDNN 8 has other numbers. */
#define NAMED(call) printf("%s -> %s\n", #call, cudnnGetErrorString(call))
#define SIZES(...)                                                                                                     \
  COUNT(((int[]){__VA_ARGS__})), (int[]) { __VA_ARGS__ }

enum { NCHW = CUDNN_TENSOR_NCHW, NHWC = CUDNN_TENSOR_NHWC };

static cudnnHandle_t h;

static inline void create_handle(void) {
  start();
  OK(cudnnCreate(&h));
}

/* For these types, cuDNN's numbers are cudaDataType's. */
static inline cudnnTensorDescriptor_t tensor(Type type, int format, int rank, const int *sizes) {
  cudnnTensorDescriptor_t made = NULL;
  OK(cudnnCreateTensorDescriptor(&made));
  OK(cudnnSetTensorNdDescriptorEx(made, format, type, rank, sizes));
  return made;
}

static inline Type scalar_type(Type type) { return type == F64 ? F64 : F32; }

static inline void *number(Type type, double value) {
  Scalar *made = malloc(sizeof *made);
  *made = scalar(scalar_type(type), value, 0);
  return made;
}

/* From -3/4 to 3/4. */
static inline Array small(Type type, int count) {
  double values[MAX_PARTS];
  for (int i = 0; i < count; i++) values[i] = next_value() / 4;
  return array_of(type, count, values);
}

#define ROUNDED(array) (printf(#array), show_rounded(0, array, 2))
