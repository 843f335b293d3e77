/* The product of a CSR matrix and a vector, by rocSPARSE's algorithm that needs no analysis and no buffer. So it never
   waits, and the matrix's contents may change between calls, as cuSPARSE allows. */
#include "libraries/cusparse/cusparse.h"

/* Not zero, since programs allocate it without looking. */
#define BUFFER_SIZE 8

static const Pair operations[] = {
    {CUSPARSE_OPERATION_NON_TRANSPOSE, rocsparse_operation_none},
    {CUSPARSE_OPERATION_TRANSPOSE, rocsparse_operation_transpose},
    {CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, rocsparse_operation_conjugate_transpose},
};
static const Pair bases[] = {{CUSPARSE_INDEX_BASE_ZERO, rocsparse_index_base_zero},
                             {CUSPARSE_INDEX_BASE_ONE, rocsparse_index_base_one}};
static const Pair index_types[] = {{CUSPARSE_INDEX_32I, rocsparse_indextype_i32},
                                   {CUSPARSE_INDEX_64I, rocsparse_indextype_i64}};
static const Pair types[] = {
    {CUDA_R_16F, rocsparse_datatype_f16_r}, {CUDA_R_16BF, rocsparse_datatype_bf16_r},
    {CUDA_R_32F, rocsparse_datatype_f32_r}, {CUDA_R_64F, rocsparse_datatype_f64_r},
    {CUDA_C_32F, rocsparse_datatype_f32_c}, {CUDA_C_64F, rocsparse_datatype_f64_c},
    {CUDA_R_8I, rocsparse_datatype_i8_r},   {CUDA_R_32I, rocsparse_datatype_i32_r},
};

static const struct Combination {
  int matrix, x, y, compute;
  /* The first rocSPARSE that knows these types. An earlier one would call them invalid, not unsupported. */
  int version;
} combinations[] = {
    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, 0},
    {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, 0},
    {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, 0},
    {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, 0},
    {CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, 300000},
    {CUDA_R_8I, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, 300000},
    {CUDA_R_32F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, 300000},
    {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, 300000},
    {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, 300000},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, 400000},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, 400100},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, 400100},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, 400100},
};

#define PARAMETERS                                                                                                     \
  cusparseHandle_t handle, cusparseOperation_t operation, const void *alpha, const Sparse *matrix, const Vector *x,    \
      const void *beta, Vector *y, cudaDataType compute, cusparseSpMVAlg_t algorithm
#define ARGUMENTS handle, operation, alpha, matrix, x, beta, y, compute, algorithm

static cusparseStatus_t check(PARAMETERS) {
  REQUIRE(handle && alpha && matrix && x && beta && y && MAP(operations, operation) != UNMAPPED);
  REQUIRE(algorithm == CUSPARSE_SPMV_ALG_DEFAULT || algorithm == CUSPARSE_SPMV_CSR_ALG1 ||
          algorithm == CUSPARSE_SPMV_CSR_ALG2);
  REQUIRE(IS_MEMBER(cudaDataType, compute));
  REQUIRE(operation != CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE || compute == CUDA_C_32F || compute == CUDA_C_64F);
  bool is_plain = operation == CUSPARSE_OPERATION_NON_TRANSPOSE;
  REQUIRE(x->size == (is_plain ? matrix->columns : matrix->rows) &&
          y->size == (is_plain ? matrix->rows : matrix->columns));
  if (MAP(index_types, matrix->index_type) == UNMAPPED) return UNSUPPORTED("cusparseSpMV with 16-bit indices");
  for (const struct Combination *row = combinations; row < combinations + COUNT_OF(combinations); row++) {
    bool is_match = row->matrix == matrix->type && row->x == x->type && row->y == y->type && row->compute == compute;
    if (is_match && row->version <= handle->rocsparse_version) return CUSPARSE_STATUS_SUCCESS;
  }
  return UNSUPPORTED("with this rocSPARSE, a product of the types %d and %d into %d by %d", matrix->type, x->type,
                     y->type, compute);
}

static cusparseStatus_t update_matrix(Sparse *m, CUcontext context) {
  HOLD(&m->lock);
  if (!m->rocsparse) {
    m->context = context;
    TRY(ROCSPARSE(create_csr_descr, &m->rocsparse, m->rows, m->columns, m->count, m->offsets, m->indices, m->values,
                  MAP(index_types, m->offset_type), MAP(index_types, m->index_type), MAP(bases, m->base),
                  MAP(types, m->type)));
  } else if (m->has_moved) {
    TRY(ROCSPARSE(csr_set_pointers, m->rocsparse, m->offsets, m->indices, m->values));
  }
  m->has_moved = false;
  return CUSPARSE_STATUS_SUCCESS;
}

static void destroy_vector(void **vector) {
  if (*vector) rocm.rocsparse_destroy_dnvec_descr(*vector);
}

cusparseStatus_t do_cusparseSpMV(PARAMETERS, void *buffer) {
  TRY(check(ARGUMENTS));
  if (y->size == 0) return CUSPARSE_STATUS_SUCCESS;
  HOLD(&handle->lock);
  hipStream_t stream = NULL;
  REQUIRE_OR(CUSPARSE_STATUS_EXECUTION_FAILED, queue_enter(handle->queue, &stream));
  TRY(ROCSPARSE(set_stream, handle->rocsparse, stream));
  TRY(update_matrix((Sparse *)matrix, handle->queue.context));
  __attribute__((cleanup(destroy_vector))) void *from = NULL, *to = NULL;
  TRY(ROCSPARSE(create_dnvec_descr, &from, x->size, x->values, MAP(types, x->type)));
  TRY(ROCSPARSE(create_dnvec_descr, &to, y->size, y->values, MAP(types, y->type)));

#define START                                                                                                          \
  handle->rocsparse, MAP(operations, operation), alpha, matrix->rocsparse, from, beta, to, MAP(types, compute),        \
      rocsparse_spmv_alg_csr_stream
  /* Without stages, a null buffer asks for the size and computes nothing; any other address will do. */
  size_t size = BUFFER_SIZE;
  if (handle->rocsparse_version < FIRST_STAGED_VERSION)
    return ROCSPARSE(spmv, START, &size, buffer ? buffer : y->values);
  StagedSpmv spmv = (StagedSpmv)(AnyFunction)rocm.rocsparse_spmv;
  TRY(from_rocsparse(spmv(START, rocsparse_spmv_stage_buffer_size, &size, NULL)));
  if (size > BUFFER_SIZE) return UNSUPPORTED("a rocSPARSE whose plainest product needs a buffer");
  TRY(from_rocsparse(spmv(START, rocsparse_spmv_stage_preprocess, &size, buffer)));
  return from_rocsparse(spmv(START, rocsparse_spmv_stage_compute, &size, buffer));
}

cusparseStatus_t do_cusparseSpMV_bufferSize(PARAMETERS, size_t *size) {
  TRY(check(ARGUMENTS));
  REQUIRE(size);
  *size = BUFFER_SIZE;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t do_cusparseSpMV_preprocess(PARAMETERS, void *buffer) {
  (void)buffer;
  return check(ARGUMENTS);
}
