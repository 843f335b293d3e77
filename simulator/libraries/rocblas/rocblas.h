/* The functions of rocBLAS that the shim calls, with the checks and the early returns of rocBLAS 4. */
#pragma once

#include "libraries/common/matrix.h"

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

typedef struct {
  int device;
  hipStream_t stream;
  bool has_device_scalars, has_given_workspace;
  void *workspace;
  size_t workspace_size;
} *rocblas_handle;

INLINE bool is_operation(Op op) { return op >= rocblas_operation_none && op <= rocblas_operation_conjugate_transpose; }

/* The view of `rows` and `columns` that the operation gives of a stored matrix. */
INLINE View operand(Op op, Element element, const void *address, int rows, int columns, int step) {
  return (View){element,
                address,
                rows,
                columns,
                step,
                .is_transposed = op != rocblas_operation_none,
                .is_conjugated = op == rocblas_operation_conjugate_transpose};
}

INLINE bool has_room(View view) { return view.step >= (view.is_transposed ? view.columns : view.rows); }

INLINE Scalar scalar_of(rocblas_handle handle, Element element, const void *address) {
  return scalar_at(element, address, handle->has_device_scalars);
}

/* Whether the scalar is known at the call to be this. */
INLINE bool is_known(Scalar scalar, Number value) { return !scalar.device_address && scalar.value == value; }

/* Makes room in the handle's workspace, and submits a use of it. */
rocblas_status use_workspace(rocblas_handle handle, size_t size);
/* Ends the process on a chip that has no kernels. */
void load_kernels(void);

rocblas_status submit_task(rocblas_handle handle, void (*run)(void *), const void *task, size_t size);
#define SUBMIT(run, task) submit_task(handle, run, &(task), sizeof(task))

/* d = alpha * a * b + beta * c for each member of a batch, after the checks of pointers that all such calls make. */
typedef struct {
  View a, b, c, d;
  int count;
  Scalar alpha, beta;
} Product;

rocblas_status submit_product(rocblas_handle handle, Product product, Element scale, const void *alpha,
                              const void *beta);
