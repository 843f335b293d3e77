/* Choosing an algorithm, and running it. */
#include "libraries/cublaslt/fallback.h"

#include <math.h>

#define MAX_ALGORITHMS 32
#define PROBLEM __attribute__((cleanup(problem_close))) Problem

/* What our cublasLtMatmulAlgo_t holds. The mark tells it from one that NVIDIA's library made and a program saved. */
typedef struct {
  hipblasLtMatmulAlgo_t hipblaslt;
  size_t workspace_size;
  uint64_t mark;
} Algorithm;

#define MARK UINT64_C(0x746c73616c627a)

static cublasStatus_t ask_hipblaslt(const Problem *p, uint64_t workspace, int wanted, Algorithm *found, int *count) {
  hipblasLtMatmulHeuristicResult_t results[MAX_ALGORITHMS] = {0};
  void *preference = NULL;
  TRY(HIPBLASLT(MatmulPreferenceCreate, &preference));
  cublasStatus_t status = HIPBLASLT(MatmulPreferenceSetAttribute, preference, HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                    &workspace, sizeof workspace);
  if (status == CUBLAS_STATUS_SUCCESS) {
    status = HIPBLASLT(MatmulAlgoGetHeuristic, p->handle, p->operation, p->layouts[A], p->layouts[B], p->layouts[C],
                       p->layouts[D], preference, wanted < MAX_ALGORITHMS ? wanted : MAX_ALGORITHMS, results, count);
  }
  rocm.hipblasLtMatmulPreferenceDestroy(preference);
  TRY(status);
  for (int i = 0; i < *count && i < wanted; i++)
    found[i] = (Algorithm){results[i].algo, results[i].workspaceSize, MARK};
  return CUBLAS_STATUS_SUCCESS;
}

/* An algorithm with no mark stands for rocBLAS. */
static cublasStatus_t search(const Problem *p, uint64_t workspace, int wanted, Algorithm *found, int *count) {
  *count = 0;
  cublasStatus_t status = p->handle ? ask_hipblaslt(p, workspace, wanted, found, count) : NOT_SUPPORTED;
  if (status == CUBLAS_STATUS_SUCCESS && *count > 0) return status;
  *count = 0;
  if (status != NOT_SUPPORTED) TRY(status);
  TRY(fallback_check(p));
  found[(*count)++] = (Algorithm){0};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, Operation *operation, Layout *a, Layout *b,
                                                 Layout *c, Layout *d, Preference *preference, int wanted,
                                                 cublasLtMatmulHeuristicResult_t *results, int *count) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  REQUIRE(preference && wanted > 0 && results && count);
  *count = 0;
  PROBLEM problem;
  TRY(problem_open(&problem, operation, (const Layout *[]){a, b, c, d}, NULL));
  Algorithm found[MAX_ALGORITHMS] = {0};
  if (problem.is_empty)
    *count = 1;
  else
    TRY(search(&problem, preference->workspace, wanted, found, count));
  for (int i = 0; i < *count; i++) {
    results[i] = (cublasLtMatmulHeuristicResult_t){.workspaceSize = found[i].workspace_size, .wavesCount = 1};
    memcpy(&results[i].algo, &found[i], sizeof found[i]);
  }
  return CUBLAS_STATUS_SUCCESS;
}

typedef union {
  uint16_t half;
  float single;
  double real;
} Scalar;

static float widen(uint16_t half) {
  int exponent = half >> 10 & 31, fraction = half & 1023;
  float finite = ldexpf((float)(exponent ? 1024 + fraction : 2 * fraction), exponent - 25);
  float magnitude = exponent < 31 ? finite : fraction ? NAN : INFINITY;
  return half >> 15 ? -magnitude : magnitude;
}

/* hipBLASLt reads beta on the host whatever its pointer mode, so scalars on the device are fetched. */
static cublasStatus_t read_scalar(Scalar *scalar, const void *from, const Operation *operation, CUstream stream) {
  size_t size = operation->scale == CUDA_R_16F ? 2 : operation->scale == CUDA_R_64F ? 8 : 4;
  if (operation->pointer_mode == CUBLASLT_POINTER_MODE_HOST) {
    memcpy(scalar, from, size);
  } else {
    CUstreamCaptureStatus capture = 0;
    driver.cuStreamIsCapturing(stream, &capture);
    if (capture) return UNSUPPORTED("in cuBLASLt, capturing a product whose scalars are on the device");
    bool is_read = driver.cuMemcpyDtoHAsync_v2(scalar, (uintptr_t)from, size, stream) == CUDA_SUCCESS &&
                   driver.cuStreamSynchronize(stream) == CUDA_SUCCESS;
    REQUIRE_OR(CUBLAS_STATUS_EXECUTION_FAILED, is_read);
  }
  if (operation->scale == CUDA_R_16F) scalar->single = widen(scalar->half);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t do_cublasLtMatmul(cublasLtHandle_t handle, Operation *operation, const void *alpha, const void *a,
                                 Layout *a_layout, const void *b, Layout *b_layout, const void *beta, const void *c,
                                 Layout *c_layout, void *d, Layout *d_layout, const cublasLtMatmulAlgo_t *given,
                                 void *workspace, size_t workspace_size, cudaStream_t stream) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  PROBLEM p;
  TRY(problem_open(&p, operation, (const Layout *[]){a_layout, b_layout, c_layout ? c_layout : d_layout, d_layout},
                   &stream));
  if (p.is_empty) return CUBLAS_STATUS_SUCCESS;
  REQUIRE(alpha && beta && d && (workspace || !workspace_size));
  Scalar scalars[2] = {{0}};
  TRY(read_scalar(&scalars[0], alpha, operation, stream));
  TRY(read_scalar(&scalars[1], beta, operation, stream));

  /* hipBLASLt wants a C even where beta is zero. */
  bool is_c_unread = p.scale == CUDA_R_64F ? scalars[1].real == 0 : scalars[1].single == 0;
  REQUIRE(c || is_c_unread);
  Algorithm algorithm = {0};
  if (given) memcpy(&algorithm, given, sizeof algorithm);
  if (!p.handle || algorithm.mark != MARK || algorithm.workspace_size > workspace_size) {
    TRY(search(&p, workspace_size, 1, &algorithm, &(int){0}));
  }
  hipStream_t hip_stream = NULL;
  REQUIRE_OR(CUBLAS_STATUS_EXECUTION_FAILED, queue_enter((Queue){p.context, stream}, &hip_stream));
  Operands o = {&scalars[0], &scalars[1], p.is_swapped ? b : a, p.is_swapped ? a : b, c, d, workspace, workspace_size};
  if (algorithm.mark != MARK) return fallback_multiply(&p, &o, hip_stream);
  return HIPBLASLT(Matmul, p.handle, p.operation, o.alpha, o.a, p.layouts[A], o.b, p.layouts[B], o.beta, c ? c : d,
                   p.layouts[c ? C : D], d, p.layouts[D], &algorithm.hipblaslt, workspace, workspace_size, hip_stream);
}
