/* The batched functions of rocSOLVER that the shim calls, by the methods of LAPACK's unblocked routines. */
#include "libraries/rocblas/rocblas.h"

#include <math.h>

/* One member of a batch at a time. Pivots and statuses count from one. */
typedef struct Job {
  /* Gives LAPACK's `info`. */
  int (*run)(const struct Job *job, int *pivots, Matrix a, Matrix b);
  View a, b;
  int count;
  int *pivots, *infos;
  int64_t pivot_stride;
  bool changes_a;
} Job;

static void swap_rows(Matrix matrix, int64_t one, int64_t other) {
  for (int64_t column = 0; column < matrix.columns; column++) {
    Number kept = AT(matrix, one, column);
    AT(matrix, one, column) = AT(matrix, other, column);
    AT(matrix, other, column) = kept;
  }
}

static int64_t order_of(Matrix a) { return a.rows < a.columns ? a.rows : a.columns; }

static int first_zero_on_diagonal(Matrix a) {
  for (int i = 0; i < order_of(a); i++) {
    if (AT(a, i, i) == 0) return i + 1;
  }
  return 0;
}

static int getrf(const Job *job, int *pivots, Matrix a, Matrix b) {
  (void)job, (void)b;
  for (int64_t k = 0; k < order_of(a); k++) {
    int64_t best = k;
    for (int64_t row = k; pivots && row < a.rows; row++) {
      if (size_in_blas(AT(a, row, k)) > size_in_blas(AT(a, best, k))) best = row;
    }
    if (pivots) store_number(I32, pivots, k, (double)best + 1);
    swap_rows(a, k, best);
    for (int64_t row = k + 1; AT(a, k, k) != 0 && row < a.rows; row++) {
      Number factor = AT(a, row, k) = over(AT(a, row, k), AT(a, k, k));
      for (int64_t column = k + 1; column < a.columns; column++) AT(a, row, column) -= times(factor, AT(a, k, column));
    }
  }
  return first_zero_on_diagonal(a);
}

static void permute(Matrix b, const int *pivots, bool is_backward) {
  for (int64_t step = 0; pivots && step < b.rows; step++) {
    int64_t row = is_backward ? b.rows - 1 - step : step, other = (int64_t)creal(load_number(I32, pivots, row)) - 1;
    if (other < 0 || other >= b.rows) fatal("rocSOLVER is given a pivot that is out of range");
    swap_rows(b, row, other);
  }
}

/* The factors have been loaded as the operation sees them. */
static int getrs(const Job *job, int *pivots, Matrix a, Matrix b) {
  bool is_plain = !job->a.is_transposed;
  if (is_plain) permute(b, pivots, false);
  substitute(a, true, is_plain, b);
  substitute(a, false, !is_plain, b);
  if (!is_plain) permute(b, pivots, true);
  return 0;
}

static int getri(const Job *job, int *pivots, Matrix a, Matrix b) {
  for (int64_t i = 0; i < b.rows * b.columns; i++) b.at[i] = i % (b.rows + 1) == 0;
  getrs(job, pivots, a, b);
  return first_zero_on_diagonal(a);
}

/* Turns column k into a Householder vector, whose first element is an implied one, and gives its factor. */
static Number make_reflector(Matrix a, int64_t k) {
  Number head = AT(a, k, k);
  double rest = 0;
  for (int64_t row = k + 1; row < a.rows; row++) rest = hypot(rest, cabs(AT(a, row, k)));
  if (rest == 0 && cimag(head) == 0) return 0;
  double length = -copysign(hypot(rest, cabs(head)), creal(head));
  for (int64_t row = k + 1; row < a.rows; row++) AT(a, row, k) = over(AT(a, row, k), head - length);
  AT(a, k, k) = length;
  return (length - head) / length;
}

static void reflect(Matrix a, int64_t k, Number tau, Number *column) {
  Number product = column[k];
  for (int64_t row = k + 1; row < a.rows; row++) product += conj(AT(a, row, k)) * column[row];
  product *= conj(tau);
  column[k] -= product;
  for (int64_t row = k + 1; row < a.rows; row++) column[row] -= AT(a, row, k) * product;
}

/* The reflections are applied to `b` too. */
static void factor_qr(Matrix a, Number *taus, Matrix b) {
  for (int64_t k = 0; k < order_of(a); k++) {
    Number tau = make_reflector(a, k);
    for (int64_t column = k + 1; column < a.columns; column++) reflect(a, k, tau, &AT(a, 0, column));
    for (int64_t column = 0; column < b.columns; column++) reflect(a, k, tau, &AT(b, 0, column));
    if (taus) taus[k] = tau;
  }
}

static int geqrf(const Job *job, int *pivots, Matrix a, Matrix taus) {
  (void)job, (void)pivots;
  factor_qr(a, taus.at, (Matrix){0});
  return 0;
}

static int gels(const Job *job, int *pivots, Matrix a, Matrix b) {
  (void)job, (void)pivots;
  factor_qr(a, NULL, b);
  int info = first_zero_on_diagonal(a);
  if (info == 0) substitute(a, false, false, b);
  return info;
}

static void run_job(void *task) {
  const Job *job = task;
  for (int i = 0; i < job->count; i++) {
    Matrix a = load(member_of(job->a, i)), b = load(member_of(job->b, i));
    int info = job->run(job, job->pivots ? job->pivots + i * job->pivot_stride : NULL, a, b);
    if (job->infos) store_number(I32, job->infos, i, info);
    if (job->changes_a) store(member_of(job->a, i), a);
    store(member_of(job->b, i), b);
    free(a.at);
    free(b.at);
  }
}

static bool is_empty(View view) { return !view.rows || !view.columns; }

static rocblas_status submit(rocblas_handle handle, Job job, bool needs_pivots) {
  CHECK(job.count >= 0, job.a, job.b);
  REQUIRE((job.a.address || is_empty(job.a)) && (job.b.address || is_empty(job.b)), rocblas_status_invalid_pointer);
  REQUIRE(job.pivots || !needs_pivots || is_empty(job.a), rocblas_status_invalid_pointer);
  REQUIRE(job.infos || !job.count || job.run == getrs || job.run == geqrf, rocblas_status_invalid_pointer);
  if (!job.count) return rocblas_status_success;
  rocblas_status status = use_workspace(handle, job.count * sizeof(void *));
  return status == rocblas_status_success ? SUBMIT(run_job, job) : status;
}

#define ROUTINE(name, ...) EXPORT rocblas_status rocsolver_##name(rocblas_handle handle, __VA_ARGS__, int count)
#define MATRIX(x) const void *x, int ld##x
#define PIVOTS int *pivots, int64_t stride
#define BATCH(E, x, rows, columns) batched(plain(E, x, rows, columns, ld##x), 0, true)
#define NOTHING(E) plain(E, NULL, 0, 0, 0)

#define ROUTINES(t, E)                                                                                                 \
  ROUTINE(t##getrf_batched, int m, int n, MATRIX(a), PIVOTS, int *infos) {                                             \
    return submit(handle, (Job){getrf, BATCH(E, a, m, n), NOTHING(E), count, pivots, infos, stride, true}, true);      \
  }                                                                                                                    \
  ROUTINE(t##getrf_npvt_batched, int m, int n, MATRIX(a), int *infos) {                                                \
    return submit(handle, (Job){getrf, BATCH(E, a, m, n), NOTHING(E), count, NULL, infos, 0, true}, false);            \
  }                                                                                                                    \
  ROUTINE(t##getrs_batched, Op op, int n, int columns, MATRIX(a), PIVOTS, MATRIX(b)) {                                 \
    View factors = batched(operand(op, E, a, n, n, lda), 0, true);                                                     \
    return submit(handle, (Job){getrs, factors, BATCH(E, b, n, columns), count, pivots, NULL, stride, false}, true);   \
  }                                                                                                                    \
  ROUTINE(t##getri_outofplace_batched, int n, MATRIX(a), PIVOTS, MATRIX(c), int *infos) {                              \
    Job job = {getri, BATCH(E, a, n, n), BATCH(E, c, n, n), count, pivots, infos, stride, false};                      \
    return submit(handle, job, true);                                                                                  \
  }                                                                                                                    \
  ROUTINE(t##getri_npvt_outofplace_batched, int n, MATRIX(a), MATRIX(c), int *infos) {                                 \
    return submit(handle, (Job){getri, BATCH(E, a, n, n), BATCH(E, c, n, n), count, NULL, infos, 0, false}, false);    \
  }                                                                                                                    \
  ROUTINE(t##geqrf_ptr_batched, int m, int n, MATRIX(a), const void *tau) {                                            \
    int ldtau = m < n ? m : n;                                                                                         \
    return submit(handle, (Job){geqrf, BATCH(E, a, m, n), BATCH(E, tau, ldtau, 1), count, .changes_a = true}, false);  \
  }                                                                                                                    \
  /* Only the tall and plain case is simulated. */                                                                     \
  ROUTINE(t##gels_batched, Op op, int m, int n, int columns, MATRIX(a), MATRIX(b), int *infos) {                       \
    REQUIRE(op == rocblas_operation_none && m >= n, rocblas_status_not_implemented);                                   \
    Job job = {gels, BATCH(E, a, m, n), BATCH(E, b, m, columns), count, NULL, infos, 0, true};                         \
    return submit(handle, job, false);                                                                                 \
  }

FOR_ALL(ROUTINES)
