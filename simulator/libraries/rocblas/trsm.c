#include "libraries/rocblas/rocblas.h"

typedef enum { rocblas_fill_upper = 121, rocblas_fill_lower } Fill;
typedef enum { rocblas_diagonal_non_unit = 131, rocblas_diagonal_unit } Diagonal;
typedef enum { rocblas_side_left = 141, rocblas_side_right } Side;

/* a * x = alpha * b, where x replaces b. */
typedef struct {
  View a, b;
  bool is_lower, is_unit;
  int count;
  Scalar alpha;
} Solve;

static void substitute(const Solve *solve, Number alpha, Matrix a, Number *x) {
  for (int64_t step = 0; step < a.rows; step++) {
    int64_t row = solve->is_lower ? step : a.rows - 1 - step;
    double rest = creal(alpha) * creal(x[row]);
    for (int64_t known = solve->is_lower ? 0 : row + 1, left = step; left > 0; known++, left--) {
      rest -= creal(AT(a, row, known)) * creal(x[known]);
    }
    x[row] = solve->is_unit ? rest : rest / creal(AT(a, row, row));
  }
}

static void run_solve(void *task) {
  const Solve *solve = task;
  Number alpha = value_of(solve->alpha);
  for (int i = 0; i < solve->count; i++) {
    View b = member_of(solve->b, i);
    Matrix x = alpha == 0 ? zero_matrix(b.rows, b.columns) : load(b);
    if (alpha != 0) {
      Matrix a = load(member_of(solve->a, i));
      for (int64_t column = 0; column < x.columns; column++) substitute(solve, alpha, a, &AT(x, 0, column));
      free(a.at);
    }
    store(b, x);
    free(x.at);
  }
}

#define PARAMETERS                                                                                                     \
  rocblas_handle handle, Side side, Fill fill, Op op, Diagonal diagonal, int m, int n, const void *alpha,              \
      const void *a, int lda, void *b, int ldb
#define ARGUMENTS handle, side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb

static rocblas_status trsm(PARAMETERS, Element element, int count, bool is_indirect) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  REQUIRE(side - rocblas_side_left <= 1U && fill - rocblas_fill_upper <= 1U, rocblas_status_invalid_value);
  REQUIRE(is_operation(op) && diagonal - rocblas_diagonal_non_unit <= 1U, rocblas_status_invalid_value);
  int order = side == rocblas_side_left ? m : n;
  REQUIRE(m >= 0 && n >= 0 && count >= 0 && lda >= order && ldb >= m, rocblas_status_invalid_size);
  if (!m || !n || !count) return rocblas_status_success;
  REQUIRE(alpha && b, rocblas_status_invalid_pointer);
  Solve solve = {operand(op, element, a, order, order, lda), operand(rocblas_operation_none, element, b, m, n, ldb),
                 .is_unit = diagonal == rocblas_diagonal_unit, count, scalar_of(handle, element, alpha)};
  REQUIRE(a || solve.alpha.value == 0, rocblas_status_invalid_pointer);
  /* x * a = b is solved as transpose(a) * transpose(x) = transpose(b). */
  if (side == rocblas_side_right) {
    solve.a = transposed(solve.a);
    solve.b = transposed(solve.b);
  }
  solve.is_lower = (fill == rocblas_fill_lower) != solve.a.is_transposed;
  solve.a.is_indirect = solve.b.is_indirect = is_indirect;
  /* rocBLAS inverts blocks of 128 by 128 on the diagonal. */
  rocblas_status status = use_workspace(handle, (size_t)count * ((order + 127) / 128) * 128 * 128 * sizeof(double));
  REQUIRE(status == rocblas_status_success, status);
  return SUBMIT(run_solve, solve);
}

EXPORT rocblas_status rocblas_strsm(PARAMETERS) { return trsm(ARGUMENTS, F32, 1, false); }
EXPORT rocblas_status rocblas_dtrsm(PARAMETERS) { return trsm(ARGUMENTS, F64, 1, false); }
EXPORT rocblas_status rocblas_strsm_batched(PARAMETERS, int count) { return trsm(ARGUMENTS, F32, count, true); }
EXPORT rocblas_status rocblas_dtrsm_batched(PARAMETERS, int count) { return trsm(ARGUMENTS, F64, count, true); }
