#include "libraries/rocblas/rocblas.h"

EXPORT rocblas_status rocblas_create_handle(rocblas_handle *handle) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  *handle = allocate(sizeof **handle);
  services()->get_device(&(*handle)->device);
  return rocblas_status_success;
}

EXPORT rocblas_status rocblas_destroy_handle(rocblas_handle handle) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  free(handle);
  return rocblas_status_success;
}

EXPORT rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  handle->stream = stream;
  return rocblas_status_success;
}

EXPORT rocblas_status rocblas_set_pointer_mode(rocblas_handle handle, unsigned mode) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  REQUIRE(mode <= 1, rocblas_status_invalid_value);
  handle->has_device_scalars = mode;
  return rocblas_status_success;
}

/* The mode allows sums in any order. Ours always have the same order, so it changes nothing. */
EXPORT rocblas_status rocblas_set_atomics_mode(rocblas_handle handle, unsigned mode) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  return mode <= 1 ? rocblas_status_success : rocblas_status_invalid_value;
}

rocblas_status submit_task(rocblas_handle handle, void (*run)(void *), const void *task, size_t size) {
  int device = 0;
  services()->get_device(&device);
  if (device != handle->device) fatal("a rocBLAS handle of device %d is used on device %d", handle->device, device);
  bool is_queued = services()->submit(handle->stream, run, task, size) == hipSuccess;
  return is_queued ? rocblas_status_success : rocblas_status_internal_error;
}
