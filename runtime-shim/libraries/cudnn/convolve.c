/* What MIOpen cannot take as it is goes through scratch memory. It has no double precision, so that has a plain kernel
   of ours. */
#include "libraries/cudnn/launch.h"
#include "libraries/cudnn/plan.h"

cudnnStatus_t problem_check(const Problem *p) {
  const Tensor *x = &p->tensors[X], *y = &p->tensors[Y];
  const Convolution *c = &p->convolution;
  int sizes[MAX_RANK] = {0};
  TRY(output_sizes(c, x, &p->tensors[W], sizes));
  REQUIRE(y->rank == x->rank && memcmp(sizes, y->sizes, sizeof sizes) == 0 && sizes[CHANNELS] % c->groups == 0);
  REQUIRE(x->type == p->tensors[W].type);
  if (c->rank != 2 && c->rank != 3) return UNSUPPORTED("a convolution in %d dimensions", c->rank);
  TRY(check_floats(x->type));
  /* MIOpen always sums in single precision. */
  bool has_compute = x->type == CUDNN_DATA_DOUBLE ? c->compute == CUDNN_DATA_DOUBLE
                                                  : c->compute == CUDNN_DATA_FLOAT ||
                                                        (c->compute == CUDNN_DATA_HALF && x->type == CUDNN_DATA_HALF);
  if (y->type == x->type && has_compute) return CUDNN_STATUS_SUCCESS;
  return UNSUPPORTED("a convolution of the type %d into %d with compute type %d", x->type, y->type, c->compute);
}

static bool is_double(const Problem *problem) { return problem->tensors[X].type == CUDNN_DATA_DOUBLE; }
static bool flips(const Problem *problem) { return problem->convolution.mode == CUDNN_CONVOLUTION; }

static cudnnStatus_t solve_directly(cudnnHandle_t handle, const Problem *problem, Data data) {
  const Convolution *c = &problem->convolution;
  Direct p = {strided(&problem->tensors[X], data.tensors[X]),
              strided(&problem->tensors[W], data.tensors[W]),
              strided(&problem->tensors[Y], data.tensors[Y]),
              problem->result,
              .groups = c->groups,
              data.alpha,
              data.beta};
  for (int i = 0; i < 3; i++) {
    p.pads[i] = i < c->rank ? c->pads[i] : 0;
    p.steps[i] = i < c->rank ? c->strides[i] : 1;
    p.dilations[i] = i < c->rank ? c->dilations[i] : 1;
    if (!flips(problem)) continue;
    p.w.array.at = (double *)p.w.array.at + (p.w.sizes[SPACE + i] - 1) * p.w.strides[SPACE + i];
    p.w.strides[SPACE + i] *= -1;
  }
  LAUNCH(convolve, count_of(&problem->tensors[problem->result]), p);
  return CUDNN_STATUS_SUCCESS;
}

/* Offsets into the scratch memory, which begins with MIOpen's workspace. */
typedef struct {
  size_t packed[ROLE_COUNT], flipped, product, size;
} Layout;

static Layout lay_out(const Plan *p, const Problem *problem, bool is_blended) {
  Layout l = {0};
  reserve(&l.size, p->solution.workspace_size);
  for (Role role = 0; role < ROLE_COUNT; role++)
    l.packed[role] = reserve(&l.size, p->operands[role].is_packed ? 0 : p->operands[role].packed_size);
  l.flipped = reserve(&l.size, flips(problem) ? p->operands[W].packed_size : 0);
  l.product = reserve(&l.size, is_blended ? p->operands[p->result].packed_size : 0);
  return l;
}

/* Reverses the taps of every filter, with a copy for each tap. */
static cudnnStatus_t flip(const Problem *problem, const char *from, char *to, CUstream stream) {
  Tensor t = packed(problem->tensors[W], problem->format);
  size_t taps = 1, width = t.strides[t.rank - 1] * element_size(t.type);
  for (int i = SPACE; i < t.rank; i++) taps *= t.sizes[i];
  CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .srcPitch = taps * width,
                        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .dstPitch = taps * width,
                        .WidthInBytes = width,
                        .Height = span_in_bytes(&t) / (taps * width)};
  for (size_t tap = 0; tap < taps; tap++) {
    rows.srcDevice = (uintptr_t)from + tap * width;
    rows.dstDevice = (uintptr_t)to + (taps - 1 - tap) * width;
    REQUIRE_OR(STATUS(EXECUTION_FAILED), driver.cuMemcpy2DAsync_v2(&rows, stream) == CUDA_SUCCESS);
  }
  return CUDNN_STATUS_SUCCESS;
}

/* Of packed tensors. */
static cudnnStatus_t multiply(cudnnHandle_t handle, const Plan *p, const Problem *problem,
                              void *const given[ROLE_COUNT], void *workspace, void *flipped) {
  Direction d = direction_of(p->result);
  void *data[ROLE_COUNT] = {given[X], flips(problem) ? flipped : given[W], given[Y]};
  if (flips(problem) && p->result != W) TRY(flip(problem, given[W], flipped, handle->queue.stream));
  TRY(from_miopen(d.run(handle->miopen, p->operands[d.first].packed, data[d.first], p->operands[d.second].packed,
                        data[d.second], p->convolution, p->operands[p->result].packed, data[p->result],
                        p->solution.workspace_size ? workspace : NULL, p->solution.workspace_size,
                        p->solution.solution_id)));
  return flips(problem) && p->result == W ? flip(problem, flipped, given[W], handle->queue.stream)
                                          : CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t run(cudnnHandle_t handle, const Plan *p, const Problem *problem, Data data, uintptr_t scratch) {
  const float one = 1, zero = 0, alpha = (float)data.alpha, beta = (float)data.beta;
  Layout at = lay_out(p, problem, beta != 0);
  void *miopen = handle->miopen, *tensors[ROLE_COUNT];
  for (Role role = 0; role < ROLE_COUNT; role++) {
    const Operand *o = &p->operands[role];
    tensors[role] = o->is_packed ? (void *)data.tensors[role] : (void *)(scratch + at.packed[role]);
    if (!o->is_packed && (role != p->result || beta != 0))
      TRY(MIOPEN(TransformTensor, miopen, &one, o->given, data.tensors[role], &zero, o->packed, tensors[role]));
  }
  void *result = tensors[p->result], *product = beta != 0 ? (void *)(scratch + at.product) : result;
  tensors[p->result] = product;
  TRY(multiply(handle, p, problem, tensors, (void *)scratch, (void *)(scratch + at.flipped)));
  if (alpha != 1 || beta != 0) {
    TRY(MIOPEN(OpTensor, miopen, miopenTensorOpAdd, &alpha, p->flat_result, product, &zero, p->flat_result, product,
               &beta, p->flat_result, result));
  }
  const Operand *o = &p->operands[p->result];
  if (o->is_packed) return CUDNN_STATUS_SUCCESS;
  return MIOPEN(TransformTensor, miopen, &one, o->packed, result, &zero, o->given, (void *)data.tensors[p->result]);
}

/* Declares `plan`, and holds the handle's lock. */
#define ENTER_PLAN(effort)                                                                                             \
  HOLD(&handle->lock);                                                                                                 \
  __attribute__((cleanup(plan_close))) Plan plan;                                                                      \
  TRY(plan_open(&plan, handle, problem, effort))

cudnnStatus_t problem_cost(cudnnHandle_t handle, const Problem *problem, Effort effort, Cost *cost) {
  *cost = (Cost){0};
  if (is_double(problem)) return CUDNN_STATUS_SUCCESS;
  ENTER_PLAN(effort);
  *cost = (Cost){lay_out(&plan, problem, false).size, plan.solution.time};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t problem_solve(cudnnHandle_t handle, const Problem *problem, Data data) {
  if (is_double(problem)) return solve_directly(handle, problem, data);
  ENTER_PLAN(GUESS);
  size_t size = lay_out(&plan, problem, (float)data.beta != 0).size;
  SCRATCH(scratch, handle->queue);
  if (size > (data.workspace ? data.workspace_size : 0)) {
    data.workspace = scratch_take(&scratch, size);
    REQUIRE_OR(STATUS(ALLOC_FAILED), data.workspace);
  }
  return run(handle, &plan, problem, data, (uintptr_t)data.workspace);
}
