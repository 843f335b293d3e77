/* A graph of convolutions and pointwise operations, read from its descriptors. It runs one operation after another. */
#pragma once

#include "libraries/cudnn/backend.h"
#include "libraries/cudnn/convolve.h"

#define MAX_OPERATIONS 16
#define ATTR(name) CUDNN_ATTR_##name

/* A virtual one lies in the workspace, and the program gives the others' addresses by their ids. */
typedef struct {
  Tensor tensor;
  int64_t id;
  bool is_virtual;
  size_t offset;
} Value;

typedef struct {
  bool is_convolution;
  /* Indexes of values, by role. A pointwise operation reads X, and W unless that is negative. */
  int operands[ROLE_COUNT];
  Role result;
  Problem problem;
  Pointwise pointwise;
  double alpha, beta;
} Operation;

typedef struct {
  /* Each follows those whose results it reads. */
  Operation operations[MAX_OPERATIONS];
  Value values[ROLE_COUNT * MAX_OPERATIONS];
  int operation_count, value_count;
  size_t virtual_size;
} Graph;

cudnnStatus_t read_value(const Backend *descriptor, Value *value);
cudnnStatus_t read_convolution(const Backend *descriptor, Convolution *convolution);
cudnnStatus_t read_pointwise(const Backend *descriptor, Pointwise *pointwise);
/* Appends it to the graph. */
cudnnStatus_t read_operation(const Backend *descriptor, Graph *graph);
cudnnStatus_t read_graph(const Backend *descriptor, Graph *graph);
