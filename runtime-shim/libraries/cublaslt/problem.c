#include "libraries/cublaslt/problem.h"

#include "libraries/common/blas_precisions.h"

static const struct Combination {
  int input, output, precision, hipblas_compute, hipblas_scale;
} combinations[] = {
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, HIPBLAS_COMPUTE_32F, CUDA_R_32F},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, HIPBLAS_COMPUTE_32F, CUDA_R_32F},
    {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, HIPBLAS_COMPUTE_32F, CUDA_R_32F},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, HIPBLAS_COMPUTE_32F, CUDA_R_32F},
    {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, HIPBLAS_COMPUTE_32F, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, HIPBLAS_COMPUTE_32F, CUDA_R_32F},
    {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, HIPBLAS_COMPUTE_64F, CUDA_R_64F},
    {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, HIPBLAS_COMPUTE_32I, CUDA_R_32I},
};

static const Pair epilogues[] = {
    {CUBLASLT_EPILOGUE_DEFAULT, HIPBLASLT_EPILOGUE_DEFAULT},
    {CUBLASLT_EPILOGUE_RELU, HIPBLASLT_EPILOGUE_RELU},
    {CUBLASLT_EPILOGUE_BIAS, HIPBLASLT_EPILOGUE_BIAS},
    {CUBLASLT_EPILOGUE_RELU_BIAS, HIPBLASLT_EPILOGUE_RELU_BIAS},
    {CUBLASLT_EPILOGUE_GELU, HIPBLASLT_EPILOGUE_GELU},
    {CUBLASLT_EPILOGUE_GELU_BIAS, HIPBLASLT_EPILOGUE_GELU_BIAS},
};

static const struct Combination *find_combination(const Operation *operation, const Layout *const m[MATRIX_COUNT]) {
  if (m[A]->type != m[B]->type || m[C]->type != m[D]->type) return NULL;
  for (const struct Combination *row = combinations; row < combinations + COUNT_OF(combinations); row++) {
    bool has_precision = precision_of(operation->compute) == row->precision;
    if (has_precision && m[A]->type == row->input && m[D]->type == row->output) return row;
  }
  return NULL;
}

static bool is_by_rows(const Layout *layout) { return layout->order == CUBLASLT_ORDER_ROW; }
static uint64_t rows_of(const Layout *layout, int trans) { return trans ? layout->columns : layout->rows; }
static uint64_t columns_of(const Layout *layout, int trans) { return rows_of(layout, !trans); }

static cublasStatus_t check_shapes(const Operation *o, const Layout *const m[MATRIX_COUNT]) {
  REQUIRE((unsigned)o->trans_a <= CUBLAS_OP_C && (unsigned)o->trans_b <= CUBLAS_OP_C);
  for (int i = 0; i < MATRIX_COUNT; i++) {
    REQUIRE(IS_MEMBER(cublasLtOrder_t, m[i]->order));
    if (m[i]->order > CUBLASLT_ORDER_ROW) return UNSUPPORTED("in cuBLASLt, a tiled order");
    REQUIRE(m[i]->ld >= 0 && (uint64_t)m[i]->ld >= rows_of(m[i], is_by_rows(m[i])));
    REQUIRE(m[i]->batch_count >= 0 && m[i]->batch_count == m[D]->batch_count);
  }
  REQUIRE(rows_of(m[A], o->trans_a) == m[D]->rows && columns_of(m[B], o->trans_b) == m[D]->columns);
  REQUIRE(columns_of(m[A], o->trans_a) == rows_of(m[B], o->trans_b));
  if (o->trans_c != CUBLAS_OP_N) return UNSUPPORTED("in cuBLASLt, a transposed C");
  REQUIRE(m[C]->rows == m[D]->rows && m[C]->columns == m[D]->columns && m[C]->order == m[D]->order);
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t check_features(const Operation *o, const Layout *d) {
  REQUIRE(IS_MEMBER(cublasLtEpilogue_t, o->epilogue) && IS_MEMBER(cublasLtPointerMode_t, o->pointer_mode));
  if (MAP(epilogues, o->epilogue) == UNMAPPED) {
    return UNSUPPORTED("%s", release_constant_name("cublasLtEpilogue_t", o->epilogue));
  }
  if (o->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE) return UNSUPPORTED("in cuBLASLt, a vector for alpha");
  if (o->fill != CUBLAS_FILL_MODE_FULL) return UNSUPPORTED("CUBLASLT_MATMUL_DESC_FILL_MODE");
  if (o->epilogue & CUBLASLT_EPILOGUE_BIAS && is_by_rows(d)) return UNSUPPORTED("in cuBLASLt, a bias with D by rows");
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define SET(Kind, descriptor, name, Type, value)                                                                       \
  TRY(HIPBLASLT(Kind##SetAttribute, descriptor, HIPBLASLT_##name, (Type[]){value}, sizeof(Type)))
// NOLINTEND(bugprone-macro-parentheses)

/* A row-major matrix is described as its column-major transpose. */
static void arrange(Problem *p, const Operation *o, const Layout *const m[MATRIX_COUNT]) {
  const int operations[] = {o->trans_a, o->trans_b};
  for (int i = 0; i < MATRIX_COUNT; i++) {
    int place = p->is_swapped && i <= B ? B - i : i;
    bool by_rows = is_by_rows(m[i]);
    p->matrices[place] = *m[i];
    p->matrices[place].order = CUBLASLT_ORDER_COL;
    p->matrices[place].rows = rows_of(m[i], by_rows);
    p->matrices[place].columns = columns_of(m[i], by_rows);
    if (i <= B) p->is_transposed[place] = (operations[i] != CUBLAS_OP_N) ^ by_rows ^ p->is_swapped;
  }
}

static cublasStatus_t make_layout(void **made, const Layout *layout) {
  TRY(HIPBLASLT(MatrixLayoutCreate, made, layout->type, layout->rows, layout->columns, layout->ld));
  SET(MatrixLayout, *made, MATRIX_LAYOUT_BATCH_COUNT, int32_t, layout->batch_count);
  SET(MatrixLayout, *made, MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, layout->batch_stride);
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t make_operation(Problem *p, const Operation *o, const Layout *const m[MATRIX_COUNT], int compute) {
  TRY(HIPBLASLT(MatmulDescCreate, &p->operation, compute, p->scale));
  SET(MatmulDesc, p->operation, MATMUL_DESC_TRANSA, int32_t, p->is_transposed[A] ? HIPBLAS_OP_T : HIPBLAS_OP_N);
  SET(MatmulDesc, p->operation, MATMUL_DESC_TRANSB, int32_t, p->is_transposed[B] ? HIPBLAS_OP_T : HIPBLAS_OP_N);
  SET(MatmulDesc, p->operation, MATMUL_DESC_EPILOGUE, int32_t, MAP(epilogues, o->epilogue));
  if (!(o->epilogue & CUBLASLT_EPILOGUE_BIAS)) return CUBLAS_STATUS_SUCCESS;
  SET(MatmulDesc, p->operation, MATMUL_DESC_BIAS_POINTER, const void *, o->bias);
  SET(MatmulDesc, p->operation, MATMUL_DESC_BIAS_DATA_TYPE, int32_t, o->bias_type < 0 ? m[D]->type : o->bias_type);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t problem_open(Problem *p, const Operation *o, const Layout *const m[MATRIX_COUNT],
                            const CUstream *stream) {
  *p = (Problem){0};
  REQUIRE(o && m[A] && m[B] && m[C] && m[D]);
  TRY(check_shapes(o, m));
  TRY(check_features(o, m[D]));
  const struct Combination *types = find_combination(o, m);
  if (!types) {
    return UNSUPPORTED("in cuBLASLt, a product of the types %d and %d into %d with compute type %d and scale type %d",
                       m[A]->type, m[B]->type, m[D]->type, o->compute, o->scale);
  }
  REQUIRE(o->scale == types->precision);
  p->scale = types->hipblas_scale;
  p->is_swapped = is_by_rows(m[D]);
  p->is_empty = !m[D]->rows || !m[D]->columns || !m[D]->batch_count;
  p->has_epilogue = o->epilogue != CUBLASLT_EPILOGUE_DEFAULT;
  arrange(p, o, m);
  TRY(enter_device(stream, &p->context, &p->handle));
  if (!p->handle) return CUBLAS_STATUS_SUCCESS;
  for (int i = 0; i < MATRIX_COUNT; i++) TRY(make_layout(&p->layouts[i], &p->matrices[i]));
  return make_operation(p, o, m, types->hipblas_compute);
}

void problem_close(Problem *p) {
  if (p->operation) rocm.hipblasLtMatmulDescDestroy(p->operation);
  for (int i = 0; i < MATRIX_COUNT; i++) {
    if (p->layouts[i]) rocm.hipblasLtMatrixLayoutDestroy(p->layouts[i]);
  }
}
