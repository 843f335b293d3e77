/* The older interface to convolutions. Its algorithms differ only in speed and rounding, so each means MIOpen's best;
   but most of those for gradients promise the same bits on every run, and ask that of MIOpen. */
#include "libraries/cudnn/convolve.h"

typedef struct {
  int count;
  /* Those that a search reports, in order. */
  int reported[2], reported_count;
  /* A bit for each. */
  unsigned deterministic;
} Algorithms;

static const Algorithms algorithms[ROLE_COUNT] = {
    [Y] = {CUDNN_CONVOLUTION_FWD_ALGO_COUNT, {CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM}, 1, 0},
    [X] = {CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT,
           {CUDNN_CONVOLUTION_BWD_DATA_ALGO_0, CUDNN_CONVOLUTION_BWD_DATA_ALGO_1},
           2,
           ~(1U << CUDNN_CONVOLUTION_BWD_DATA_ALGO_0)},
    [W] = {CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT,
           {CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1},
           2,
           ~(1U << CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0 | 1U << CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3)},
};

typedef struct {
  cudnnHandle_t handle;
  const Tensor *x;
  const Filter *w;
  const Convolution *c;
  const Tensor *y;
  Role result;
} Call;

static cudnnStatus_t read_call(Call call, int algorithm, Problem *problem) {
  REQUIRE(call.handle && call.x && call.w && call.c && call.y);
  *problem = (Problem){{*call.x, call.w->tensor, *call.y}, *call.c, call.result, call.w->format, false};
  TRY(problem_check(problem));
  REQUIRE_OR(NOT_SUPPORTED, algorithm >= 0 && algorithm < algorithms[call.result].count);
  problem->is_deterministic = algorithms[call.result].deterministic >> algorithm & 1;
  return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t solve(Call call, int algorithm, const void *alpha, const void *beta, Data data) {
  REQUIRE(alpha && beta && data.tensors[X] && data.tensors[W] && data.tensors[Y]);
  Problem problem;
  TRY(read_call(call, algorithm, &problem));
  data.alpha = scalar_at(alpha, call.x->type);
  data.beta = scalar_at(beta, call.x->type);
  return problem_solve(call.handle, &problem, data);
}

static cudnnStatus_t cost_of(Call call, int algorithm, Effort effort, Cost *cost) {
  Problem problem;
  TRY(read_call(call, algorithm, &problem));
  return problem_cost(call.handle, &problem, effort, cost);
}

/* An algorithm that needs more than `room` is said to need nothing, since it then takes memory of its own. */
static cudnnStatus_t report(Call call, Effort effort, size_t room, int wanted, int *count,
                            struct cudnnConvolutionFwdAlgoPerf_t *results) {
  REQUIRE(wanted >= 0 && count && results);
  const Algorithms *all = &algorithms[call.result];
  *count = 0;
  for (int i = 0; i < all->reported_count; i++) {
    Cost cost = {0};
    int algorithm = all->reported[i];
    bool is_deterministic = call.result == Y || all->deterministic >> algorithm & 1;
    int status = cost_of(call, algorithm, i == 0 ? effort : GUESS, &cost);
    if (i == 0) TRY(status);
    if (i >= wanted || status != CUDNN_STATUS_SUCCESS) break;
    results[(*count)++] =
        (struct cudnnConvolutionFwdAlgoPerf_t){algorithm,
                                               status,
                                               cost.time,
                                               cost.workspace_size <= room ? cost.workspace_size : 0,
                                               is_deterministic ? CUDNN_DETERMINISTIC : CUDNN_NON_DETERMINISTIC,
                                               .mathType = call.c->math};
  }
  return CUDNN_STATUS_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): types and names
#define CALL(result) ((Call){handle, x, w, c, y, result})
#define DATA(Type, name) Type *name, const void *name##_data
#define RESULTS(Short) int wanted, int *count, cudnnConvolution##Short##AlgoPerf_t *results

/* The three results differ in the order of their parameters. Their structs of performance have one layout. */
#define INTERFACE(Name, Short, RESULT, A, a, B, b, Out, out)                                                           \
  cudnnStatus_t do_cudnnConvolution##Name(cudnnHandle_t handle, const void *alpha, DATA(A, a), DATA(B, b),             \
                                          Convolution *c, int algorithm, void *workspace, size_t size,                 \
                                          const void *beta, Out *out, void *out##_data) {                              \
    return solve(CALL(RESULT), algorithm, alpha, beta, (Data){{x_data, w_data, y_data}, 0, 0, workspace, size});       \
  }                                                                                                                    \
  cudnnStatus_t do_cudnnGetConvolution##Name##WorkspaceSize(cudnnHandle_t handle, A *a, B *b, Convolution *c,          \
                                                            Out *out, int algorithm, size_t *size) {                   \
    Cost cost;                                                                                                         \
    REQUIRE(size);                                                                                                     \
    TRY(cost_of(CALL(RESULT), algorithm, GUESS, &cost));                                                               \
    *size = cost.workspace_size;                                                                                       \
    return CUDNN_STATUS_SUCCESS;                                                                                       \
  }                                                                                                                    \
  cudnnStatus_t do_cudnnGetConvolution##Name##AlgorithmMaxCount(cudnnHandle_t handle, int *count) {                    \
    REQUIRE(handle != NULL && count != NULL);                                                                          \
    *count = algorithms[RESULT].count;                                                                                 \
    return CUDNN_STATUS_SUCCESS;                                                                                       \
  }                                                                                                                    \
  cudnnStatus_t do_cudnnGetConvolution##Name##Algorithm_v7(cudnnHandle_t handle, A *a, B *b, Convolution *c, Out *out, \
                                                           RESULTS(Short)) {                                           \
    return report(CALL(RESULT), GUESS, SIZE_MAX, wanted, count, (void *)results);                                      \
  }                                                                                                                    \
  cudnnStatus_t do_cudnnFindConvolution##Name##Algorithm(cudnnHandle_t handle, A *a, B *b, Convolution *c, Out *out,   \
                                                         RESULTS(Short)) {                                             \
    return report(CALL(RESULT), SEARCH, SIZE_MAX, wanted, count, (void *)results);                                     \
  }                                                                                                                    \
  cudnnStatus_t do_cudnnFindConvolution##Name##AlgorithmEx(cudnnHandle_t handle, DATA(A, a), DATA(B, b),               \
                                                           Convolution *c, Out *out, void *out##_data, RESULTS(Short), \
                                                           void *workspace, size_t size) {                             \
    REQUIRE(x_data != NULL && w_data != NULL && y_data != NULL);                                                       \
    return report(CALL(RESULT), SEARCH, workspace ? size : 0, wanted, count, (void *)results);                         \
  }

INTERFACE(Forward, Fwd, Y, Tensor, x, Filter, w, Tensor, y)
INTERFACE(BackwardData, BwdData, X, Filter, w, Tensor, y, Tensor, x)
INTERFACE(BackwardFilter, BwdFilter, W, Tensor, x, Tensor, y, Filter, w)
// NOLINTEND(bugprone-macro-parentheses)
