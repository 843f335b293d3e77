/* The gradients of convolutions, and the graph API. */
#include "tensors.h"

#include "libraries/cudnn/structs.h"

enum { SIZE = 2048, WORKSPACE = 1 << 22 };

typedef struct {
  Type type;
  int format, rank, groups, mode, pad, step, dilation, algorithm;
  double alpha, beta;
} Case;

static void convolve(Case k) {
  int x_sizes[] = {2, 4, 6, 5, 4}, w_sizes[] = {6, 4 / k.groups, 3, 2, 2}, y_sizes[5];
  cudnnTensorDescriptor_t x = tensor(k.type, k.format, k.rank, x_sizes);
  cudnnFilterDescriptor_t w = NULL;
  cudnnConvolutionDescriptor_t c = NULL;
  OK(cudnnCreateFilterDescriptor(&w));
  OK(cudnnSetFilterNdDescriptor(w, k.type, k.format, k.rank, w_sizes));
  OK(cudnnCreateConvolutionDescriptor(&c));
  OK(cudnnSetConvolutionNdDescriptor(c, k.rank - 2, (int[]){k.pad, 0, k.pad}, (int[]){k.step, 1, k.step},
                                     (int[]){1, k.dilation, 1}, k.mode, scalar_type(k.type)));
  OK(cudnnSetConvolutionGroupCount(c, k.groups));
  OK(cudnnGetConvolutionNdForwardOutputDim(c, x, w, k.rank, y_sizes));
  cudnnTensorDescriptor_t y = tensor(k.type, k.format, k.rank, y_sizes);
  Array xs = seeded(k.type, SIZE), ws = seeded(k.type, SIZE), ys = seeded(k.type, SIZE), out = seeded(k.type, SIZE);
  void *alpha = number(k.type, k.alpha), *beta = number(k.type, k.beta), *room = (void *)zeroed(WORKSPACE);
  printf("forward"),
      show(cudnnConvolutionForward(h, alpha, x, xs.at, w, ws.at, c, 0, room, WORKSPACE, beta, y, out.at), out);
  out = seeded(k.type, SIZE);
  printf("data");
  show(cudnnConvolutionBackwardData(h, alpha, w, ws.at, y, ys.at, c, k.algorithm, room, WORKSPACE, beta, x, out.at),
       out);
  out = seeded(k.type, SIZE);
  printf("filter");
  show(cudnnConvolutionBackwardFilter(h, alpha, x, xs.at, y, ys.at, c, k.algorithm, room, WORKSPACE, beta, w, out.at),
       out);
  struct cudnnConvolutionFwdAlgoPerf_t results[8];
  int count = 0, deterministic = 0;
  OK(cudnnFindConvolutionBackwardFilterAlgorithm(h, x, y, c, w, COUNT(results), &count, (void *)results));
  for (int i = 0; i < count; i++) deterministic |= results[i].status == 0 && results[i].determinism;
  VALUE(deterministic);
}

#pragma GCC diagnostic ignored "-Woverride-init"
#define CASE(...)                                                                                                      \
  puts(#__VA_ARGS__), convolve((Case){type, NCHW, 4, 1, CUDNN_CROSS_CORRELATION, 0, 1, 1, 0, 1, 0, __VA_ARGS__})

static void gradients(void) {
  create_handle();
  for (Type type = F32; type <= F64; type++) {
    CASE(.pad = 1);
    CASE(.step = 2, .groups = 2, .algorithm = 1);
    CASE(.dilation = 2, .alpha = 2, .beta = -1);
    CASE(.mode = CUDNN_CONVOLUTION, .beta = 2);
    CASE(.rank = 5, .pad = 1, .step = 2);
  }
  Type type = F16;
  CASE(.format = NHWC, .pad = 1, .algorithm = 1);
}

typedef cudnnBackendDescriptor_t Descriptor;
#define SET(d, name, type, ...) SET_LIST(d, name, type, COUNT((__VA_ARGS__)), __VA_ARGS__)
#define SET_LIST(d, name, type, count, ...)                                                                            \
  OK(cudnnBackendSetAttribute(d, CUDNN_ATTR_##name, CUDNN_TYPE_##type, count, __VA_ARGS__))
#define LINK(d, name, other) SET(d, name, BACKEND_DESCRIPTOR, (Descriptor[]){other})
#define NEW(kind) new_descriptor(CUDNN_BACKEND_##kind##_DESCRIPTOR)

static Descriptor new_descriptor(int kind) {
  Descriptor made = NULL;
  OK(cudnnBackendCreateDescriptor(kind, &made));
  return made;
}

static Descriptor final(Descriptor d) { return OK(cudnnBackendFinalize(d)), d; }

/* Its channels come last. Capitals name virtual tensors. */
static Descriptor value(char id, Type type, int64_t n, int64_t c, int64_t height, int64_t width) {
  Descriptor d = NEW(TENSOR);
  SET(d, TENSOR_UNIQUE_ID, INT64, (int64_t[]){id});
  SET(d, TENSOR_DATA_TYPE, DATA_TYPE, (int[]){type});
  SET(d, TENSOR_DIMENSIONS, INT64, (int64_t[]){n, c, height, width});
  SET(d, TENSOR_STRIDES, INT64, (int64_t[]){c * height * width, 1, c * width, c});
  SET(d, TENSOR_BYTE_ALIGNMENT, INT64, (int64_t[]){16});
  SET(d, TENSOR_IS_VIRTUAL, BOOLEAN, (char[]){id < 'a'});
  return final(d);
}

static Descriptor convolution(void) {
  Descriptor d = NEW(CONVOLUTION);
  SET(d, CONVOLUTION_SPATIAL_DIMS, INT64, (int64_t[]){2});
  SET(d, CONVOLUTION_COMP_TYPE, DATA_TYPE, (int[]){CUDNN_DATA_FLOAT});
  SET(d, CONVOLUTION_CONV_MODE, CONVOLUTION_MODE, (int[]){CUDNN_CROSS_CORRELATION});
  SET(d, CONVOLUTION_PRE_PADDINGS, INT64, (int64_t[]){1, 0});
  SET(d, CONVOLUTION_POST_PADDINGS, INT64, (int64_t[]){1, 0});
  SET(d, CONVOLUTION_FILTER_STRIDES, INT64, (int64_t[]){2, 1});
  SET(d, CONVOLUTION_DILATIONS, INT64, (int64_t[]){1, 1});
  return final(d);
}

#define CONVOLVE(KIND, NAME, X, x, W, w, Y, y)                                                                         \
  __extension__({                                                                                                      \
    Descriptor d = NEW(OPERATION_CONVOLUTION_##KIND);                                                                  \
    LINK(d, OPERATION_CONVOLUTION_##NAME##_##X, x);                                                                    \
    LINK(d, OPERATION_CONVOLUTION_##NAME##_##W, w);                                                                    \
    LINK(d, OPERATION_CONVOLUTION_##NAME##_##Y, y);                                                                    \
    LINK(d, OPERATION_CONVOLUTION_##NAME##_CONV_DESC, convolution());                                                  \
    SET(d, OPERATION_CONVOLUTION_##NAME##_ALPHA, FLOAT, (float[]){1});                                                 \
    SET(d, OPERATION_CONVOLUTION_##NAME##_BETA, FLOAT, (float[]){0});                                                  \
    final(d);                                                                                                          \
  })

static Descriptor pointwise(int mode, Descriptor x, Descriptor b, float b_scale, Descriptor y) {
  Descriptor kind = NEW(POINTWISE), d = NEW(OPERATION_POINTWISE);
  SET(kind, POINTWISE_MODE, POINTWISE_MODE, (int[]){mode});
  SET(kind, POINTWISE_MATH_PREC, DATA_TYPE, (int[]){CUDNN_DATA_FLOAT});
  if (mode == CUDNN_POINTWISE_RELU_FWD && b_scale) {
    SET(kind, POINTWISE_RELU_LOWER_CLIP_SLOPE, DOUBLE, (double[]){b_scale});
    SET(kind, POINTWISE_RELU_UPPER_CLIP, DOUBLE, (double[]){20});
  }
  LINK(d, OPERATION_POINTWISE_PW_DESCRIPTOR, final(kind));
  LINK(d, OPERATION_POINTWISE_XDESC, x);
  LINK(d, OPERATION_POINTWISE_YDESC, y);
  if (b) LINK(d, OPERATION_POINTWISE_BDESC, b);
  if (b) SET(d, OPERATION_POINTWISE_ALPHA2, FLOAT, (float[]){b_scale});
  return final(d);
}

/* The first plan that can be made of what the heuristics offer. */
static Descriptor plan_for(int count, Descriptor *operations) {
  Descriptor graph = NEW(OPERATIONGRAPH), heuristics = NEW(ENGINEHEUR), offers[16];
  SET(graph, OPERATIONGRAPH_HANDLE, HANDLE, (cudnnHandle_t[]){h});
  SET_LIST(graph, OPERATIONGRAPH_OPS, BACKEND_DESCRIPTOR, count, operations);
  LINK(heuristics, ENGINEHEUR_OPERATION_GRAPH, final(graph));
  SET(heuristics, ENGINEHEUR_MODE, HEUR_MODE, (int[]){0});
  for (int i = 0; i < COUNT(offers); i++) offers[i] = NEW(ENGINECFG);
  int64_t found = 0;
  OK(cudnnBackendGetAttribute(final(heuristics), CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                              COUNT(offers), &found, offers));
  OK(cudnnBackendDestroyDescriptor(heuristics));
  for (int i = 0; i < found && i < COUNT(offers); i++) {
    Descriptor plan = NEW(EXECUTION_PLAN);
    SET(plan, EXECUTION_PLAN_HANDLE, HANDLE, (cudnnHandle_t[]){h});
    LINK(plan, EXECUTION_PLAN_ENGINE_CONFIG, offers[i]);
    if (cudnnBackendFinalize(plan) == 0) return plan;
  }
  return NULL;
}

/* `ids` names the tensors that the program gives, the result first. */
static void execute(const char *ids, int count, Descriptor *operations) {
  Descriptor plan = plan_for(count, operations), pack = NEW(VARIANT_PACK);
  int64_t size = 0, numbers[8], given = (int64_t)strlen(ids);
  Array result = seeded(F16, SIZE);
  void *addresses[8];
  for (int i = 0; i < given; i++) numbers[i] = ids[i], addresses[i] = i ? seeded(F16, SIZE).at : result.at;
  OK(cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, NULL, &size));
  SET_LIST(pack, VARIANT_PACK_UNIQUE_IDS, INT64, given, numbers);
  SET_LIST(pack, VARIANT_PACK_DATA_POINTERS, VOID_PTR, given, addresses);
  SET(pack, VARIANT_PACK_WORKSPACE, VOID_PTR, (void *[]){(void *)zeroed(size + 1)});
  printf("%s", ids), show(cudnnBackendExecute(h, plan, final(pack)), result);
}
#define EXECUTE(ids, ...) execute(ids, COUNT(((Descriptor[]){__VA_ARGS__})), (Descriptor[]){__VA_ARGS__})

static void graphs(void) {
  create_handle();
  Descriptor x = value('x', F16, 2, 8, 6, 4), w = value('w', F16, 8, 8, 3, 2), y = value('y', F16, 2, 8, 3, 3);
  EXECUTE("yxw", CONVOLVE(FORWARD, FORWARD, X, x, W, w, Y, y));
  EXECUTE("xwy", CONVOLVE(BACKWARD_DATA, BWD_DATA, DX, x, W, w, DY, y));
  EXECUTE("wxy", CONVOLVE(BACKWARD_FILTER, BWD_FILTER, X, x, DW, w, DY, y));
  EXECUTE("yxg", CONVOLVE(FORWARD, FORWARD, X, x, W, value('g', F16, 8, 4, 3, 2), Y, y));

  Descriptor z = value('z', F16, 2, 8, 3, 3), bias = value('b', F16, 1, 8, 1, 1);
  Descriptor product = value('P', F32, 2, 8, 3, 3), sum = value('S', F32, 2, 8, 3, 3),
             biased = value('B', F32, 2, 8, 3, 3);
  Descriptor first = CONVOLVE(FORWARD, FORWARD, X, x, W, w, Y, product);
  EXECUTE("yxwzb", pointwise(CUDNN_POINTWISE_RELU_FWD, biased, NULL, 0, y), first,
          pointwise(CUDNN_POINTWISE_ADD, product, z, 2, sum), pointwise(CUDNN_POINTWISE_ADD, sum, bias, 1, biased));
  EXECUTE("yxwb", first, pointwise(CUDNN_POINTWISE_ADD, product, bias, 1, biased),
          pointwise(CUDNN_POINTWISE_RELU_FWD, biased, NULL, 0.25f, y));
  const int modes[] = {CUDNN_POINTWISE_MUL, CUDNN_POINTWISE_SUB, CUDNN_POINTWISE_MIN, CUDNN_POINTWISE_MAX};
  for (int i = 0; i < COUNT(modes); i++) EXECUTE("yxwb", first, pointwise(modes[i], product, bias, 1, y));
}

MAIN(SECTION(gradients), SECTION(graphs))
