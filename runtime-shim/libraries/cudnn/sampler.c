/* The sampler of a spatial transformer, which is PyTorch's grid_sample. */
#include "libraries/cudnn/launch.h"

typedef struct cudnnSpatialTransformerStruct {
  Tensor output;
} SpatialTransformer;

CREATE_AND_DESTROY(SpatialTransformer, {0})

cudnnStatus_t do_cudnnSetSpatialTransformerNdDescriptor(SpatialTransformer *t, cudnnSamplerType_t sampler,
                                                        cudnnDataType_t type, int rank, const int *sizes) {
  REQUIRE(t && sampler == CUDNN_SAMPLER_BILINEAR);
  return do_cudnnSetTensorNdDescriptorEx(&t->output, CUDNN_TENSOR_NCHW, type, rank, sizes);
}

static cudnnStatus_t check(const SpatialTransformer *t, const Tensor *x, const Tensor *y) {
  REQUIRE(t && x && y && have_one_shape(&t->output, y) && x->rank == y->rank && x->type == y->type);
  REQUIRE(x->sizes[BATCH] == y->sizes[BATCH] && x->sizes[CHANNELS] == y->sizes[CHANNELS]);
  REQUIRE_OR(NOT_SUPPORTED, x->rank == 4);
  return check_floats(x->type);
}

static cudnnStatus_t run(cudnnHandle_t handle, Sampling p) {
  LAUNCH(sample, (int64_t)p.y.sizes[BATCH] * p.y.sizes[SPACE] * p.y.sizes[SPACE + 1], p);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnSpatialTfSamplerForward(cudnnHandle_t handle, SpatialTransformer *t, const void *alpha, Tensor *x,
                                              const void *x_data, const void *grid, const void *beta, Tensor *y,
                                              void *y_data) {
  REQUIRE(handle && alpha && beta && x_data && grid && y_data);
  TRY(check(t, x, y));
  return run(handle, (Sampling){strided(x, x_data), strided(y, y_data), array_at(grid, x->type),
                                .alpha = scalar_at(alpha, x->type), scalar_at(beta, x->type)});
}

cudnnStatus_t do_cudnnSpatialTfSamplerBackward(cudnnHandle_t handle, SpatialTransformer *t, const void *alpha,
                                               Tensor *x, const void *x_data, const void *beta, Tensor *dx,
                                               void *dx_data, const void *grid_alpha, Tensor *dy, const void *dy_data,
                                               const void *grid, const void *grid_beta, void *d_grid) {
  REQUIRE(handle && alpha && beta && grid_alpha && grid_beta && x_data && dx_data && dy_data && grid && d_grid);
  TRY(check(t, x, dy));
  REQUIRE(dx && have_one_shape(dx, x) && dx->type == x->type);
  Tensor sums = packed(*x, CUDNN_TENSOR_NCHW);
  sums.type = CUDNN_DATA_DOUBLE;
  SCRATCH(scratch, handle->queue);
  double *d_x = scratch_take(&scratch, span_in_bytes(&sums));
  REQUIRE_OR(STATUS(ALLOC_FAILED), d_x);
  TRY(fill(handle, array_at(d_x, sums.type), count_of(x), 0));
  TRY(run(handle,
          (Sampling){strided(x, x_data), strided(dy, dy_data), array_at(grid, x->type), array_at(d_grid, x->type), d_x,
                     scalar_at(grid_alpha, x->type), scalar_at(grid_beta, x->type)}));
  return run_pointwise(handle, (Pointwise){ADD, strided(&sums, d_x), strided(dx, dx_data), strided(dx, dx_data),
                                           scalar_at(alpha, x->type), .b_scale = scalar_at(beta, x->type)});
}
