/* Uses that are right for NVIDIA's libraries, and that ROCm's do not survive as they are. */
#include "arrays.h"

#include "libraries/cublas/generated/api.inc"

enum { RELAXED = 2 };

/* The libraries' own tables cannot share a file, so these are declared with plain types. */
int cublasLtCreate(void **handle);
int cublasLtMatmulDescCreate(void **operation, int compute, int scale);
int cublasLtMatrixLayoutCreate(void **layout, int type, uint64_t rows, uint64_t columns, int64_t ld);
int cublasLtMatmul(void *handle, void *operation, const void *alpha, const void *a, void *a_layout, const void *b,
                   void *b_layout, const void *beta, const void *c, void *c_layout, void *d, void *d_layout,
                   const void *algorithm, void *workspace, size_t workspace_size, CUstream stream);
int cudnnCreate(void **handle);

static cublasHandle_t h;
static CUstream stream;
static CUgraph graph;
static Array x;
static const float zero = 0, one = 1, two = 2;

static void prepare(void) {
  start();
  stream = new_stream();
  x = filled(F32, 1, 3);
}

static void create_on_stream(void) {
  OK(cublasCreate_v2(&h));
  OK(cublasSetStream_v2(h, stream));
}

static int doubling(void) { return cublasSscal_v2(h, 1, &two, x.at, 1); }

static CUresult replay(void) {
  CUgraphExec executable = NULL;
  MUST(cuGraphInstantiateWithFlags(&executable, graph, 0));
  return cuGraphLaunch(executable, stream);
}

static void product(void) {
  prepare();
  OK(cublasCreate_v2(&h));
  Array square = filled(F32, 1, 0);
  RESULT(cublasSgemm_v2(h, 0, 0, 1, 1, 1, &one, x.at, 1, x.at, 1, &zero, square.at, 1), square);
}

static void handles_in_a_capture(void) {
  prepare();
  void *cudnn = NULL;
  for (int round = 0; round < 2; round++) {
    MUST(cuStreamBeginCapture_v2(stream, RELAXED));
    STATUS(cublasCreate_v2(&h));
    STATUS(cudnnCreate(&cudnn));
    STATUS(cuStreamEndCapture(stream, &graph));
    OK(cublasCreate_v2(&h));
    OK(cudnnCreate(&cudnn));
  }
}

/* Puts the square of x into the result. Any handle will do. */
static int lt_square(Array result, CUstream on) {
  void *operation = NULL, *layout = NULL;
  OK(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, F32));
  OK(cublasLtMatrixLayoutCreate(&layout, F32, 1, 1, 1));
  return cublasLtMatmul(h, operation, &one, x.at, layout, x.at, layout, &zero, NULL, NULL, result.at, layout, NULL,
                        NULL, 0, on);
}

static void lt_in_a_capture(void) {
  prepare();
  create_on_stream();
  Array result = filled(F32, 1, 0), unused = filled(F32, 1, 0);
  for (int round = 0; round < 4; round++) {
    stream = new_stream();
    begin_capture(stream);
    STATUS(lt_square(result, stream));
    MUST(cuStreamEndCapture(stream, &graph));
    OK(lt_square(unused, NULL));
  }
  RESULT(replay(), result);
}

static void lt_on_two_streams(void) {
  prepare();
  OK(cublasLtCreate((void **)&h));
  Array first = filled(F32, 1, 0), second = filled(F32, 1, 0);
  OK(lt_square(first, stream));
  RESULT(lt_square(second, new_stream()), second);
  RESULT(0, first);
}

static void destroyed_stream(void) {
  prepare();
  create_on_stream();
  RESULT(doubling(), x);
  OK(cublasSetStream_v2(h, new_stream()));
  MUST(cuStreamDestroy_v2(stream));
  RESULT(doubling(), x);
}

/* A result on the host needs a wait, which HIP itself refuses. */
static void wait_in_a_capture(void) {
  prepare();
  create_on_stream();
  begin_capture(stream);
  VALUE(cublasSdot_v2(h, 1, x.at, 1, x.at, 1, &(float){0}) != 0);
  STATUS(cuStreamEndCapture(stream, &graph));
  RESULT(doubling(), x);
  begin_capture(stream);
  OK(doubling());
  MUST(cuStreamEndCapture(stream, &graph));
  RESULT(replay(), x);
}

/* Solves 1 * y = 2 * b for each member of a batch, whose size decides that of rocBLAS's workspace. */
static int solve(int count, void *const *ones, void *const *targets) {
  return cublasStrsmBatched(h, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, 1, 1, &two,
                            (const float *const *)ones, 1, (float *const *)targets, 1, count);
}

enum { BATCH = 600 };

static void *const *pointers_into(Array array) {
  void *pointers[BATCH];
  for (int i = 0; i < BATCH; i++) pointers[i] = element(array, i);
  return on_device(pointers, sizeof pointers);
}

static void growing_workspace(void) {
  prepare();
  create_on_stream();
  Array b = filled(F32, BATCH, 1);
  void *const *ones = pointers_into(filled(F32, BATCH, 1)), *const *targets = pointers_into(b);
  begin_capture(stream);
  OK(solve(1, ones, targets));
  MUST(cuStreamEndCapture(stream, &graph));
  RESULT(solve(BATCH, ones, targets), b);
  RESULT(replay(), b);
}

static void given_workspace(void) {
  prepare();
  create_on_stream();
  Array b = filled(F32, BATCH, 1);
  void *const *ones = pointers_into(filled(F32, BATCH, 1)), *const *targets = pointers_into(b);
  CUdeviceptr workspace = zeroed(1 << 20);
  OK(cublasSetWorkspace_v2(h, (void *)workspace, 1 << 20));
  RESULT(solve(1, ones, targets), b);
  VALUE(word_at(workspace) != 0);
  RESULT(solve(BATCH, ones, targets), b);
  OK(cublasSetStream_v2(h, stream));
  MUST(cuMemFree_v2(workspace));
  RESULT(solve(1, ones, targets), b);
  OK(cublasDestroy_v2(h));
}

MAIN(SECTION(product), SECTION(handles_in_a_capture), SECTION(lt_in_a_capture), SECTION(lt_on_two_streams),
     SECTION(destroyed_stream), SECTION(wait_in_a_capture), SECTION(growing_workspace), SECTION(given_workspace))
