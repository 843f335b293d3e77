/* Operations on matrices, other than gemm. */
#include "libraries/rocblas/rocblas.h"

#define SCALAR(E, x) scalar_of(handle, E, x)
#define MATRIX(x) const void *x, int ld##x
#define M_BY_N(E, x) plain(E, x, m, n, ld##x)
#define ORDER (side == rocblas_side_left ? m : n)

static rocblas_status multiply_from(rocblas_handle handle, Side side, Product p) {
  REQUIRE(!handle || is_side(side), rocblas_status_invalid_value);
  CHECK(true, p.a, p.b, p.c);
  if (side == rocblas_side_right) p = (Product){p.alpha, p.b, p.a, p.beta, p.c, p.d, 1, false};
  return submit_product(handle, p);
}

#define SYMM(name, E, kind)                                                                                            \
  FUNCTION(name, Side side, Fill fill, int m, int n, const void *alpha, MATRIX(a), MATRIX(b), const void *beta,        \
           MATRIX(c)) {                                                                                                \
    View square = triangle(plain(E, a, ORDER, ORDER, lda), fill, kind, IN_PLACE, 0), result = M_BY_N(E, c);            \
    Product p = {SCALAR(E, alpha), square, M_BY_N(E, b), SCALAR(E, beta), result, result, 1, false};                   \
    return multiply_from(handle, side, p);                                                                             \
  }

#define TRIANGLE_START                                                                                                 \
  Side side, Fill fill, Op op, Diagonal diagonal, int m, int n, const void *alpha, MATRIX(a), MATRIX(b)
#define TRIANGLE(E) triangular(operand(op, E, a, ORDER, ORDER, lda), fill, diagonal, IN_PLACE, 0)

static rocblas_status trsm(rocblas_handle handle, Side side, View a, Scalar alpha, View b, int count) {
  REQUIRE(!handle || is_side(side), rocblas_status_invalid_value);
  CHECK(count >= 0, a, b);
  /* x * a = b is solved as transpose(a) * transpose(x) = transpose(b). */
  bool is_left = side == rocblas_side_left;
  return submit_solve(handle, is_left ? a : transposed(a), alpha, is_left ? b : transposed(b), count);
}

#define TRIANGLES(t, E)                                                                                                \
  FUNCTION(t##trmm, TRIANGLE_START, MATRIX(c)) {                                                                       \
    REQUIRE(b != c || ldb == ldc, rocblas_status_invalid_value);                                                       \
    Product p = {SCALAR(E, alpha), TRIANGLE(E), M_BY_N(E, b), FIXED(0), M_BY_N(E, c), M_BY_N(E, c), 1, false};         \
    return multiply_from(handle, side, p);                                                                             \
  }                                                                                                                    \
  FUNCTION(t##trsm, TRIANGLE_START) { return trsm(handle, side, TRIANGLE(E), SCALAR(E, alpha), M_BY_N(E, b), 1); }     \
  FUNCTION(t##trsm_batched, TRIANGLE_START, int count) {                                                               \
    return trsm(handle, side, batched(TRIANGLE(E), 0, true), SCALAR(E, alpha), batched(M_BY_N(E, b), 0, true), count); \
  }

static rocblas_status update(rocblas_handle handle, Op op, Product p) {
  bool is_hermitian = p.c.kind == HERMITIAN;
  Op forbidden = is_hermitian ? rocblas_operation_transpose : rocblas_operation_conjugate_transpose;
  REQUIRE(!handle || op != forbidden || !is_complex(p.c.element), rocblas_status_invalid_value);
  CHECK(true, p.a, p.b, p.c);
  p.b = transposed(p.b);
  p.b.is_conjugated = is_hermitian && op == rocblas_operation_none;
  return submit_product(handle, p);
}

#define UPDATE(E, kind, Alpha, b, is_rank_two)                                                                         \
  View result = triangle(plain(E, c, n, n, ldc), fill, kind, IN_PLACE, 0);                                             \
  return update(handle, op,                                                                                            \
                (Product){SCALAR(Alpha, alpha), operand(op, E, a, n, k, lda), operand(op, E, b, n, k, ld##b),          \
                          SCALAR(SCALE(E, kind), beta), result, result, 1, is_rank_two})
#define SCALE(E, kind) ((kind) == HERMITIAN ? real_part(E) : (E))
#define UPDATE_START Fill fill, Op op, int n, int k, const void *alpha, MATRIX(a)
#define UPDATES(name, E, kind)                                                                                         \
  FUNCTION(name##k, UPDATE_START, const void *beta, MATRIX(c)) { UPDATE(E, kind, SCALE(E, kind), a, false); }          \
  FUNCTION(name##kx, UPDATE_START, MATRIX(b), const void *beta, MATRIX(c)) { UPDATE(E, kind, E, b, false); }           \
  FUNCTION(name##2k, UPDATE_START, MATRIX(b), const void *beta, MATRIX(c)) { UPDATE(E, kind, E, b, true); }

static bool may_overlap(View input, View result) {
  return input.address != result.address || (input.step == result.step && !input.is_transposed);
}

static rocblas_status geam(rocblas_handle handle, Scalar alpha, View a, Scalar beta, View b, View c) {
  CHECK(true, a, b, c);
  REQUIRE(!c.rows || !c.columns || (may_overlap(a, c) && may_overlap(b, c)), rocblas_status_invalid_size);
  return submit_product(handle, (Product){alpha, a, {0}, beta, b, c, 1, false});
}

/* The vector is a band of one diagonal. */
static rocblas_status dgmm(rocblas_handle handle, Side side, View a, View x, View c) {
  REQUIRE(!handle || is_side(side), rocblas_status_invalid_value);
  CHECK(true, a, c);
  View diagonal = {x.element, x.address, x.rows, x.rows, x.step, .kind = SOME_DIAGONALS, BANDED};
  bool is_left = side == rocblas_side_left;
  return submit_product(handle,
                        (Product){FIXED(1), is_left ? diagonal : a, is_left ? a : diagonal, FIXED(0), c, c, 1, false});
}

#define IN_ALL(t, E)                                                                                                   \
  SYMM(t##symm, E, SYMMETRIC)                                                                                          \
  TRIANGLES(t, E)                                                                                                      \
  UPDATES(t##syr, E, SYMMETRIC)                                                                                        \
  FUNCTION(t##geam, Op op_a, Op op_b, int m, int n, const void *alpha, MATRIX(a), const void *beta, MATRIX(b),         \
           MATRIX(c)) {                                                                                                \
    return geam(handle, SCALAR(E, alpha), operand(op_a, E, a, m, n, lda), SCALAR(E, beta),                             \
                operand(op_b, E, b, m, n, ldb), M_BY_N(E, c));                                                         \
  }                                                                                                                    \
  FUNCTION(t##dgmm, Side side, int m, int n, MATRIX(a), const void *x, int incx, MATRIX(c)) {                          \
    return dgmm(handle, side, M_BY_N(E, a), column_vector(E, x, ORDER, incx), M_BY_N(E, c));                           \
  }
#define IN_COMPLEXES(t, E) SYMM(t##hemm, E, HERMITIAN) UPDATES(t##her, E, HERMITIAN)

FOR_ALL(IN_ALL)
FOR_COMPLEXES(IN_COMPLEXES)
