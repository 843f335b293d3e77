/* Batch normalisation. It needs no workspace or reserve of the program's. */
#include "libraries/cudnn/launch.h"

/* Channels that lie side by side are summed by one block, so that its reads are contiguous. */
#define WIDEST 32
/* Enough to fill any GPU, but a thread should have several elements to sum. */
#define WANTED_BLOCKS 1024
#define ELEMENTS_PER_THREAD 8

cudnnStatus_t do_cudnnDeriveBNTensorDescriptor(Tensor *derived, Tensor *x, cudnnBatchNormMode_t mode) {
  REQUIRE(derived && x && (x->rank == 4 || x->rank == 5) && IS_MEMBER(cudnnBatchNormMode_t, mode));
  Tensor made = {scalar_type(x->type), .rank = x->rank};
  for (int i = 0; i < x->rank; i++)
    made.sizes[i] = i == CHANNELS || (i != BATCH && mode == CUDNN_BATCHNORM_PER_ACTIVATION) ? x->sizes[i] : 1;
  *derived = packed(made, CUDNN_TENSOR_NCHW);
  return CUDNN_STATUS_SUCCESS;
}

/* The stride of the dimensions from `first` on, taken as one. */
static cudnnStatus_t join(const Tensor *t, int first, int64_t *stride) {
  int64_t next = 0;
  for (int i = t->rank - 1; i >= first; i--) {
    if (t->sizes[i] == 1) continue;
    if (!next) *stride = next = t->strides[i];
    if (t->strides[i] != next) return UNSUPPORTED("a batch normalisation of a tensor with gaps or mixed-up dimensions");
    next *= t->sizes[i];
  }
  return CUDNN_STATUS_SUCCESS;
}

/* Per activation, every element of an image is a channel. */
static cudnnStatus_t take_planes(Planes *planes, const Tensor *t, const void *data, const Tensor *x, int mode) {
  REQUIRE(t && data && have_one_shape(t, x) && t->type == x->type);
  *planes = (Planes){array_at(data, t->type), t->strides[BATCH], t->strides[CHANNELS], 0};
  if (mode == CUDNN_BATCHNORM_PER_ACTIVATION) return join(t, CHANNELS, &planes->channel_stride);
  return join(t, SPACE, &planes->point_stride);
}

#define START cudnnHandle_t handle, cudnnBatchNormMode_t mode
#define SCALARS const void *alpha, const void *beta
// NOLINTBEGIN(bugprone-macro-parentheses): parameters
#define INPUT(name) Tensor *name, const void *name##_data
#define OUTPUT(name) Tensor *name, void *name##_data
// NOLINTEND(bugprone-macro-parentheses)

static cudnnStatus_t begin(Normalisation *p, START, SCALARS, INPUT(x), OUTPUT(y), Tensor *parameters, const void *scale,
                           double epsilon) {
  Tensor wanted = {0};
  REQUIRE(handle && alpha && beta && parameters && scale && epsilon >= 0);
  TRY(do_cudnnDeriveBNTensorDescriptor(&wanted, x, mode));
  TRY(check_floats(x->type));
  REQUIRE(have_one_shape(parameters, &wanted) && parameters->type == wanted.type);
  *p = (Normalisation){.batch = x->sizes[BATCH],
                       .channels = count_of(&wanted),
                       .scale = array_at(scale, wanted.type),
                       .alpha = scalar_at(alpha, x->type),
                       .beta = scalar_at(beta, x->type),
                       .epsilon = epsilon};
  p->points = count_of(x) / p->batch / p->channels;
  TRY(take_planes(&p->x, x, x_data, x, mode));
  TRY(take_planes(&p->result, y, y_data, x, mode));
  p->has_channels_last = p->points == 1 || p->x.channel_stride < p->x.point_stride;
  p->width = 1;
  while (p->has_channels_last && p->width < WIDEST && p->width < p->channels) p->width *= 2;
  int64_t by_work = (int64_t)p->batch * p->points * p->width / BLOCK_THREADS / ELEMENTS_PER_THREAD;
  int64_t by_blocks = WANTED_BLOCKS * p->width / p->channels;
  p->parts = (int)at_least_one(by_work < by_blocks ? by_work : by_blocks);
  return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t find_coefficients(cudnnHandle_t handle, Normalisation p) {
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): `begin` sets the width
  int64_t blocks = ((int64_t)p.channels + p.width - 1) / p.width * p.parts;
  if (p.phase != INFER) LAUNCH(sum_channels, blocks * BLOCK_THREADS, p);
  LAUNCH(finish_channels, p.channels, p);
  return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t run(cudnnHandle_t handle, Normalisation p, Phase phase) {
  SCRATCH(scratch, handle->queue);
  p.coefficients = scratch_take(&scratch, p.channels * (sizeof(Coefficients) + 2 * sizeof(double) * p.parts));
  REQUIRE_OR(STATUS(ALLOC_FAILED), p.coefficients);
  p.sums = (double *)(p.coefficients + p.channels);
  p.phase = MEASURE;
  if (phase == DIFFERENTIATE && !p.saved_mean.at) TRY(find_coefficients(handle, p));
  p.phase = phase;
  TRY(find_coefficients(handle, p));
  LAUNCH(apply_to_channels, (int64_t)p.batch * p.channels * p.points, p);
  return CUDNN_STATUS_SUCCESS;
}

#define TAKE(name) p.name = array_at(name, p.scale.type)

cudnnStatus_t do_cudnnBatchNormalizationForwardInference(START, SCALARS, INPUT(x), OUTPUT(y), Tensor *parameters,
                                                         const void *scale, const void *bias, const void *running_mean,
                                                         const void *running_variance, double epsilon) {
  Normalisation p = {0};
  TRY(begin(&p, handle, mode, alpha, beta, x, x_data, y, y_data, parameters, scale, epsilon));
  REQUIRE(bias && running_mean && running_variance);
  TAKE(bias), TAKE(running_mean), TAKE(running_variance);
  return run(handle, p, INFER);
}

#define STATISTICS                                                                                                     \
  Tensor *parameters, const void *scale, const void *bias, double momentum, void *running_mean,                        \
      void *running_variance, double epsilon, void *saved_mean, void *saved_inverse

cudnnStatus_t do_cudnnBatchNormalizationForwardTraining(START, SCALARS, INPUT(x), OUTPUT(y), STATISTICS) {
  Normalisation p = {0};
  TRY(begin(&p, handle, mode, alpha, beta, x, x_data, y, y_data, parameters, scale, epsilon));
  REQUIRE(bias && !running_mean == !running_variance && !saved_mean == !saved_inverse);
  TAKE(bias), TAKE(running_mean), TAKE(running_variance), TAKE(saved_mean), TAKE(saved_inverse);
  p.momentum = momentum;
  return run(handle, p, MEASURE);
}

#define ALL_SCALARS SCALARS, const void *parameter_alpha, const void *parameter_beta
#define GRADIENTS                                                                                                      \
  void *scale_gradient, void *bias_gradient, double epsilon, const void *saved_mean, const void *saved_inverse

cudnnStatus_t do_cudnnBatchNormalizationBackward(START, ALL_SCALARS, INPUT(x), INPUT(dy), OUTPUT(dx),
                                                 Tensor *parameters, const void *scale, GRADIENTS) {
  Normalisation p = {0};
  TRY(begin(&p, handle, mode, alpha, beta, x, x_data, dx, dx_data, parameters, scale, epsilon));
  TRY(take_planes(&p.dy, dy, dy_data, x, mode));
  REQUIRE(parameter_alpha && parameter_beta && scale_gradient && bias_gradient && !saved_mean == !saved_inverse);
  TAKE(scale_gradient), TAKE(bias_gradient), TAKE(saved_mean), TAKE(saved_inverse);
  p.parameter_alpha = scalar_at(parameter_alpha, x->type);
  p.parameter_beta = scalar_at(parameter_beta, x->type);
  return run(handle, p, DIFFERENTIATE);
}

/* The Ex forms have further parameters, for an activation and a sum that may be fused. */
#define START_EX START, cudnnBatchNormOps_t operations
#define ACTIVATION UNUSED cudnnActivationDescriptor_t activation
#define SPACES UNUSED void *workspace, UNUSED size_t workspace_size, UNUSED void *kept, UNUSED size_t kept_size

static cudnnStatus_t check_unfused(START_EX) {
  REQUIRE(handle && IS_MEMBER(cudnnBatchNormMode_t, mode) && IS_MEMBER(cudnnBatchNormOps_t, operations));
  return operations == CUDNN_BATCHNORM_OPS_BN ? CUDNN_STATUS_SUCCESS
                                              : UNSUPPORTED("a batch normalisation with a fused activation");
}

static cudnnStatus_t need_nothing(START_EX, size_t *size) {
  TRY(check_unfused(handle, mode, operations));
  REQUIRE(size);
  *size = 0;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(START_EX, UNUSED Tensor *x, UNUSED Tensor *z,
                                                                          UNUSED Tensor *y, UNUSED Tensor *parameters,
                                                                          ACTIVATION, size_t *size) {
  return need_nothing(handle, mode, operations, size);
}

cudnnStatus_t do_cudnnGetBatchNormalizationBackwardExWorkspaceSize(START_EX, UNUSED Tensor *x, UNUSED Tensor *y,
                                                                   UNUSED Tensor *dy, UNUSED Tensor *dz,
                                                                   UNUSED Tensor *dx, UNUSED Tensor *parameters,
                                                                   ACTIVATION, size_t *size) {
  return need_nothing(handle, mode, operations, size);
}

cudnnStatus_t do_cudnnGetBatchNormalizationTrainingExReserveSpaceSize(START_EX, ACTIVATION, UNUSED Tensor *x,
                                                                      size_t *size) {
  return need_nothing(handle, mode, operations, size);
}

cudnnStatus_t do_cudnnBatchNormalizationForwardTrainingEx(START_EX, SCALARS, INPUT(x), UNUSED Tensor *z,
                                                          UNUSED const void *z_data, OUTPUT(y), STATISTICS, ACTIVATION,
                                                          SPACES) {
  TRY(check_unfused(handle, mode, operations));
  return do_cudnnBatchNormalizationForwardTraining(handle, mode, alpha, beta, x, x_data, y, y_data, parameters, scale,
                                                   bias, momentum, running_mean, running_variance, epsilon, saved_mean,
                                                   saved_inverse);
}

cudnnStatus_t do_cudnnBatchNormalizationBackwardEx(START_EX, ALL_SCALARS, INPUT(x), UNUSED Tensor *y,
                                                   UNUSED const void *y_data, INPUT(dy), UNUSED Tensor *dz,
                                                   UNUSED void *dz_data, OUTPUT(dx), Tensor *parameters,
                                                   const void *scale, UNUSED const void *bias, GRADIENTS, ACTIVATION,
                                                   SPACES) {
  TRY(check_unfused(handle, mode, operations));
  return do_cudnnBatchNormalizationBackward(handle, mode, alpha, beta, parameter_alpha, parameter_beta, x, x_data, dy,
                                            dy_data, dx, dx_data, parameters, scale, scale_gradient, bias_gradient,
                                            epsilon, saved_mean, saved_inverse);
}
