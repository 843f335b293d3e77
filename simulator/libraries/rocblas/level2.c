/* Operations on a matrix and vectors. */
#include "libraries/rocblas/rocblas.h"

#define VECTOR(E, x, length) column_vector(E, x, length, inc##x)
#define SCALAR(E, x) scalar_of(handle, E, x)
#define X const void *x, int incx
#define Y const void *y, int incy

/* The three ways in which a routine is given a triangle: its parameters before and after any scalar, and the rest. */
#define IN_PLACE_SIZES int n
#define IN_PLACE_MATRIX const void *a, int lda
#define IN_PLACE_VIEW(op, E) operand(op, E, a, n, n, lda)
#define IN_PLACE_WIDTH 0
#define BANDED_SIZES int n, int k
#define BANDED_MATRIX const void *a, int lda
#define BANDED_VIEW(op, E) operand(op, E, a, n, n, lda)
#define BANDED_WIDTH k
#define PACKED_SIZES int n
#define PACKED_MATRIX const void *a
#define PACKED_VIEW(op, E) operand(op, E, a, n, n, 0)
#define PACKED_WIDTH 0

static rocblas_status multiply(rocblas_handle handle, Scalar alpha, View a, View x, Scalar beta, View y, int count) {
  CHECK(x.step && y.step && count >= 0 && (a.step >= 1 || a.storage == PACKED), a);
  return a.columns ? submit_product(handle, (Product){alpha, a, x, beta, y, y, count, false}) : rocblas_status_success;
}

static View general(Op op, Element element, const void *a, int m, int n, int lda) {
  return op == rocblas_operation_none ? operand(op, element, a, m, n, lda) : operand(op, element, a, n, m, lda);
}

#define GEMV(name, E, Result, Scale, A_END, X_END, Y_END, stride_a, stride_x, stride_y, count, is_indirect)            \
  FUNCTION(name, Op op, int m, int n, const void *alpha, const void *a, int lda A_END, X X_END, const void *beta,      \
           Y Y_END) {                                                                                                  \
    View matrix = batched(general(op, E, a, m, n, lda), stride_a, is_indirect);                                        \
    View from = batched(VECTOR(E, x, matrix.columns), stride_x, is_indirect);                                          \
    View to = batched(VECTOR(Result, y, matrix.rows), stride_y, is_indirect);                                          \
    return multiply(handle, SCALAR(Scale, alpha), matrix, from, SCALAR(Scale, beta), to, count);                       \
  }
#define AND(...) , __VA_ARGS__
#define BATCHED_GEMVS(t, E, Result, Scale)                                                                             \
  GEMV(t##gemv_batched, E, Result, Scale, , , AND(int count), 0, 0, 0, count, true)                                    \
  GEMV(t##gemv_strided_batched, E, Result, Scale, AND(int64_t stride_a), AND(int64_t stride_x),                        \
       AND(int64_t stride_y, int count), stride_a, stride_x, stride_y, count, false)

#define GBMV(t, E)                                                                                                     \
  FUNCTION(t##gbmv, Op op, int m, int n, int below, int above, const void *alpha, const void *a, int lda, X,           \
           const void *beta, Y) {                                                                                      \
    View band = general(op, E, a, m, n, lda);                                                                          \
    band.kind = SOME_DIAGONALS, band.storage = BANDED, band.below = below, band.above = above;                         \
    return multiply(handle, SCALAR(E, alpha), band, VECTOR(E, x, band.columns), SCALAR(E, beta),                       \
                    VECTOR(E, y, band.rows), 1);                                                                       \
  }

#define MIRRORED(E, kind, storage)                                                                                     \
  triangle(storage##_VIEW(rocblas_operation_none, E), fill, kind, storage, storage##_WIDTH)

#define SYMV(name, E, kind, storage)                                                                                   \
  FUNCTION(name, Fill fill, storage##_SIZES, const void *alpha, storage##_MATRIX, X, const void *beta, Y) {            \
    return multiply(handle, SCALAR(E, alpha), MIRRORED(E, kind, storage), VECTOR(E, x, n), SCALAR(E, beta),            \
                    VECTOR(E, y, n), 1);                                                                               \
  }

static rocblas_status apply_triangle(rocblas_handle handle, View a, View x, bool is_inverse) {
  CHECK(x.step && (a.step >= 1 || a.storage == PACKED), a);
  if (is_inverse) return submit_solve(handle, a, FIXED(1), x, 1);
  return submit_product(handle, (Product){FIXED(1), a, x, FIXED(0), x, x, 1, false});
}

#define TRMV(name, E, storage, is_inverse)                                                                             \
  FUNCTION(name, Fill fill, Op op, Diagonal diagonal, storage##_SIZES, storage##_MATRIX, X) {                          \
    View matrix = triangular(storage##_VIEW(op, E), fill, diagonal, storage, storage##_WIDTH);                         \
    return apply_triangle(handle, matrix, VECTOR(E, x, n), is_inverse);                                                \
  }

static rocblas_status update(rocblas_handle handle, Scalar alpha, View x, View y, View a, bool conjugates,
                             bool is_rank_two) {
  CHECK(x.step && y.step && (a.step >= 1 || a.storage == PACKED), a);
  y.is_conjugated = conjugates;
  return submit_product(handle, (Product){alpha, x, transposed(y), FIXED(1), a, a, 1, is_rank_two});
}

#define GER(name, E, conjugates)                                                                                       \
  FUNCTION(name, int m, int n, const void *alpha, X, Y, const void *a, int lda) {                                      \
    return update(handle, SCALAR(E, alpha), VECTOR(E, x, m), VECTOR(E, y, n), plain(E, a, m, n, lda), conjugates,      \
                  false);                                                                                              \
  }

#define SYR(name, E, kind, storage)                                                                                    \
  FUNCTION(name, Fill fill, int n, const void *alpha, X, storage##_MATRIX) {                                           \
    return update(handle, SCALAR((kind) == HERMITIAN ? real_part(E) : (E), alpha), VECTOR(E, x, n), VECTOR(E, x, n),   \
                  MIRRORED(E, kind, storage), (kind) == HERMITIAN, false);                                             \
  }                                                                                                                    \
  FUNCTION(name##2, Fill fill, int n, const void *alpha, X, Y, storage##_MATRIX) {                                     \
    return update(handle, SCALAR(E, alpha), VECTOR(E, x, n), VECTOR(E, y, n), MIRRORED(E, kind, storage),              \
                  (kind) == HERMITIAN, true);                                                                          \
  }

// clang-format off
#define IN_ALL(t, E) \
  GEMV(t##gemv, E, E, E, , , , 0, 0, 0, 1, false) BATCHED_GEMVS(t, E, E, E) GBMV(t, E) \
  SYMV(t##symv, E, SYMMETRIC, IN_PLACE) SYR(t##syr, E, SYMMETRIC, IN_PLACE) \
  TRMV(t##trmv, E, IN_PLACE, false) TRMV(t##tbmv, E, BANDED, false) TRMV(t##tpmv, E, PACKED, false) \
  TRMV(t##trsv, E, IN_PLACE, true) TRMV(t##tbsv, E, BANDED, true) TRMV(t##tpsv, E, PACKED, true)
#define IN_REALS(t, E) \
  GER(t##ger, E, false) \
  SYMV(t##sbmv, E, SYMMETRIC, BANDED) SYMV(t##spmv, E, SYMMETRIC, PACKED) SYR(t##spr, E, SYMMETRIC, PACKED)
#define IN_COMPLEXES(t, E) \
  GER(t##geru, E, false) GER(t##gerc, E, true) \
  SYMV(t##hemv, E, HERMITIAN, IN_PLACE) SYMV(t##hbmv, E, HERMITIAN, BANDED) SYMV(t##hpmv, E, HERMITIAN, PACKED) \
  SYR(t##her, E, HERMITIAN, IN_PLACE) SYR(t##hpr, E, HERMITIAN, PACKED)
// clang-format on

FOR_ALL(IN_ALL)
FOR_REALS(IN_REALS)
FOR_COMPLEXES(IN_COMPLEXES)
BATCHED_GEMVS(hsh, F16, F16, F32)
BATCHED_GEMVS(hss, F16, F32, F32)
BATCHED_GEMVS(tst, BF16, BF16, F32)
BATCHED_GEMVS(tss, BF16, F32, F32)
