/* The products and the triangular solves to which the routines of levels 2 and 3 come down. */
#include "libraries/rocblas/rocblas.h"

static void run_product(void *task) {
  const Product *p = task;
  Number alpha = value_of(p->alpha), beta = value_of(p->beta);
  for (int i = 0; i < p->count; i++) {
    /* The mirror brings the other half of c. */
    Matrix result = multiply_add(alpha, member_of(p->a, i), member_of(p->b, i),
                                 p->is_rank_two ? times(0.5, beta) : beta, member_of(p->c, i));
    if (p->is_rank_two) add_mirror(result, p->c.kind);
    store(member_of(p->d, i), result);
    free(result.at);
  }
}

rocblas_status submit_product(rocblas_handle handle, Product p) {
  if (!p.d.rows || !p.d.columns || !p.count) return rocblas_status_success;
  if (p.a.columns == 0) p.alpha = FIXED(0);
  REQUIRE(p.alpha.element && p.beta.element, rocblas_status_invalid_pointer);
  if (is_known(p.alpha, 0) && is_known(p.beta, 1) && p.c.address == p.d.address) return rocblas_status_success;
  REQUIRE(p.d.address && (p.c.address || is_known(p.beta, 0)), rocblas_status_invalid_pointer);
  bool has_factors = p.a.address && (p.b.address || !p.b.element);
  REQUIRE(has_factors || p.alpha.device_address || p.alpha.value == 0, rocblas_status_invalid_pointer);
  return SUBMIT(run_product, p);
}

typedef struct {
  View a, b;
  Scalar alpha;
  int count;
} Solve;

static void run_solve(void *task) {
  const Solve *solve = task;
  Number alpha = value_of(solve->alpha);
  for (int i = 0; i < solve->count; i++) {
    View b = member_of(solve->b, i);
    Matrix x = multiply_add(alpha, b, (View){0}, 0, b);
    if (alpha != 0) {
      Matrix a = load(member_of(solve->a, i));
      substitute(a, (solve->a.below > 0) != solve->a.is_transposed, false, x);
      free(a.at);
    }
    store(b, x);
    free(x.at);
  }
}

rocblas_status submit_solve(rocblas_handle handle, View a, Scalar alpha, View b, int count) {
  if (!b.rows || !b.columns || !count) return rocblas_status_success;
  REQUIRE(alpha.element && b.address && (a.address || alpha.value == 0), rocblas_status_invalid_pointer);
  /* rocBLAS inverts blocks of 128 by 128 on the diagonal. */
  rocblas_status status = use_workspace(handle, (size_t)count * ((a.rows + 127) / 128) * 128 * 128 * sizeof(double));
  REQUIRE(status == rocblas_status_success, status);
  Solve solve = {a, b, alpha, count};
  return SUBMIT(run_solve, solve);
}
