#include "libraries/rocblas/rocblas.h"

#include <math.h>

typedef struct {
  View x, y;
  Scalar alpha;
  void *result;
  bool is_result_on_device, is_norm;
} Task;

static void run_axpy(void *argument) {
  const Task *task = argument;
  Number alpha = value_of(task->alpha);
  if (alpha == 0) return;
  Matrix x = load(task->x), y = load(task->y);
  for (int64_t i = 0; i < x.rows; i++) y.at[i] += times(alpha, x.at[i]);
  store(task->y, y);
  free(x.at);
  free(y.at);
}

static void run_scal(void *argument) {
  const Task *task = argument;
  Number alpha = value_of(task->alpha);
  Matrix x = load(task->x);
  for (int64_t i = 0; i < x.rows; i++) x.at[i] = times(alpha, x.at[i]);
  store(task->x, x);
  free(x.at);
}

static void run_reduction(void *argument) {
  const Task *task = argument;
  Matrix x = load(task->x), y = load(task->y);
  double sum = 0;
  for (int64_t i = 0; i < x.rows; i++) sum += creal(x.at[i]) * creal(y.at[i]);
  if (task->is_norm) sum = sqrt(sum);
  if (task->is_result_on_device)
    store_number(task->x.element, task->result, 0, sum);
  else
    encode(task->x.element, task->result, sum);
  free(x.at);
  free(y.at);
}

static rocblas_status axpy(rocblas_handle handle, const void *alpha, View x, View y) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  if (x.rows <= 0) return rocblas_status_success;
  REQUIRE(alpha, rocblas_status_invalid_pointer);
  Task task = {x, y, .alpha = scalar_of(handle, x.element, alpha)};
  if (is_known(task.alpha, 0)) return rocblas_status_success;
  REQUIRE(x.address && y.address, rocblas_status_invalid_pointer);
  return SUBMIT(run_axpy, task);
}

static rocblas_status scal(rocblas_handle handle, const void *alpha, View x) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  if (x.rows <= 0 || x.step <= 0) return rocblas_status_success;
  REQUIRE(alpha && x.address, rocblas_status_invalid_pointer);
  Task task = {x, .alpha = scalar_of(handle, x.element, alpha)};
  return SUBMIT(run_scal, task);
}

/* A result on the host makes the call wait. */
static rocblas_status reduce(rocblas_handle handle, View x, View y, void *result, bool is_norm) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  if (x.rows <= 0 || (is_norm && x.step <= 0)) x.rows = y.rows = 0;
  REQUIRE(result && (x.rows == 0 || (x.address && y.address)), rocblas_status_invalid_pointer);
  Task task = {x, y, .result = result, handle->has_device_scalars, is_norm};
  rocblas_status status = SUBMIT(run_reduction, task);
  if (status != rocblas_status_success || task.is_result_on_device) return status;
  return services()->synchronize(handle->stream) == hipSuccess ? status : rocblas_status_internal_error;
}

static rocblas_status gemv(rocblas_handle handle, Element element, Op op, int m, int n, const void *alpha,
                           const void *a, int lda, const void *x, int incx, const void *beta, void *y, int incy) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  REQUIRE(is_operation(op), rocblas_status_invalid_value);
  REQUIRE(m >= 0 && n >= 0 && lda >= m && lda >= 1 && incx && incy, rocblas_status_invalid_size);
  if (!m || !n) return rocblas_status_success;
  int rows = op == rocblas_operation_none ? m : n, columns = op == rocblas_operation_none ? n : m;
  View result = column_vector(element, y, rows, incy);
  Product product = {operand(op, element, a, rows, columns, lda), column_vector(element, x, columns, incx), result,
                     result, .count = 1};
  return submit_product(handle, product, element, alpha, beta);
}

#define VECTOR(E, x) column_vector(E, x, n, inc##x)

#define VECTORS(letter, E)                                                                                             \
  EXPORT rocblas_status rocblas_##letter##axpy(rocblas_handle handle, int n, const void *alpha, const void *x,         \
                                               int incx, void *y, int incy) {                                          \
    return axpy(handle, alpha, VECTOR(E, x), VECTOR(E, y));                                                            \
  }                                                                                                                    \
  EXPORT rocblas_status rocblas_##letter##scal(rocblas_handle handle, int n, const void *alpha, void *x, int incx) {   \
    return scal(handle, alpha, VECTOR(E, x));                                                                          \
  }                                                                                                                    \
  EXPORT rocblas_status rocblas_##letter##dot(rocblas_handle handle, int n, const void *x, int incx, const void *y,    \
                                              int incy, void *result) {                                                \
    return reduce(handle, VECTOR(E, x), VECTOR(E, y), result, false);                                                  \
  }                                                                                                                    \
  EXPORT rocblas_status rocblas_##letter##nrm2(rocblas_handle handle, int n, const void *x, int incx, void *result) {  \
    return reduce(handle, VECTOR(E, x), VECTOR(E, x), result, true);                                                   \
  }                                                                                                                    \
  EXPORT rocblas_status rocblas_##letter##gemv(rocblas_handle handle, Op op, int m, int n, const void *alpha,          \
                                               const void *a, int lda, const void *x, int incx, const void *beta,      \
                                               void *y, int incy) {                                                    \
    return gemv(handle, E, op, m, n, alpha, a, lda, x, incx, beta, y, incy);                                           \
  }

VECTORS(s, F32)
VECTORS(d, F64)
