#include "arrays.h"

#include "libraries/cublaslt/generated/api.inc"
#include "libraries/cublaslt/structs.h"

enum { M = 8, N = 4, K = 16, LD = 32, STRIDE = 512, WORKSPACE = 1 << 22 };

static cublasLtHandle_t h;
static void *workspace;

#define SET(Kind, descriptor, name, Type, value)                                                                       \
  cublasLt##Kind##SetAttribute(descriptor, CUBLASLT_##name, (Type[]){value}, sizeof(Type))

static void create(void) {
  start();
  OK(cublasLtCreate(&h));
  workspace = (void *)zeroed(WORKSPACE);
}

static void about(void) {
  for (int i = 0; i <= 3; i++) printf("%d %s: %s\n", i, cublasLtGetStatusName(i), cublasLtGetStatusString(i));
  int major = 0;
  STATUS(cublasLtGetProperty(MAJOR_VERSION, &major));
  VALUE(cublasLtGetVersion() / 10000 == (size_t)major);
}

#define ATTRIBUTES(Kind, descriptor, ...)                                                                              \
  for (const int *name = (int[]){__VA_ARGS__, -1}; *name >= 0; name++) {                                               \
    size_t size = 0;                                                                                                   \
    uint64_t value = 0;                                                                                                \
    OK(cublasLt##Kind##GetAttribute(descriptor, *name, NULL, 0, &size));                                               \
    OK(cublasLt##Kind##GetAttribute(descriptor, *name, &value, size, NULL));                                           \
    printf(#Kind " %d: %zu bytes, %llx\n", *name, size, (unsigned long long)value);                                    \
  }

static void descriptors(void) {
  cublasLtMatrixLayout_t layout = NULL;
  cublasLtMatmulDesc_t operation = NULL;
  cublasLtMatmulPreference_t preference = NULL;
  STATUS(cublasLtMatrixLayoutCreate(&layout, F16, 3, 5, 7));
  STATUS(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, F32));
  STATUS(cublasLtMatmulPreferenceCreate(&preference));
  ATTRIBUTES(MatrixLayout, layout, 0, 1, 2, 3, 4, 5, 6)
  ATTRIBUTES(MatmulDesc, operation, 0, 1, 2, 3, 4, 5, 6, 7, 8, 15, 25, 26)
  ATTRIBUTES(MatmulPreference, preference, 0, 1, 3, 5, 6, 7, 8, 9, 12)
  STATUS(SET(MatrixLayout, layout, MATRIX_LAYOUT_LD, int64_t, 9));
  STATUS(SET(MatrixLayout, layout, MATRIX_LAYOUT_ROWS, int32_t, 4));
  STATUS(SET(MatrixLayout, layout, MATRIX_LAYOUT_BATCH_COUNT, int64_t, 4));
  STATUS(SET(MatmulDesc, operation, MATMUL_DESC_TRANSA, int32_t, 1));
  STATUS(SET(MatmulDesc, operation, MATMUL_DESC_TRANSB, int32_t, 9));
  STATUS(SET(MatmulDesc, operation, MATMUL_DESC_EPILOGUE, int32_t, 3));
  STATUS(SET(MatmulDesc, operation, MATMUL_DESC_A_SCALE_POINTER, void *, NULL));
  STATUS(SET(MatmulPreference, preference, MATMUL_PREF_MAX_WORKSPACE_BYTES, int32_t, 4));
  ATTRIBUTES(MatrixLayout, layout, 2, 4, 5)
  ATTRIBUTES(MatmulDesc, operation, 3, 4, 7)
  uint64_t value = 0;
  size_t size = 0;
  STATUS(cublasLtMatmulDescSetAttribute(operation, 99, &value, 4));
  STATUS(cublasLtMatmulDescSetAttribute(operation, 3, NULL, 4));
  STATUS(cublasLtMatmulDescGetAttribute(operation, 99, &value, 4, &size));
  STATUS(cublasLtMatmulDescGetAttribute(operation, 3, &value, 8, &size));
  STATUS(cublasLtMatmulDescGetAttribute(operation, 3, &value, 2, &size));
  STATUS(cublasLtMatmulDescGetAttribute(operation, 3, &value, 0, NULL));
  STATUS(cublasLtMatrixLayoutDestroy(layout));
  STATUS(cublasLtMatmulDescDestroy(operation));
  STATUS(cublasLtMatmulPreferenceDestroy(preference));
  STATUS(cublasLtMatmulDescDestroy(NULL));
  STATUS(cublasLtMatrixLayoutCreate(&layout, 99, 3, 5, 7));
  STATUS(cublasLtMatrixLayoutCreate(&layout, F32, 3, 5, 2));
  STATUS(cublasLtMatmulDescCreate(&operation, 99, F32));
  STATUS(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, 99));
}

/* What a case changes in a product in single precision. */
typedef struct {
  Type input, output, scale;
  int compute, trans_a, trans_b, epilogue, by_rows, batch, pointer_mode;
  bool is_in_place, has_no_algorithm, has_no_c, shares_a, is_captured;
  int extra_k, extra_ld, extra_batch;
} Case;

static cublasLtMatrixLayout_t layout_of(Case c, int which, Type type, int rows, int columns, int trans) {
  static uint64_t on_stack[4][16];
  cublasLtMatrixLayout_t layout = (void *)on_stack[which];
  OK(cublasLtMatrixLayoutInit_internal(layout, sizeof on_stack[0], type, trans ? columns : rows, trans ? rows : columns,
                                       LD));
  OK(SET(MatrixLayout, layout, MATRIX_LAYOUT_LD, int64_t, LD + (which ? 0 : c.extra_ld)));
  OK(SET(MatrixLayout, layout, MATRIX_LAYOUT_ORDER, int32_t, c.by_rows >> which & 1));
  if (!c.batch) return layout;
  OK(SET(MatrixLayout, layout, MATRIX_LAYOUT_BATCH_COUNT, int32_t, c.batch + (which ? 0 : c.extra_batch)));
  OK(SET(MatrixLayout, layout, MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, c.shares_a && !which ? 0 : STRIDE));
  return layout;
}

static void multiply(Case c) {
  cublasLtMatmulDesc_t operation = NULL;
  cublasLtMatmulPreference_t preference = NULL;
  Array a = seeded(c.input, 3 * STRIDE), b = seeded(c.input, 3 * STRIDE), bias = seeded(c.output, M);
  Array old = seeded(c.output, 3 * STRIDE), d = c.is_in_place ? old : filled(c.output, 3 * STRIDE, 1);
  OK(cublasLtMatmulDescCreate(&operation, c.compute ? c.compute : CUBLAS_COMPUTE_32F, c.scale));
  OK(SET(MatmulDesc, operation, MATMUL_DESC_TRANSA, int32_t, c.trans_a));
  OK(SET(MatmulDesc, operation, MATMUL_DESC_TRANSB, int32_t, c.trans_b));
  OK(SET(MatmulDesc, operation, MATMUL_DESC_POINTER_MODE, int32_t, c.pointer_mode));
  if (c.epilogue) OK(SET(MatmulDesc, operation, MATMUL_DESC_EPILOGUE, int32_t, c.epilogue));
  if (c.epilogue & CUBLASLT_EPILOGUE_BIAS) OK(SET(MatmulDesc, operation, MATMUL_DESC_BIAS_POINTER, void *, bias.at));
  cublasLtMatrixLayout_t la = layout_of(c, 0, c.input, M, K + c.extra_k, c.trans_a),
                         lb = layout_of(c, 1, c.input, K, N, c.trans_b), lc = layout_of(c, 2, c.output, M, N, 0),
                         ld = layout_of(c, 3, c.output, M, N, 0);
  OK(cublasLtMatmulPreferenceCreate(&preference));
  OK(SET(MatmulPreference, preference, MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t, WORKSPACE));
  cublasLtMatmulHeuristicResult_t results[3];
  int count = 0, status = cublasLtMatmulAlgoGetHeuristic(h, operation, la, lb, lc, ld, preference, 3, results, &count);
  bool is_found = status == 0 && count > 0 && results[0].state == 0 && results[0].workspaceSize <= WORKSPACE;
  printf(": heuristic %d %d, product", status, is_found);

  Scalar scalars[] = {scalar(c.scale, 2, 0), scalar(c.scale, c.has_no_c ? 0 : -1, 0)};
  Scalar *given = c.pointer_mode ? on_device(scalars, sizeof scalars) : scalars;
  CUstream stream = new_stream();
  if (c.is_captured) begin_capture(stream);
  status = cublasLtMatmul(h, operation, given, a.at, la, b.at, lb, given + 1, c.has_no_c ? NULL : old.at, lc, d.at,
                          c.is_in_place ? lc : ld, is_found && !c.has_no_algorithm ? &results[0].algo : NULL, workspace,
                          WORKSPACE, stream);
  OK(cublasLtMatmulDescDestroy(operation));
  OK(cublasLtMatmulPreferenceDestroy(preference));
  if (c.is_captured)
    replay_capture(stream, d);
  else if (c.epilogue & CUBLASLT_EPILOGUE_GELU)
    show_rounded(status, d, M);
  else
    show(status, d);
}

#define CASE(...) (printf("%s", #__VA_ARGS__), multiply((Case){__VA_ARGS__}))

static void types(void) {
  create();
  CASE(.input = F16, F16);
  CASE(.input = F16, F32);
  CASE(.input = F16, F16, F16, CUBLAS_COMPUTE_16F);
  CASE(.input = BF16, BF16);
  CASE(.input = BF16, F32);
  CASE(.compute = CUBLAS_COMPUTE_32F_FAST_TF32);
  CASE(.compute = CUBLAS_COMPUTE_32F_FAST_16F);
  CASE(.compute = CUBLAS_COMPUTE_32F_PEDANTIC);
  CASE(.input = F64, F64, F64, CUBLAS_COMPUTE_64F);
  CASE(.input = I8, I32, I32, CUBLAS_COMPUTE_32I, .trans_a = 1);
  CASE(.input = F32, F16);
  CASE(.input = F16, F16, F16);
  CASE(.input = F16, F16, F32, CUBLAS_COMPUTE_16F);
  CASE(.input = F64, F64);
}

static void layouts(void) {
  create();
  for (int i = 0; i < 32; i++) {
    int by_rows = i / 4 % 4 | (i / 16 ? 12 : 0);
    printf("transposes %d %d, by rows %d", i % 2, i / 2 % 2, by_rows);
    multiply((Case){.trans_a = i % 2, .trans_b = i / 2 % 2, .by_rows = by_rows});
  }
  CASE(.trans_a = CUBLAS_OP_C);
  CASE(.batch = 3);
  CASE(.batch = 3, .shares_a = true, .by_rows = 15);
  CASE(.batch = 3, .extra_batch = -2);
  CASE(.is_in_place = true);
  CASE(.has_no_algorithm = true);
  CASE(.has_no_c = true);
  CASE(.pointer_mode = CUBLASLT_POINTER_MODE_DEVICE);
  CASE(.is_in_place = true, .is_captured = true);
}

static void epilogues(void) {
  create();
  CASE(.epilogue = CUBLASLT_EPILOGUE_BIAS);
  CASE(.epilogue = CUBLASLT_EPILOGUE_RELU);
  CASE(.epilogue = CUBLASLT_EPILOGUE_RELU_BIAS);
  CASE(.epilogue = CUBLASLT_EPILOGUE_RELU_BIAS, .trans_a = 1, .batch = 2);
  CASE(.epilogue = CUBLASLT_EPILOGUE_RELU_BIAS, .input = F16, F16);
  CASE(.epilogue = CUBLASLT_EPILOGUE_RELU_BIAS, .input = F16, F32);
  CASE(.epilogue = CUBLASLT_EPILOGUE_BIAS, .input = BF16, BF16);
  CASE(.epilogue = CUBLASLT_EPILOGUE_BIAS, .input = F16, F16, F16, CUBLAS_COMPUTE_16F);
  CASE(.epilogue = CUBLASLT_EPILOGUE_RELU_BIAS, .input = F64, F64, F64, CUBLAS_COMPUTE_64F);
  CASE(.epilogue = CUBLASLT_EPILOGUE_GELU);
  CASE(.epilogue = CUBLASLT_EPILOGUE_GELU_BIAS);
  CASE(.epilogue = CUBLASLT_EPILOGUE_BIAS, .by_rows = 3);
  CASE(.epilogue = CUBLASLT_EPILOGUE_BIAS, .by_rows = 15);
  CASE(.epilogue = CUBLASLT_EPILOGUE_RELU, .by_rows = 15);
}

static void mistakes(void) {
  create();
  CASE(.extra_k = 4);
  CASE(.extra_ld = -28);
  CASE(.batch = 3, .extra_batch = -1);
  CASE(.by_rows = 4);
  CASE(.trans_a = 9);
  h = NULL;
  CASE(.batch = 0);
}

MAIN(SECTION(about), SECTION(descriptors), SECTION(types), SECTION(layouts), SECTION(epilogues), SECTION(mistakes))
