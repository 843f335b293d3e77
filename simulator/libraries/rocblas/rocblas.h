/* The functions of rocBLAS that the shim calls, with the checks and the early returns of rocBLAS 4. */
#pragma once

#include "libraries/common/matrix.h"

#include <math.h>

typedef enum {
  rocblas_status_success,
  rocblas_status_invalid_handle,
  rocblas_status_not_implemented,
  rocblas_status_invalid_pointer,
  rocblas_status_invalid_size,
  rocblas_status_memory_error,
  rocblas_status_internal_error,
  rocblas_status_invalid_value = 11,
} rocblas_status;

typedef enum { rocblas_operation_none = 111, rocblas_operation_transpose, rocblas_operation_conjugate_transpose } Op;
typedef enum { rocblas_fill_upper = 121, rocblas_fill_lower } Fill;
typedef enum { rocblas_diagonal_non_unit = 131, rocblas_diagonal_unit } Diagonal;
typedef enum { rocblas_side_left = 141, rocblas_side_right } Side;

typedef struct {
  int device;
  hipStream_t stream;
  bool has_device_scalars, has_given_workspace;
  void *workspace;
  size_t workspace_size;
} *rocblas_handle;

INLINE bool is_operation(Op op) { return op >= rocblas_operation_none && op <= rocblas_operation_conjugate_transpose; }
INLINE bool is_side(Side side) { return side == rocblas_side_left || side == rocblas_side_right; }
INLINE bool is_complex(Element element) { return element == C32 || element == C64; }
INLINE Element real_part(Element element) { return element == C32 ? F32 : element == C64 ? F64 : element; }

/* By which BLAS finds the largest element. */
INLINE double size_in_blas(Number number) { return fabs(creal(number)) + fabs(cimag(number)); }

INLINE Element element_of(unsigned datatype) {
  static const Element elements[] = {[150] = F16, [151] = F32, [152] = F64, [154] = C32,
                                     [155] = C64, [160] = I8,  [162] = I32, [168] = BF16};
  return datatype < COUNT(elements) ? elements[datatype] : NO_ELEMENT;
}

/* Each makes a view from a call's arguments. It has no element if a constant among them is invalid. */

/* The view of `rows` and `columns` that the operation gives of a stored matrix. */
INLINE View operand(Op op, Element element, const void *address, int rows, int columns, int step) {
  return (View){is_operation(op) ? element : NO_ELEMENT,
                address,
                rows,
                columns,
                step,
                .is_transposed = op != rocblas_operation_none,
                .is_conjugated = op == rocblas_operation_conjugate_transpose};
}

INLINE View plain(Element element, const void *address, int rows, int columns, int step) {
  return operand(rocblas_operation_none, element, address, rows, columns, step);
}

/* `width` is the number of diagonals beside the main one, for a banded matrix. */
INLINE View triangle(View view, Fill fill, Kind kind, Storage storage, int width) {
  if (fill != rocblas_fill_upper && fill != rocblas_fill_lower) view.element = NO_ELEMENT;
  view.kind = kind;
  view.storage = storage;
  *(fill == rocblas_fill_lower ? &view.below : &view.above) = storage == BANDED ? width : view.rows;
  return view;
}

INLINE View triangular(View view, Fill fill, Diagonal diagonal, Storage storage, int width) {
  if (diagonal != rocblas_diagonal_unit && diagonal != rocblas_diagonal_non_unit) view.element = NO_ELEMENT;
  return triangle(view, fill, diagonal == rocblas_diagonal_unit ? UNIT_TRIANGULAR : SOME_DIAGONALS, storage, width);
}

INLINE View batched(View view, int64_t stride, bool is_indirect) {
  view.batch_stride = stride;
  view.is_indirect = is_indirect;
  return view;
}

INLINE bool has_room(View view) {
  if (view.rows < 0 || view.columns < 0 || view.below < 0 || view.above < 0) return false;
  if (view.storage != IN_PLACE) return view.storage == PACKED || view.step > view.below + view.above;
  return view.step >= (view.is_transposed ? view.columns : view.rows);
}

/* It has no element if the address is null. */
INLINE Scalar scalar_of(rocblas_handle handle, Element element, const void *address) {
  return handle && address ? scalar_at(element, address, handle->has_device_scalars) : (Scalar){0};
}

#define FIXED(number) ((Scalar){F64, .value = (number)})

/* Whether the scalar is known at the call to be this. */
INLINE bool is_known(Scalar scalar, Number value) { return !scalar.device_address && scalar.value == value; }

void drop_workspace(rocblas_handle handle);
/* Makes room in the handle's workspace, and submits a use of it. */
rocblas_status use_workspace(rocblas_handle handle, size_t size);
/* Ends the process on a chip that has no kernels. */
void load_kernels(void);

rocblas_status submit_task(rocblas_handle handle, void (*run)(void *), const void *task, size_t size);
#define SUBMIT(run, task) submit_task(handle, run, &(task), sizeof(task))

/* Returns the status of a call that fails these checks. `has_sizes` is for those that the views do not show. */
#define CHECK(has_sizes, ...)                                                                                          \
  REQUIRE(handle, rocblas_status_invalid_handle);                                                                      \
  const View checked[] = {__VA_ARGS__};                                                                                \
  for (size_t i = 0; i < COUNT(checked); i++) REQUIRE(checked[i].element, rocblas_status_invalid_value);               \
  for (size_t i = 0; i < COUNT(checked); i++) REQUIRE(has_room(checked[i]), rocblas_status_invalid_size);              \
  REQUIRE(has_sizes, rocblas_status_invalid_size)

/* d = alpha * a * b + beta * c for each member of a batch. An update of rank two also adds the first term's mirror. */
typedef struct {
  Scalar alpha;
  View a, b;
  Scalar beta;
  View c, d;
  int count;
  bool is_rank_two;
} Product;

/* Makes the early returns and the checks of pointers that all such calls have. */
rocblas_status submit_product(rocblas_handle handle, Product product);

/* a * x = alpha * b for a triangular `a`, where x replaces b. */
rocblas_status submit_solve(rocblas_handle handle, View a, Scalar alpha, View b, int count);

#define FOR_REALS(DEFINE) DEFINE(s, F32) DEFINE(d, F64)
#define FOR_COMPLEXES(DEFINE) DEFINE(c, C32) DEFINE(z, C64)
#define FOR_ALL(DEFINE) FOR_REALS(DEFINE) FOR_COMPLEXES(DEFINE)
#define FUNCTION(name, ...) EXPORT rocblas_status rocblas_##name(rocblas_handle handle, __VA_ARGS__)
