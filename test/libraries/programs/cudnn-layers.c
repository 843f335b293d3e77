/* Batch normalisation, recurrent networks, sampling and CTC. */
#include "tensors.h"

enum { SIZE = 1024, LARGE = 4096 };

static void normalise(Type type, int format, int mode, int batch, int channels, int width) {
  printf("type %d, format %d, mode %d, %d by %d by %d\n", type, format, mode, batch, channels, width);
  cudnnTensorDescriptor_t t = tensor(type, format, SIZES(batch, channels, 2, width)),
                          p = tensor(type, NCHW, SIZES(1, 1, 1, 1));
  OK(cudnnDeriveBNTensorDescriptor(p, t, mode));
  Array x = seeded(type, LARGE), dy = seeded(type, LARGE), y = small(type, LARGE), dx = small(type, LARGE);
  Array scale = small(type, 99), bias = small(type, 99), mean = small(type, 99), variance = filled(type, 99, 2);
  Array saved_mean = filled(type, 99, 0), saved_inverse = filled(type, 99, 0), d_scale = small(type, 99),
        d_bias = small(type, 99);
  void *one = number(type, 1), *zero = number(type, 0), *half = number(type, 0.5);
  OK(cudnnBatchNormalizationForwardTraining(h, mode, half, one, t, x.at, t, y.at, p, scale.at, bias.at, 0.25, mean.at,
                                            variance.at, 0.125, saved_mean.at, saved_inverse.at));
  ROUNDED(y), ROUNDED(mean), ROUNDED(variance), ROUNDED(saved_mean), ROUNDED(saved_inverse);
  OK(cudnnBatchNormalizationForwardInference(h, mode, one, zero, t, x.at, t, y.at, p, scale.at, bias.at, mean.at,
                                             variance.at, 0.125));
  ROUNDED(y);
  for (int is_saved = 0; is_saved <= 1; is_saved++) {
    OK(cudnnBatchNormalizationBackward(h, mode, half, is_saved ? one : zero, half, is_saved ? zero : one, t, x.at, t,
                                       dy.at, t, dx.at, p, scale.at, d_scale.at, d_bias.at, 0.125,
                                       is_saved ? saved_mean.at : NULL, is_saved ? saved_inverse.at : NULL));
    ROUNDED(dx), ROUNDED(d_scale), ROUNDED(d_bias);
  }
}

static void normalisation(void) {
  create_handle();
  normalise(F32, NCHW, CUDNN_BATCHNORM_SPATIAL, 3, 5, 4);
  normalise(F64, NCHW, CUDNN_BATCHNORM_SPATIAL, 4, 1, 512);
  normalise(F32, NHWC, CUDNN_BATCHNORM_SPATIAL, 8, 40, 6);
  normalise(F64, NCHW, CUDNN_BATCHNORM_PER_ACTIVATION, 6, 3, 2);
}

typedef struct {
  Type type;
  int cell, bias, directions, layers, width, layout, has_states;
  float dropout;
} Network;

enum { STEPS = 4, BATCH = 3, INPUT = 2, HIDDEN = 3 };

static cudnnRNNDataDescriptor_t sequences(Network n, int width) {
  cudnnRNNDataDescriptor_t d = NULL;
  bool is_packed = n.layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
  OK(cudnnCreateRNNDataDescriptor(&d));
  OK(cudnnSetRNNDataDescriptor(d, n.type, n.layout, STEPS, BATCH, width,
                               is_packed ? (int[]){4, 3, 1} : (int[]){2, 4, 3}, is_packed ? NULL : number(n.type, 0)));
  return d;
}

static cudnnRNNDescriptor_t network(Network n) {
  cudnnRNNDescriptor_t r = NULL;
  cudnnDropoutDescriptor_t dropout = NULL;
  size_t size = 0;
  OK(cudnnCreateDropoutDescriptor(&dropout));
  OK(cudnnDropoutGetStatesSize(h, &size));
  OK(cudnnSetDropoutDescriptor(dropout, h, n.dropout, (void *)zeroed(size), size, 7));
  OK(cudnnCreateRNNDescriptor(&r));
  OK(cudnnSetRNNDescriptor_v8(r, CUDNN_RNN_ALGO_STANDARD, n.cell, n.bias, n.directions - 1, CUDNN_LINEAR_INPUT, n.type,
                              n.type, CUDNN_FMA_MATH, INPUT, HIDDEN, n.width, n.layers, dropout, 1));
  return r;
}

static void show_places(Network n, cudnnRNNDescriptor_t r, size_t size, char *weights) {
  cudnnTensorDescriptor_t t = tensor(F32, NCHW, SIZES(1, 1, 1));
  int count = n.cell == CUDNN_LSTM ? 9 : n.cell == CUDNN_GRU ? 6 : 2;
  printf("%zu bytes:", size);
  for (int i = 0; i < count * n.layers * n.directions; i++) {
    char *matrix = NULL, *bias = NULL;
    OK(cudnnGetRNNWeightParams(h, r, i / count, size, weights, i % count, t, (void **)&matrix, t, (void **)&bias));
    printf(" %td,%td", matrix ? matrix - weights : -1, bias ? bias - weights : -1);
  }
  puts("");
}

static void recur(Network n) {
  cudnnRNNDescriptor_t r = network(n);
  cudnnRNNDataDescriptor_t in = sequences(n, INPUT), out = sequences(n, n.directions * n.width);
  cudnnTensorDescriptor_t hs = tensor(n.type, NCHW, SIZES(n.layers * n.directions, BATCH, n.width));
  cudnnTensorDescriptor_t cs = tensor(n.type, NCHW, SIZES(n.layers * n.directions, BATCH, HIDDEN));
  Array w = small(n.type, SIZE), x = small(n.type, 99), dy = small(n.type, 99), given = small(n.type, 200);
  Array y = filled(n.type, 99, 0), hy = filled(n.type, 99, 0), cy = filled(n.type, 99, 0), dw = small(n.type, SIZE);
  Array dx = filled(n.type, 99, 0), dhx = filled(n.type, 99, 0), dcx = filled(n.type, 99, 0);
  void *hx = n.has_states ? given.at : NULL, *cx = n.has_states ? element(given, 40) : NULL;
  void *dhy = n.has_states ? element(given, 80) : NULL, *dcy = n.has_states ? element(given, 120) : NULL;
  size_t size = 0, work_size = 0, kept_size = 0;
  OK(cudnnGetRNNWeightSpaceSize(h, r, &size));
  show_places(n, r, size, w.at);
  void *work = NULL, *kept = NULL;
  for (int mode = CUDNN_FWD_MODE_INFERENCE; mode <= CUDNN_FWD_MODE_TRAINING; mode++) {
    OK(cudnnGetRNNTempSpaceSizes(h, r, mode, in, &work_size, &kept_size));
    work = (void *)zeroed(work_size), kept = kept_size ? (void *)zeroed(kept_size) : NULL;
    OK(cudnnRNNForward(h, r, mode, NULL, in, x.at, out, y.at, hs, hx, hy.at, cs, cx, cy.at, size, w.at, work_size, work,
                       kept_size, kept));
    ROUNDED(y), ROUNDED(hy), ROUNDED(cy);
  }
  OK(cudnnRNNBackwardData_v8(h, r, NULL, out, y.at, dy.at, in, dx.at, hs, hx, dhy, dhx.at, cs, cx, dcy, dcx.at, size,
                             w.at, work_size, work, kept_size, kept));
  OK(cudnnRNNBackwardWeights_v8(h, r, CUDNN_WGRAD_MODE_ADD, NULL, in, x.at, hs, hx, out, y.at, size, dw.at, work_size,
                                work, kept_size, kept));
  ROUNDED(dx), ROUNDED(dhx), ROUNDED(dcx), ROUNDED(dw);
}

#pragma GCC diagnostic ignored "-Woverride-init"
#define RECUR(...)                                                                                                     \
  puts(#__VA_ARGS__), recur((Network){F32, CUDNN_LSTM, CUDNN_RNN_DOUBLE_BIAS, 1, 1, HIDDEN, 0, 1, 0, __VA_ARGS__})

static void recurrence(void) {
  create_handle();
  RECUR(.cell = CUDNN_RNN_RELU, .has_states = 0);
  RECUR(.cell = CUDNN_RNN_TANH, .bias = CUDNN_RNN_SINGLE_REC_BIAS, .layers = 3);
  RECUR(.cell = CUDNN_GRU, .directions = 2, .layers = 2, .layout = CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED);
  RECUR(.cell = CUDNN_GRU, .bias = CUDNN_RNN_SINGLE_INP_BIAS, .layout = CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED);
  RECUR(.type = F64, .directions = 2, .layers = 2);
  RECUR(.width = 2, .directions = 2, .layers = 2, .layout = CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED);
  RECUR(.bias = CUDNN_RNN_NO_BIAS, .layers = 2);
}

static void sampling(void) {
  create_handle();
  for (Type type = F32; type <= F64; type++) {
    cudnnSpatialTransformerDescriptor_t t = NULL;
    OK(cudnnCreateSpatialTransformerDescriptor(&t));
    OK(cudnnSetSpatialTransformerNdDescriptor(t, CUDNN_SAMPLER_BILINEAR, type, SIZES(2, 3, 4, 2)));
    cudnnTensorDescriptor_t in = tensor(type, NCHW, SIZES(2, 3, 3, 5)), out = tensor(type, NCHW, SIZES(2, 3, 4, 2));
    double points[32];
    for (int i = 0; i < COUNT(points); i++) points[i] = next_value() * 0.375 + 0.0625;
    Array grid = array_of(type, COUNT(points), points), x = seeded(type, 90), y = seeded(type, 48),
          dx = seeded(type, 90);
    Array d_grid = seeded(type, 32);
    void *one = number(type, 1), *zero = number(type, 0), *two = number(type, 2);
    OK(cudnnSpatialTfSamplerForward(h, t, two, in, x.at, grid.at, one, out, y.at));
    OK(cudnnSpatialTfSamplerBackward(h, t, one, in, x.at, zero, in, dx.at, one, out, y.at, grid.at, zero, d_grid.at));
    ROUNDED(y), ROUNDED(dx), ROUNDED(d_grid);
  }
}

/* The third sequence is too short for its labels, since equal ones need a blank between them. */
static void alignment(void) {
  create_handle();
  cudnnCTCLossDescriptor_t loss = NULL;
  cudnnTensorDescriptor_t t = tensor(F32, NCHW, SIZES(6, 4, 5));
  const int labels[] = {1, 2, 2, 4, 3, 3, 3, 3, 1, 4}, label_lengths[] = {3, 1, 4, 2}, input_lengths[] = {6, 6, 6, 4};
  OK(cudnnCreateCTCLossDescriptor(&loss));
  for (int mode = 0; mode <= 1; mode++) {
    Array x = seeded(F32, 120), costs = filled(F32, 4, 9), gradients = filled(F32, 120, 0.5);
    size_t size = 0;
    OK(cudnnSetCTCLossDescriptor_v8(loss, CUDNN_DATA_FLOAT, CUDNN_LOSS_NORMALIZATION_SOFTMAX, mode, 4));
    OK(cudnnGetCTCLossWorkspaceSize(h, t, t, labels, label_lengths, input_lengths, 0, loss, &size));
    OK(cudnnCTCLoss(h, t, x.at, labels, label_lengths, input_lengths, costs.at, t, gradients.at, 0, loss,
                    (void *)zeroed(size + 1), size));
    printf("costs"), show_rounded(0, costs, 4), ROUNDED(gradients);
  }
}

MAIN(SECTION(normalisation), SECTION(recurrence), SECTION(sampling), SECTION(alignment))
