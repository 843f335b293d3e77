/* CSR matrices, and dense vectors and matrices. cuSPARSE 12 has a Const form of whatever gives out a pointer. */
#include "libraries/cusparse/cusparse.h"

#define SUCCEED(...) return (__VA_ARGS__), CUSPARSE_STATUS_SUCCESS
#define CREATE(descriptor, ...)                                                                                        \
  *(descriptor) = COPY_OF(__VA_ARGS__);                                                                                \
  return *(descriptor) ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ALLOC_FAILED

static cusparseStatus_t check_csr(const Sparse *m) {
  REQUIRE(m->rows >= 0 && m->columns >= 0 && m->count >= 0 && (double)m->count <= (double)m->rows * (double)m->columns);
  REQUIRE(IS_MEMBER(cusparseIndexType_t, m->offset_type) && IS_MEMBER(cusparseIndexType_t, m->index_type));
  REQUIRE(IS_MEMBER(cusparseIndexBase_t, m->base) && IS_MEMBER(cudaDataType, m->type));
  return m->offset_type == m->index_type ? CUSPARSE_STATUS_SUCCESS : UNSUPPORTED("a CSR matrix with two index types");
}

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define VALUES(Const, constant, Kind, Struct)                                                                          \
  cusparseStatus_t do_cusparse##Const##Kind##GetValues(constant Struct *descriptor, constant void **values) {          \
    REQUIRE(descriptor && values);                                                                                     \
    SUCCEED(*values = descriptor->values);                                                                             \
  }

#define DESCRIPTORS(Const, constant)                                                                                   \
  cusparseStatus_t do_cusparseCreate##Const##Csr(                                                                      \
      constant Sparse **m, int64_t rows, int64_t columns, int64_t count, constant void *offsets,                       \
      constant void *indices, constant void *values, int offset_type, int index_type, int base, cudaDataType type) {   \
    Sparse made = {rows,       columns, count, (void *)offsets,         (void *)indices, (void *)values, offset_type,  \
                   index_type, base,    type,  .lock = LOCK_INITIALIZER};                                              \
    REQUIRE(m);                                                                                                        \
    TRY(check_csr(&made));                                                                                             \
    CREATE(m, made);                                                                                                   \
  }                                                                                                                    \
  cusparseStatus_t do_cusparse##Const##CsrGet(constant Sparse *m, int64_t *rows, int64_t *columns, int64_t *count,     \
                                              constant void **offsets, constant void **indices,                        \
                                              constant void **values, int *offset_type, int *index_type, int *base,    \
                                              cudaDataType *type) {                                                    \
    REQUIRE(offsets && indices && values && offset_type && index_type && base && type);                                \
    TRY(do_cusparseSpMatGetSize(m, rows, columns, count));                                                             \
    SUCCEED(*offsets = m->offsets, *indices = m->indices, *values = m->values, *offset_type = m->offset_type,          \
            *index_type = m->index_type, *base = m->base, *type = m->type);                                            \
  }                                                                                                                    \
  cusparseStatus_t do_cusparseCreate##Const##DnVec(constant Vector **v, int64_t size, constant void *values,           \
                                                   cudaDataType type) {                                                \
    REQUIRE(v && size >= 0 && IS_MEMBER(cudaDataType, type));                                                          \
    CREATE(v, (Vector){size, (void *)values, type});                                                                   \
  }                                                                                                                    \
  cusparseStatus_t do_cusparse##Const##DnVecGet(constant Vector *v, int64_t *size, constant void **values,             \
                                                cudaDataType *type) {                                                  \
    REQUIRE(v && size && values && type);                                                                              \
    SUCCEED(*size = v->size, *values = v->values, *type = v->type);                                                    \
  }                                                                                                                    \
  cusparseStatus_t do_cusparseCreate##Const##DnMat(constant Dense **m, int64_t rows, int64_t columns, int64_t ld,      \
                                                   constant void *values, cudaDataType type, cusparseOrder_t order) {  \
    REQUIRE(m && rows >= 0 && columns >= 0 && IS_MEMBER(cudaDataType, type) && IS_MEMBER(cusparseOrder_t, order));     \
    REQUIRE(ld >= (order == CUSPARSE_ORDER_COL ? rows : columns));                                                     \
    CREATE(m, (Dense){rows, columns, ld, (void *)values, type, order});                                                \
  }                                                                                                                    \
  cusparseStatus_t do_cusparse##Const##DnMatGet(constant Dense *m, int64_t *rows, int64_t *columns, int64_t *ld,       \
                                                constant void **values, cudaDataType *type, cusparseOrder_t *order) {  \
    REQUIRE(m && rows && columns && ld && values && type && order);                                                    \
    SUCCEED(*rows = m->rows, *columns = m->columns, *ld = m->ld, *values = m->values, *type = m->type,                 \
            *order = m->order);                                                                                        \
  }                                                                                                                    \
  VALUES(Const, constant, SpMat, Sparse)                                                                               \
  VALUES(Const, constant, DnVec, Vector)                                                                               \
  VALUES(Const, constant, DnMat, Dense)

#define DENSE(Kind, Struct)                                                                                            \
  cusparseStatus_t do_cusparse##Kind##SetValues(Struct *descriptor, void *values) {                                    \
    REQUIRE(descriptor);                                                                                               \
    SUCCEED(descriptor->values = values);                                                                              \
  }                                                                                                                    \
  cusparseStatus_t do_cusparseDestroy##Kind(const Struct *descriptor) { SUCCEED(free((void *)descriptor)); }
// NOLINTEND(bugprone-macro-parentheses)

DESCRIPTORS(, )
DESCRIPTORS(Const, const)
DENSE(DnVec, Vector)
DENSE(DnMat, Dense)

cusparseStatus_t do_cusparseDestroySpMat(const Sparse *m) {
  if (m && m->rocsparse && queue_is_alive((Queue){m->context, NULL})) rocm.rocsparse_destroy_spmat_descr(m->rocsparse);
  SUCCEED(free((void *)m));
}

cusparseStatus_t do_cusparseCsrSetPointers(Sparse *m, void *offsets, void *indices, void *values) {
  REQUIRE(m);
  SUCCEED(m->offsets = offsets, m->indices = indices, m->values = values, m->has_moved = true);
}

cusparseStatus_t do_cusparseSpMatSetValues(Sparse *m, void *values) {
  REQUIRE(m);
  return do_cusparseCsrSetPointers(m, m->offsets, m->indices, values);
}

cusparseStatus_t do_cusparseSpMatGetSize(const Sparse *m, int64_t *rows, int64_t *columns, int64_t *count) {
  REQUIRE(m && rows && columns && count);
  SUCCEED(*rows = m->rows, *columns = m->columns, *count = m->count);
}

cusparseStatus_t do_cusparseSpMatGetFormat(const Sparse *m, cusparseFormat_t *format) {
  REQUIRE(m && format);
  SUCCEED(*format = CUSPARSE_FORMAT_CSR);
}

cusparseStatus_t do_cusparseSpMatGetIndexBase(const Sparse *m, cusparseIndexBase_t *base) {
  REQUIRE(m && base);
  SUCCEED(*base = m->base);
}
