/* Convolution forward. What MIOpen cannot take as it is goes through scratch memory. Every one of cuDNN's algorithms
   means MIOpen's best, since they differ only in speed and rounding. */
#include "libraries/cudnn/plan.h"

#define ALIGNMENT 256
#define REPORTED_ALGORITHM CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM

/* Offsets into the scratch memory, which begins with MIOpen's workspace. */
typedef struct {
  size_t x, w, y, product, size;
} Scratch;

static size_t reserve(Scratch *scratch, size_t size) {
  size_t offset = scratch->size;
  scratch->size += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  return offset;
}

static Scratch lay_out(const Plan *p, const Convolution *c, bool is_blended) {
  Scratch s = {0};
  reserve(&s, p->solution.workspace_size);
  s.x = reserve(&s, p->x.is_packed ? 0 : p->x.packed_size);
  s.w = reserve(&s, c->mode == CUDNN_CONVOLUTION ? p->w.packed_size : 0);
  s.y = reserve(&s, p->y.is_packed ? 0 : p->y.packed_size);
  s.product = reserve(&s, is_blended ? p->y.packed_size : 0);
  return s;
}

/* Reverses the taps of every filter, with a copy for each tap. */
static cudnnStatus_t flip(const Filter *w, const char *from, char *to, CUstream stream) {
  const Tensor *t = &w->tensor;
  size_t taps = 1, width = t->strides[t->rank - 1] * element_size(t->type);
  for (int i = SPACE; i < t->rank; i++) taps *= t->sizes[i];
  CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .srcPitch = taps * width,
                        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .dstPitch = taps * width,
                        .WidthInBytes = width,
                        .Height = span_in_bytes(t) / (taps * width)};
  for (size_t tap = 0; tap < taps; tap++) {
    copy.srcDevice = (uintptr_t)from + tap * width;
    copy.dstDevice = (uintptr_t)to + (taps - 1 - tap) * width;
    REQUIRE_OR(STATUS(EXECUTION_FAILED), driver.cuMemcpy2DAsync_v2(&copy, stream) == CUDA_SUCCESS);
  }
  return CUDNN_STATUS_SUCCESS;
}

typedef struct {
  const void *x, *w;
  void *y;
  float alpha, beta;
} Data;

static cudnnStatus_t run(cudnnHandle_t handle, const Plan *p, const Filter *filter, const Convolution *c, Data data,
                         uintptr_t scratch) {
  const float one = 1, zero = 0;
  void *miopen = handle->miopen;
  Scratch at = lay_out(p, c, data.beta != 0);
  const void *x = p->x.is_packed ? data.x : (void *)(scratch + at.x),
             *w = c->mode == CUDNN_CONVOLUTION ? (void *)(scratch + at.w) : data.w;
  void *y = p->y.is_packed ? data.y : (void *)(scratch + at.y),
       *product = data.beta != 0 ? (void *)(scratch + at.product) : y;

  if (x != data.x) TRY(MIOPEN(TransformTensor, miopen, &one, p->x.given, data.x, &zero, p->x.packed, (void *)x));
  if (w != data.w) TRY(flip(filter, data.w, (void *)w, handle->queue.stream));
  if (y != data.y && y != product)
    TRY(MIOPEN(TransformTensor, miopen, &one, p->y.given, data.y, &zero, p->y.packed, y));
  TRY(MIOPEN(ConvolutionForwardImmediate, miopen, p->w.packed, w, p->x.packed, x, p->convolution, p->y.packed, product,
             p->solution.workspace_size ? (void *)scratch : NULL, p->solution.workspace_size, p->solution.solution_id));
  if (data.alpha != 1 || data.beta != 0) {
    TRY(MIOPEN(OpTensor, miopen, miopenTensorOpAdd, &data.alpha, p->flat_y, product, &zero, p->flat_y, product,
               &data.beta, p->flat_y, y));
  }
  if (y != data.y) TRY(MIOPEN(TransformTensor, miopen, &one, p->y.packed, y, &zero, p->y.given, data.y));
  return CUDNN_STATUS_SUCCESS;
}

static bool is_algorithm(cudnnConvolutionFwdAlgo_t algorithm) {
  return algorithm >= 0 && algorithm < CUDNN_CONVOLUTION_FWD_ALGO_COUNT;
}

/* Programs know that some algorithms need no workspace, so one that is too small is no mistake. */
cudnnStatus_t do_cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha, Tensor *x, const void *x_data,
                                         Filter *w, const void *w_data, Convolution *c,
                                         cudnnConvolutionFwdAlgo_t algorithm, void *workspace, size_t workspace_size,
                                         const void *beta, Tensor *y, void *y_data) {
  REQUIRE(alpha && beta && x_data && w_data && y_data);
  ENTER_PLAN(GUESS);
  REQUIRE_OR(NOT_SUPPORTED, is_algorithm(algorithm));
  Data data = {x_data, w_data, y_data, *(const float *)alpha, *(const float *)beta};
  size_t size = lay_out(&plan, c, data.beta != 0).size;
  if (size <= (workspace ? workspace_size : 0)) return run(handle, &plan, w, c, data, (uintptr_t)workspace);
  CUdeviceptr scratch = 0;
  REQUIRE_OR(STATUS(ALLOC_FAILED), driver.cuMemAllocAsync(&scratch, size, handle->queue.stream) == CUDA_SUCCESS);
  cudnnStatus_t status = run(handle, &plan, w, c, data, scratch);
  driver.cuMemFreeAsync(scratch, handle->queue.stream);
  return status;
}

cudnnStatus_t do_cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t handle, Tensor *x, Filter *w, Convolution *c,
                                                         Tensor *y, cudnnConvolutionFwdAlgo_t algorithm, size_t *size) {
  REQUIRE(size);
  ENTER_PLAN(GUESS);
  REQUIRE_OR(NOT_SUPPORTED, is_algorithm(algorithm));
  *size = lay_out(&plan, c, false).size;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetConvolutionForwardAlgorithmMaxCount(cudnnHandle_t handle, int *count) {
  REQUIRE(handle && count);
  *count = CUDNN_CONVOLUTION_FWD_ALGO_COUNT;
  return CUDNN_STATUS_SUCCESS;
}

/* The time is MIOpen's record or estimate. */
static cudnnStatus_t report_best(Effort effort, cudnnHandle_t handle, Tensor *x, Filter *w, Convolution *c, Tensor *y,
                                 int wanted, int *count, cudnnConvolutionFwdAlgoPerf_t *results) {
  REQUIRE(wanted >= 0 && count && results);
  ENTER_PLAN(effort);
  *count = wanted > 0;
  if (*count == 0) return CUDNN_STATUS_SUCCESS;
  results[0] = (cudnnConvolutionFwdAlgoPerf_t){REPORTED_ALGORITHM,  CUDNN_STATUS_SUCCESS,
                                               plan.solution.time,  lay_out(&plan, c, false).size,
                                               CUDNN_DETERMINISTIC, .mathType = c->math};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetConvolutionForwardAlgorithm_v7(cudnnHandle_t handle, Tensor *x, Filter *w, Convolution *c,
                                                        Tensor *y, int wanted, int *count,
                                                        cudnnConvolutionFwdAlgoPerf_t *results) {
  return report_best(GUESS, handle, x, w, c, y, wanted, count, results);
}

cudnnStatus_t do_cudnnFindConvolutionForwardAlgorithm(cudnnHandle_t handle, Tensor *x, Filter *w, Convolution *c,
                                                      Tensor *y, int wanted, int *count,
                                                      cudnnConvolutionFwdAlgoPerf_t *results) {
  return report_best(SEARCH, handle, x, w, c, y, wanted, count, results);
}

cudnnStatus_t do_cudnnFindConvolutionForwardAlgorithmEx(cudnnHandle_t handle, Tensor *x, const void *x_data, Filter *w,
                                                        const void *w_data, Convolution *c, Tensor *y, void *y_data,
                                                        int wanted, int *count, cudnnConvolutionFwdAlgoPerf_t *results,
                                                        void *workspace, size_t workspace_size) {
  REQUIRE(x_data && w_data && y_data);
  TRY(report_best(SEARCH, handle, x, w, c, y, wanted, count, results));
  if (*count > 0 && results[0].memory > (workspace ? workspace_size : 0)) results[0].memory = 0;
  return CUDNN_STATUS_SUCCESS;
}
