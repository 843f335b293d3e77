/* The descriptors of tensors and of filters. */
#include "libraries/cudnn/cudnn.h"

static const Pair element_sizes[] = {
    {CUDNN_DATA_FLOAT, 4}, {CUDNN_DATA_DOUBLE, 8}, {CUDNN_DATA_HALF, 2},  {CUDNN_DATA_BFLOAT16, 2},
    {CUDNN_DATA_INT8, 1},  {CUDNN_DATA_UINT8, 1},  {CUDNN_DATA_INT32, 4}, {CUDNN_DATA_INT64, 8},
};

size_t element_size(cudnnDataType_t type) { return MAP_OR(element_sizes, type, 0); }

size_t span_in_bytes(const Tensor *t) {
  size_t last = 0;
  for (int i = 0; i < t->rank; i++) last += (size_t)(t->sizes[i] - 1) * llabs(t->strides[i]);
  return t->rank ? (last + 1) * element_size(t->type) : 0;
}

Tensor packed(Tensor t, cudnnTensorFormat_t format) {
  bool has_channels_last = format == CUDNN_TENSOR_NHWC;
  int stride = has_channels_last ? t.sizes[CHANNELS] : 1;
  t.strides[CHANNELS] = 1;
  for (int i = t.rank - 1; i >= 0; i--) {
    if (i == CHANNELS && has_channels_last) continue;
    t.strides[i] = stride;
    stride *= t.sizes[i];
  }
  return t;
}

bool is_packed(const Tensor *t, cudnnTensorFormat_t format) {
  Tensor wanted = packed(*t, format);
  for (int i = 0; i < t->rank; i++) {
    if (t->sizes[i] > 1 && t->strides[i] != wanted.strides[i]) return false;
  }
  return true;
}

int count_of(const Tensor *t) {
  int count = 1;
  for (int i = 0; i < t->rank; i++) count *= t->sizes[i];
  return count;
}

static cudnnStatus_t describe(Tensor *t, cudnnDataType_t type, int rank, const int *sizes) {
  REQUIRE(sizes && rank > 0 && IS_MEMBER(cudnnDataType_t, type));
  REQUIRE_OR(NOT_SUPPORTED, rank <= MAX_RANK);
  if (!element_size(type)) return UNSUPPORTED("%s", release_constant_name("cudnnDataType_t", type));
  *t = (Tensor){type, .rank = rank};
  int64_t count = 1;
  for (int i = 0; i < rank; i++) {
    REQUIRE(sizes[i] > 0);
    t->sizes[i] = sizes[i];
    count *= sizes[i];
    if (!fits_int(count)) return UNSUPPORTED("in cuDNN, a tensor of 2^31 elements or more");
  }
  return CUDNN_STATUS_SUCCESS;
}

CREATE_AND_DESTROY(Tensor, 0)
CREATE_AND_DESTROY(Filter, .format = CUDNN_TENSOR_NCHW)

cudnnStatus_t do_cudnnSetTensorNdDescriptor(Tensor *t, cudnnDataType_t type, int rank, const int *sizes,
                                            const int *strides) {
  REQUIRE(t && strides);
  Tensor made = {0};
  TRY(describe(&made, type, rank, sizes));
  for (int i = 0; i < rank; i++) {
    REQUIRE(strides[i] != 0);
    made.strides[i] = strides[i];
  }
  *t = made;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnSetTensorNdDescriptorEx(Tensor *t, cudnnTensorFormat_t format, cudnnDataType_t type, int rank,
                                              const int *sizes) {
  REQUIRE(t && IS_MEMBER(cudnnTensorFormat_t, format));
  if (format == CUDNN_TENSOR_NCHW_VECT_C) return UNSUPPORTED("CUDNN_TENSOR_NCHW_VECT_C");
  Tensor made = {0};
  TRY(describe(&made, type, rank, sizes));
  *t = packed(made, format);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnSetTensor4dDescriptor(Tensor *t, cudnnTensorFormat_t format, cudnnDataType_t type, int n, int c,
                                            int h, int w) {
  return do_cudnnSetTensorNdDescriptorEx(t, format, type, 4, (int[]){n, c, h, w});
}

cudnnStatus_t do_cudnnSetTensor4dDescriptorEx(Tensor *t, cudnnDataType_t type, int n, int c, int h, int w, int n_stride,
                                              int c_stride, int h_stride, int w_stride) {
  return do_cudnnSetTensorNdDescriptor(t, type, 4, (int[]){n, c, h, w},
                                       (int[]){n_stride, c_stride, h_stride, w_stride});
}

cudnnStatus_t do_cudnnGetTensorNdDescriptor(Tensor *t, int most, cudnnDataType_t *type, int *rank, int *sizes,
                                            int *strides) {
  REQUIRE(t && most >= 0);
  set_output(type, t->type);
  set_output(rank, t->rank);
  set_outputs(sizes, t->sizes, t->rank, most);
  set_outputs(strides, t->strides, t->rank, most);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetTensor4dDescriptor(Tensor *t, cudnnDataType_t *type, int *n, int *c, int *h, int *w,
                                            int *n_stride, int *c_stride, int *h_stride, int *w_stride) {
  REQUIRE(t);
  int *sizes[] = {n, c, h, w}, *strides[] = {n_stride, c_stride, h_stride, w_stride};
  set_output(type, t->type);
  for (int i = 0; i < 4; i++) {
    set_output(sizes[i], t->sizes[i]);
    set_output(strides[i], t->strides[i]);
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetTensorSizeInBytes(Tensor *t, size_t *size) {
  REQUIRE(t && size);
  *size = span_in_bytes(t);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnSetFilterNdDescriptor(Filter *f, cudnnDataType_t type, cudnnTensorFormat_t format, int rank,
                                            const int *sizes) {
  REQUIRE(f && rank > SPACE);
  TRY(do_cudnnSetTensorNdDescriptorEx(&f->tensor, format, type, rank, sizes));
  f->format = format;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnSetFilter4dDescriptor(Filter *f, cudnnDataType_t type, cudnnTensorFormat_t format, int k, int c,
                                            int h, int w) {
  return do_cudnnSetFilterNdDescriptor(f, type, format, 4, (int[]){k, c, h, w});
}

cudnnStatus_t do_cudnnGetFilterNdDescriptor(Filter *f, int most, cudnnDataType_t *type, cudnnTensorFormat_t *format,
                                            int *rank, int *sizes) {
  REQUIRE(f);
  set_output(format, f->format);
  return do_cudnnGetTensorNdDescriptor(&f->tensor, most, type, rank, sizes, NULL);
}

cudnnStatus_t do_cudnnGetFilter4dDescriptor(Filter *f, cudnnDataType_t *type, cudnnTensorFormat_t *format, int *k,
                                            int *c, int *h, int *w) {
  REQUIRE(f);
  set_output(format, f->format);
  return do_cudnnGetTensor4dDescriptor(&f->tensor, type, k, c, h, w, NULL, NULL, NULL, NULL);
}

cudnnStatus_t do_cudnnGetFilterSizeInBytes(Filter *f, size_t *size) {
  REQUIRE(f);
  return do_cudnnGetTensorSizeInBytes(&f->tensor, size);
}
