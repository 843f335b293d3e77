/* The descriptor of a convolution, and the shape of its result. */
#include "libraries/cudnn/cudnn.h"

CREATE_AND_DESTROY(Convolution, .groups = 1)

cudnnStatus_t do_cudnnSetConvolutionNdDescriptor(Convolution *c, int rank, const int *pads, const int *strides,
                                                 const int *dilations, cudnnConvolutionMode_t mode,
                                                 cudnnDataType_t compute) {
  REQUIRE(c && rank >= 0 && pads && strides && dilations);
  REQUIRE(IS_MEMBER(cudnnConvolutionMode_t, mode) && IS_MEMBER(cudnnDataType_t, compute));
  REQUIRE_OR(NOT_SUPPORTED, rank <= MAX_RANK - SPACE);
  for (int i = 0; i < rank; i++) REQUIRE(pads[i] >= 0 && strides[i] > 0 && dilations[i] > 0);
  *c = (Convolution){rank, .mode = mode, compute, c->math, c->groups};
  set_outputs(c->pads, pads, rank, rank);
  set_outputs(c->strides, strides, rank, rank);
  set_outputs(c->dilations, dilations, rank, rank);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnSetConvolution2dDescriptor(Convolution *c, int pad_h, int pad_w, int stride_h, int stride_w,
                                                 int dilation_h, int dilation_w, cudnnConvolutionMode_t mode,
                                                 cudnnDataType_t compute) {
  return do_cudnnSetConvolutionNdDescriptor(c, 2, (int[]){pad_h, pad_w}, (int[]){stride_h, stride_w},
                                            (int[]){dilation_h, dilation_w}, mode, compute);
}

cudnnStatus_t do_cudnnGetConvolutionNdDescriptor(Convolution *c, int most, int *rank, int *pads, int *strides,
                                                 int *dilations, cudnnConvolutionMode_t *mode,
                                                 cudnnDataType_t *compute) {
  REQUIRE(c && most >= 0);
  set_output(rank, c->rank);
  set_outputs(pads, c->pads, c->rank, most);
  set_outputs(strides, c->strides, c->rank, most);
  set_outputs(dilations, c->dilations, c->rank, most);
  set_output(mode, c->mode);
  set_output(compute, c->compute);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetConvolution2dDescriptor(Convolution *c, int *pad_h, int *pad_w, int *stride_h, int *stride_w,
                                                 int *dilation_h, int *dilation_w, cudnnConvolutionMode_t *mode,
                                                 cudnnDataType_t *compute) {
  REQUIRE(c);
  int *pads[] = {pad_h, pad_w}, *strides[] = {stride_h, stride_w}, *dilations[] = {dilation_h, dilation_w};
  for (int i = 0; i < 2; i++) {
    set_output(pads[i], c->pads[i]);
    set_output(strides[i], c->strides[i]);
    set_output(dilations[i], c->dilations[i]);
  }
  return do_cudnnGetConvolutionNdDescriptor(c, 0, NULL, NULL, NULL, NULL, mode, compute);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define PROPERTY(Name, Type, field, is_valid)                                                                          \
  cudnnStatus_t do_cudnnSetConvolution##Name(Convolution *c, Type value) {                                             \
    REQUIRE(c && (is_valid));                                                                                          \
    c->field = value;                                                                                                  \
    return CUDNN_STATUS_SUCCESS;                                                                                       \
  }                                                                                                                    \
  cudnnStatus_t do_cudnnGetConvolution##Name(Convolution *c, Type *value) {                                            \
    REQUIRE(c && value);                                                                                               \
    *value = c->field;                                                                                                 \
    return CUDNN_STATUS_SUCCESS;                                                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

/* A math type allows less precision than the types' own, or forbids it, and MIOpen's default never uses less. */
PROPERTY(MathType, cudnnMathType_t, math, IS_MEMBER(cudnnMathType_t, value))
PROPERTY(GroupCount, int, groups, value > 0)

cudnnStatus_t output_sizes(const Convolution *c, const Tensor *x, const Tensor *w, int sizes[MAX_RANK]) {
  REQUIRE(c && x && w && x->rank == w->rank && x->rank == c->rank + SPACE);
  const int *filter = w->sizes;
  REQUIRE(x->sizes[CHANNELS] == (int64_t)filter[CHANNELS] * c->groups);
  sizes[BATCH] = x->sizes[BATCH];
  sizes[CHANNELS] = filter[BATCH];
  for (int i = 0; i < c->rank; i++) {
    int64_t room =
        x->sizes[SPACE + i] + INT64_C(2) * c->pads[i] - ((filter[SPACE + i] - INT64_C(1)) * c->dilations[i] + 1);
    REQUIRE(room >= 0 && fits_int(room + 1));
    sizes[SPACE + i] = (int)(room / c->strides[i] + 1);
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetConvolutionNdForwardOutputDim(Convolution *c, Tensor *x, Filter *w, int rank, int *sizes) {
  int all[MAX_RANK] = {0};
  TRY(output_sizes(c, x, w ? &w->tensor : NULL, all));
  REQUIRE(sizes && rank == x->rank);
  set_outputs(sizes, all, rank, rank);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetConvolution2dForwardOutputDim(Convolution *convolution, Tensor *x, Filter *filter, int *n,
                                                       int *c, int *h, int *w) {
  int sizes[4] = {0}, *outputs[] = {n, c, h, w};
  REQUIRE(n && c && h && w);
  TRY(do_cudnnGetConvolutionNdForwardOutputDim(convolution, x, filter, 4, sizes));
  for (int i = 0; i < 4; i++) *outputs[i] = sizes[i];
  return CUDNN_STATUS_SUCCESS;
}
