/* The functions of MIOpen that the shim calls. */
#pragma once

#include "libraries/common/matrix.h"

typedef enum { SUCCESS, BAD_PARAMETER = 3, NOT_IMPLEMENTED = 6, UNKNOWN_ERROR } Status;
enum { MAX_RANK = 5 };

typedef struct {
  int device;
  hipStream_t stream;
  /* In place of MIOpen's record of each convolution. */
  bool has_searched;
} Handle;

typedef struct {
  Element element;
  int rank, sizes[MAX_RANK], strides[MAX_RANK];
  const void *address;
} Tensor;

INLINE Tensor at_address(const Tensor *tensor, const void *address) {
  Tensor placed = *tensor;
  placed.address = address;
  return placed;
}

/* With the last index running fastest. The caller frees it. */
Number *load_tensor(const Tensor *tensor);
void store_tensor(const Tensor *tensor, Number *values);
int64_t count_of(const Tensor *tensor);

Status submit_task(const Handle *handle, void (*run)(void *), const void *task, size_t size);
