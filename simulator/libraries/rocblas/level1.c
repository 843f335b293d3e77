/* Operations on vectors. */
#include "libraries/rocblas/rocblas.h"

#include <math.h>

typedef enum { AXPY, SCAL, COPY, SWAP, ROT, ROTM } Change;

typedef struct {
  Change change;
  View x, y;
  /* alpha; or a rotation's cosine and sine; or the flag and the four numbers of a modified one. */
  Scalar scalars[5];
} Changing;

static void rotate_modified(const Number *h, Number *x, Number *y) {
  double flag = creal(h[0]);
  if (flag == -2) return;
  Number new_x = (flag == 0 ? 1 : h[1]) * *x + (flag == 1 ? 1 : h[3]) * *y;
  *y = (flag == 1 ? -1 : h[2]) * *x + (flag == 0 ? 1 : h[4]) * *y;
  *x = new_x;
}

static void change_pair(Change change, const Number *scalars, Number *x, Number *y) {
  Number old_x = *x, old_y = *y;
  switch (change) {
  case AXPY: *y += scalars[0] == 0 ? 0 : times(scalars[0], old_x); break;
  case SCAL: *y = times(scalars[0], old_y); break;
  case COPY: *y = old_x; break;
  case SWAP: *x = old_y, *y = old_x; break;
  case ROTM: rotate_modified(scalars, x, y); break;
  case ROT:
    *x = times(creal(scalars[0]), old_x) + times(scalars[1], old_y);
    *y = times(creal(scalars[0]), old_y) - times(conj(scalars[1]), old_x);
  }
}

static void run_change(void *argument) {
  const Changing *task = argument;
  Number scalars[COUNT(task->scalars)];
  for (size_t i = 0; i < COUNT(scalars); i++) scalars[i] = value_of(task->scalars[i]);
  Matrix x = load(task->x), y = load(task->y);
  for (int64_t i = 0; i < x.rows; i++) change_pair(task->change, scalars, &x.at[i], &y.at[i]);
  if (task->change >= SWAP) store(task->x, x);
  store(task->y, y);
  free(x.at);
  free(y.at);
}

static rocblas_status change(rocblas_handle handle, Changing task) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  if (task.x.rows <= 0 || (task.change == SCAL && task.x.step <= 0)) return rocblas_status_success;
  REQUIRE(task.scalars[0].element || task.change == COPY || task.change == SWAP, rocblas_status_invalid_pointer);
  if (task.change == AXPY && is_known(task.scalars[0], 0)) return rocblas_status_success;
  REQUIRE(task.x.address && task.y.address, rocblas_status_invalid_pointer);
  return SUBMIT(run_change, task);
}

typedef enum { DOTU, DOTC, NRM2, ASUM, AMAX, AMIN } Reduction;

typedef struct {
  Reduction reduction;
  View x, y;
  Element element;
  void *result;
  bool is_on_device;
} Reducing;

/* Indices count from one. */
static Number reduced(Reduction reduction, Matrix x, Matrix y) {
  Number sum = 0;
  double norm = 0;
  int64_t best = 0;
  for (int64_t i = 0; i < x.rows; i++) {
    double size = size_in_blas(x.at[i]), best_size = size_in_blas(x.at[best]);
    if (reduction == AMAX ? size > best_size : size < best_size) best = i;
    if (reduction == NRM2) norm = hypot(norm, cabs(x.at[i]));
    sum += reduction == ASUM ? size : times(reduction == DOTC ? conj(x.at[i]) : x.at[i], y.at[i]);
  }
  if (reduction >= AMAX) return x.rows ? (double)best + 1 : 0;
  return reduction == NRM2 ? norm : sum;
}

static void run_reduction(void *argument) {
  const Reducing *task = argument;
  Matrix x = load(task->x), y = load(task->y);
  Number result = reduced(task->reduction, x, y);
  if (task->is_on_device)
    store_number(task->element, task->result, 0, result);
  else
    encode(task->element, task->result, result);
  free(x.at);
  free(y.at);
}

/* A result on the host makes the call wait. */
static rocblas_status reduce(rocblas_handle handle, Reduction reduction, View x, View y, Element element,
                             void *result) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  if (x.rows <= 0 || (reduction >= NRM2 && x.step <= 0)) x.rows = y.rows = 0;
  REQUIRE(result && (x.rows == 0 || (x.address && y.address)), rocblas_status_invalid_pointer);
  Reducing task = {reduction, x, y, element, result, handle->has_device_scalars};
  rocblas_status status = SUBMIT(run_reduction, task);
  if (status != rocblas_status_success || task.is_on_device) return status;
  return services()->synchronize(handle->stream) == hipSuccess ? status : rocblas_status_internal_error;
}

#define X const void *x, int incx
#define Y const void *y, int incy
#define VECTOR(E, x) column_vector(E, x, n, inc##x)
#define SCALAR(E, x) scalar_of(handle, E, x)
#define CHANGE(what, E, y, ...) change(handle, (Changing){what, VECTOR(E, x), VECTOR(E, y), {__VA_ARGS__}})
#define REDUCE(what, E, y, Result) reduce(handle, what, VECTOR(E, x), VECTOR(E, y), Result, result)

#define SCAL(name, E, Scale)                                                                                           \
  FUNCTION(name, int n, const void *alpha, X) { return CHANGE(SCAL, E, x, SCALAR(Scale, alpha)); }
#define ROT(name, E, Sine)                                                                                             \
  FUNCTION(name, int n, X, Y, const void *c, const void *s) {                                                          \
    return CHANGE(ROT, E, y, SCALAR(real_part(E), c), SCALAR(Sine, s));                                                \
  }
#define DOT(name, E, what)                                                                                             \
  FUNCTION(name, int n, X, Y, void *result) { return REDUCE(what, E, y, E); }
#define NORMS(t, E)                                                                                                    \
  FUNCTION(t##nrm2, int n, X, void *result) { return REDUCE(NRM2, E, x, real_part(E)); }                               \
  FUNCTION(t##asum, int n, X, void *result) { return REDUCE(ASUM, E, x, real_part(E)); }

#define IN_ALL(t, E)                                                                                                   \
  SCAL(t##scal, E, E)                                                                                                  \
  ROT(t##rot, E, E)                                                                                                    \
  FUNCTION(t##axpy, int n, const void *alpha, X, Y) { return CHANGE(AXPY, E, y, SCALAR(E, alpha)); }                   \
  FUNCTION(t##copy, int n, X, Y) { return CHANGE(COPY, E, y, FIXED(0)); }                                              \
  FUNCTION(t##swap, int n, X, Y) { return CHANGE(SWAP, E, y, FIXED(0)); }                                              \
  FUNCTION(i##t##amax, int n, X, void *result) { return REDUCE(AMAX, E, x, I32); }                                     \
  FUNCTION(i##t##amin, int n, X, void *result) { return REDUCE(AMIN, E, x, I32); }
#define NTH(E, i) SCALAR(E, h ? h + (i) * size_of(E) : NULL)
#define IN_REALS(t, E)                                                                                                 \
  DOT(t##dot, E, DOTU)                                                                                                 \
  NORMS(t, E)                                                                                                          \
  FUNCTION(t##rotm, int n, X, Y, const char *h) {                                                                      \
    return CHANGE(ROTM, E, y, NTH(E, 0), NTH(E, 1), NTH(E, 2), NTH(E, 3), NTH(E, 4));                                  \
  }
#define IN_COMPLEXES(t, E) DOT(t##dotu, E, DOTU) DOT(t##dotc, E, DOTC)

FOR_ALL(IN_ALL)
FOR_REALS(IN_REALS)
FOR_COMPLEXES(IN_COMPLEXES)
NORMS(sc, C32)
NORMS(dz, C64)
SCAL(csscal, C32, F32)
SCAL(zdscal, C64, F64)
ROT(csrot, C32, F32)
ROT(zdrot, C64, F64)

/* The forms whose types are arguments. A scalar or a result has the vectors' type, or that of the arithmetic. */
static bool are_supported(Element x, Element y, Element other, Element compute) {
  bool is_widened = (x == F16 || x == BF16) && compute == F32;
  return x && x == y && (is_widened || (compute == x && x != BF16)) &&
         (other == x || other == compute || other == real_part(x));
}

#define X_EX const void *x, int x_type, int incx
#define Y_EX const void *y, int y_type, int incy
#define TYPES(y_type, compute)                                                                                         \
  Element element = element_of(x_type), other = element_of(type);                                                      \
  REQUIRE(are_supported(element, element_of(y_type), other, compute), rocblas_status_not_implemented)

FUNCTION(axpy_ex, int n, const void *alpha, int type, X_EX, Y_EX, int compute) {
  TYPES(y_type, element_of(compute));
  return CHANGE(AXPY, element, y, SCALAR(other, alpha));
}

FUNCTION(scal_ex, int n, const void *alpha, int type, X_EX, int compute) {
  TYPES(x_type, element_of(compute));
  return CHANGE(SCAL, element, x, SCALAR(other, alpha));
}

FUNCTION(rot_ex, int n, X_EX, Y_EX, const void *c, const void *s, int type, int compute) {
  TYPES(y_type, element_of(compute));
  return CHANGE(ROT, element, y, SCALAR(other, c), SCALAR(other, s));
}

#define DOT_EX(name, what)                                                                                             \
  FUNCTION(name, int n, X_EX, Y_EX, void *result, int type, int compute) {                                             \
    TYPES(y_type, element_of(compute));                                                                                \
    REQUIRE(other == element, rocblas_status_not_implemented);                                                         \
    return REDUCE(what, element, y, other);                                                                            \
  }
DOT_EX(dot_ex, DOTU)
DOT_EX(dotc_ex, DOTC)

FUNCTION(nrm2_ex, int n, X_EX, void *result, int type, int compute) {
  Element element = element_of(x_type), real = real_part(element);
  REQUIRE(real && element_of(type) == real && element_of(compute) == (real == F64 ? F64 : F32),
          rocblas_status_not_implemented);
  return REDUCE(NRM2, element, x, real);
}
