#include "tensors.h"

#include "libraries/cudnn/structs.h"

enum { FLOAT = CUDNN_DATA_FLOAT, SIZE = 1024 };

static cudnnTensorDescriptor_t x, y;
static cudnnFilterDescriptor_t w;
static cudnnConvolutionDescriptor_t conv;

static void create(void) {
  create_handle();
  OK(cudnnCreateTensorDescriptor(&x));
  OK(cudnnCreateTensorDescriptor(&y));
  OK(cudnnCreateFilterDescriptor(&w));
  OK(cudnnCreateConvolutionDescriptor(&conv));
}

static void about(void) {
  const int statuses[] = {0, 1001, 2000, 2001, 2002, 3000, 3007, 4000, 4003, 5000, 77};
  for (int i = 0; i < COUNT(statuses); i++) printf("%d %s\n", statuses[i], cudnnGetErrorString(statuses[i]));
  int major = 0;
  NAMED(cudnnGetProperty(MAJOR_VERSION, &major));
  VALUE(cudnnGetVersion() / 10000 == (size_t)major);
  NAMED(cudnnGetProperty(3, &major));
  create();
  CUstream stream = new_stream(), got = stream;
  VALUE((cudnnGetStream(h, &got), got == NULL));
  VALUE((cudnnSetStream(h, stream), cudnnGetStream(h, &got), got == stream));
  NAMED(cudnnSetStream(NULL, NULL));
  NAMED(cudnnGetStream(NULL, &got));
  NAMED(cudnnDestroy(h));
  NAMED(cudnnDestroy(NULL));
  NAMED(cudnnCreate(NULL));
}

static void print_all(const int *values, int count) {
  for (int i = 0; i < count; i++) printf(" %d", values[i]);
}

static void show_tensor(int status) {
  int type = 0, rank = 0, sizes[8], strides[8];
  size_t size = 0;
  printf(" -> %s", cudnnGetErrorString(status));
  if (status == 0) {
    OK(cudnnGetTensorNdDescriptor(x, 8, &type, &rank, sizes, strides));
    OK(cudnnGetTensorSizeInBytes(x, &size));
    printf(", type %d, %zu bytes:", type, size);
    print_all(sizes, rank);
    print_all(strides, rank);
  }
  printf("\n");
}

#define TENSOR(call) (printf("%s", #call), show_tensor(call))

static void descriptors(void) {
  create();
  int v[10] = {0};
  size_t size = 0;
  TENSOR(cudnnSetTensor4dDescriptor(x, NCHW, FLOAT, 2, 3, 4, 5));
  TENSOR(cudnnSetTensor4dDescriptor(x, NHWC, CUDNN_DATA_HALF, 2, 3, 4, 5));
  TENSOR(cudnnSetTensorNdDescriptorEx(x, NHWC, CUDNN_DATA_DOUBLE, 5, (int[]){2, 3, 4, 5, 6}));
  TENSOR(cudnnSetTensorNdDescriptor(x, CUDNN_DATA_INT8, 3, (int[]){2, 3, 4}, (int[]){20, 5, 1}));
  TENSOR(cudnnSetTensorNdDescriptor(x, FLOAT, 2, (int[]){2, 3}, (int[]){3, 1}));
  TENSOR(cudnnSetTensor4dDescriptorEx(x, FLOAT, 2, 3, 4, 5, 200, 50, 12, 2));
  NAMED(cudnnGetTensor4dDescriptor(x, v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7, v + 8));
  print_all(v, 9);
  TENSOR(cudnnSetTensor4dDescriptor(x, NCHW, FLOAT, 0, 3, 4, 5));
  TENSOR(cudnnSetTensor4dDescriptor(x, NCHW, FLOAT, 2, -3, 4, 5));
  TENSOR(cudnnSetTensor4dDescriptor(x, 7, FLOAT, 2, 3, 4, 5));
  TENSOR(cudnnSetTensor4dDescriptor(x, NCHW, 99, 2, 3, 4, 5));
  TENSOR(cudnnSetTensor4dDescriptor(NULL, NCHW, FLOAT, 2, 3, 4, 5));
  TENSOR(cudnnSetTensor4dDescriptorEx(x, FLOAT, 2, 3, 4, 5, 60, 20, 5, 0));
  TENSOR(cudnnSetTensor4dDescriptorEx(x, FLOAT, 2, 3, 4, 5, 60, 20, 5, -1));
  TENSOR(cudnnSetTensorNdDescriptor(x, FLOAT, 0, v, v));
  TENSOR(cudnnSetTensorNdDescriptorEx(x, NCHW, FLOAT, 9, (int[]){1, 1, 1, 1, 1, 1, 1, 1, 1}));

  NAMED(cudnnSetFilter4dDescriptor(w, CUDNN_DATA_HALF, NHWC, 6, 3, 2, 4));
  NAMED(cudnnGetFilter4dDescriptor(w, v, v + 1, v + 2, v + 3, v + 4, v + 5));
  print_all(v, 6);
  VALUE((cudnnGetFilterSizeInBytes(w, &size), size));
  NAMED(cudnnSetFilter4dDescriptor(w, FLOAT, NCHW, 0, 3, 2, 4));
  NAMED(cudnnSetFilter4dDescriptor(w, FLOAT, 7, 6, 3, 2, 4));
  NAMED(cudnnSetFilter4dDescriptor(w, 99, NCHW, 6, 3, 2, 4));
  NAMED(cudnnSetFilterNdDescriptor(w, FLOAT, NCHW, 2, (int[]){2, 3}));

  VALUE((cudnnGetConvolutionGroupCount(conv, v), v[0]));
  NAMED(cudnnSetConvolutionGroupCount(conv, 2));
  NAMED(cudnnSetConvolutionMathType(conv, CUDNN_FMA_MATH));
  NAMED(cudnnSetConvolution2dDescriptor(conv, 1, 2, 3, 4, 5, 6, CUDNN_CROSS_CORRELATION, FLOAT));
  NAMED(cudnnGetConvolution2dDescriptor(conv, v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7));
  OK(cudnnGetConvolutionGroupCount(conv, v + 8));
  OK(cudnnGetConvolutionMathType(conv, v + 9));
  print_all(v, 10);
  NAMED(cudnnSetConvolution2dDescriptor(conv, -1, 0, 1, 1, 1, 1, 1, FLOAT));
  NAMED(cudnnSetConvolution2dDescriptor(conv, 0, 0, 0, 1, 1, 1, 1, FLOAT));
  NAMED(cudnnSetConvolution2dDescriptor(conv, 0, 0, 1, 1, 1, 0, 1, FLOAT));
  NAMED(cudnnSetConvolution2dDescriptor(conv, 0, 0, 1, 1, 1, 1, 2, FLOAT));
  NAMED(cudnnSetConvolution2dDescriptor(conv, 0, 0, 1, 1, 1, 1, 1, 99));
  NAMED(cudnnSetConvolutionGroupCount(conv, 0));
  NAMED(cudnnSetConvolutionMathType(conv, 9));
  NAMED(cudnnDestroyTensorDescriptor(x));
  NAMED(cudnnDestroyFilterDescriptor(w));
  NAMED(cudnnDestroyConvolutionDescriptor(conv));
  NAMED(cudnnDestroyTensorDescriptor(NULL));
}

/* What a case changes in a plain cross-correlation in single precision. */
typedef struct {
  Type type;
  int x_format, w_format, y_format, pad, extra_stride, extra_dilation, extra_groups, algorithm;
  bool is_3d, is_flipped, has_gaps, has_half_sums, has_no_workspace, is_captured;
  float extra_alpha, beta;
  int wrong_channels, wrong_width, wrong_filter, wrong_type;
} Case;

static void describe(cudnnTensorDescriptor_t t, int format, int type, int rank, const int *sizes, bool has_gaps) {
  int strides[] = {sizes[1] * sizes[2] * 12, sizes[2] * 12, 12, 2};
  OK(has_gaps ? cudnnSetTensorNdDescriptor(t, type, rank, sizes, strides)
              : cudnnSetTensorNdDescriptorEx(t, format, type, rank, sizes));
}

static void convolve(Case c) {
  int type = c.type == BF16 ? CUDNN_DATA_BFLOAT16 : (int)c.type, rank = c.is_3d ? 5 : 4, groups = 1 + c.extra_groups;
  int sizes[5] = {0}, filter[] = {6, 4 / groups + c.wrong_channels, 3, 2 + c.wrong_filter, 2};
  describe(x, c.x_format, type, rank, (int[]){2, 4, 5, 6, 3}, c.has_gaps);
  OK(cudnnSetFilterNdDescriptor(w, type, c.w_format, rank, filter));
  OK(cudnnSetConvolutionNdDescriptor(conv, rank - 2, (int[]){c.pad, 0, 0}, (int[]){1, 1 + c.extra_stride, 1},
                                     (int[]){1, 1 + c.extra_dilation, 1}, !c.is_flipped,
                                     c.has_half_sums ? CUDNN_DATA_HALF : FLOAT));
  OK(cudnnSetConvolutionGroupCount(conv, groups));
  int status = cudnnGetConvolutionNdForwardOutputDim(conv, x, w, rank, sizes);
  printf(": %s", cudnnGetErrorString(status));
  if (status != 0) memcpy(sizes, (int[]){2, 6, 3, 5, 2}, sizeof sizes);
  print_all(sizes, rank);
  sizes[3] += c.wrong_width;
  if (sizes[3] < 1) sizes[3] = 1;
  describe(y, c.y_format, c.wrong_type ? c.wrong_type : type, rank, sizes, c.has_gaps);

  size_t size = 0;
  printf(", workspace %d", cudnnGetConvolutionForwardWorkspaceSize(h, x, w, conv, y, c.algorithm, &size) == 0);
  void *workspace = c.has_no_workspace ? NULL : (void *)zeroed(size + 1);
  Array input = seeded(c.type, SIZE), weights = seeded(c.type, SIZE), output = seeded(c.type, SIZE);
  float alpha = 1 + c.extra_alpha;
  CUstream stream = new_stream();
  cudnnSetStream(h, stream);
  if (c.is_captured) begin_capture(stream);
  status = cudnnConvolutionForward(h, &alpha, x, input.at, w, weights.at, conv, c.algorithm, workspace,
                                   workspace ? size : 0, &c.beta, y, output.at);
  printf(", %s", cudnnGetErrorString(status));
  if (c.is_captured)
    replay_capture(stream, output);
  else
    show(status != 0, output);
}

#define CASE(...) (printf("%s", #__VA_ARGS__), convolve((Case){__VA_ARGS__}))

static void convolutions(void) {
  create();
  CASE(.type = F32);
  CASE(.type = F16);
  CASE(.type = F16, .has_half_sums = true, .algorithm = 1);
  CASE(.type = BF16, NHWC, NHWC, NHWC, .algorithm = 1);
  CASE(.pad = 1, .extra_stride = 1);
  CASE(.pad = 2, .extra_dilation = 1);
  CASE(.extra_groups = 1);
  CASE(.x_format = NHWC, NHWC, NHWC, .pad = 1, .extra_groups = 1);
  CASE(.x_format = NHWC);
  CASE(.y_format = NHWC, .beta = 2);
  CASE(.x_format = NHWC, NHWC, .algorithm = 1);
  CASE(.is_flipped = true, .pad = 1);
  CASE(.is_flipped = true, .x_format = NHWC, NHWC, NHWC);
  CASE(.extra_alpha = 1);
  CASE(.extra_alpha = -3, .beta = 0.5F);
  CASE(.type = F16, .extra_alpha = 1, .beta = -1);
  CASE(.has_gaps = true);
  CASE(.has_gaps = true, .is_flipped = true, .beta = 1, .has_no_workspace = true);
  CASE(.is_3d = true, .pad = 1);
  CASE(.is_3d = true, .is_flipped = true, .extra_groups = 1, .beta = 1);
  CASE(.algorithm = CUDNN_CONVOLUTION_FWD_ALGO_GEMM);
  CASE(.is_captured = true, .beta = 1);
  CASE(.is_captured = true, .is_flipped = true, .has_no_workspace = true);
}

static void algorithms(void) {
  create();
  CASE(.pad = 1);
  cudnnConvolutionFwdAlgoPerf_t results[16];
  int count = 0;
  VALUE((cudnnGetConvolutionForwardAlgorithmMaxCount(h, &count), count > 0 && count <= 16));
  NAMED(cudnnGetConvolutionForwardAlgorithm_v7(h, x, w, conv, y, count, &count, results));
  VALUE(count > 0 && results[0].status == 0);
  NAMED(cudnnFindConvolutionForwardAlgorithm(h, x, w, conv, y, 1, &count, results));
  VALUE(count == 1 && results[0].status == 0);
  NAMED(cudnnGetConvolutionForwardAlgorithm_v7(h, x, w, conv, y, 0, &count, results));
}

static void mistakes(void) {
  create();
  CASE(.wrong_channels = 1);
  CASE(.wrong_width = 1);
  CASE(.wrong_width = -1);
  CASE(.wrong_filter = 5);
  CASE(.wrong_filter = 7);
  CASE(.wrong_type = CUDNN_DATA_HALF);
  CASE(.extra_groups = 3);
  CASE(.has_half_sums = true);
  CASE(.algorithm = 99);
  CASE(.type = F32);
  void *p = (void *)zeroed(1 << 16);
  float one = 1;
  NAMED(cudnnConvolutionForward(NULL, &one, x, p, w, p, conv, 0, NULL, 0, &one, y, p));
  NAMED(cudnnConvolutionForward(h, &one, NULL, p, w, p, conv, 0, NULL, 0, &one, y, p));
  NAMED(cudnnConvolutionForward(h, &one, x, NULL, w, p, conv, 0, NULL, 0, &one, y, p));
  NAMED(cudnnConvolutionForward(h, NULL, x, p, w, p, conv, 0, NULL, 0, &one, y, p));
}

MAIN(SECTION(about), SECTION(descriptors), SECTION(convolutions), SECTION(algorithms), SECTION(mistakes))
