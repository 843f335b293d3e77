#include "libraries/rocblas/rocblas.h"

EXPORT rocblas_status rocblas_create_handle(rocblas_handle *handle) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  /* As in later releases. */
  if (strncmp(services()->chip(), "gfx12", strlen("gfx12")) == 0) prepare_hipblaslt();
  *handle = allocate(sizeof **handle);
  services()->get_device(&(*handle)->device);
  return rocblas_status_success;
}

EXPORT rocblas_status rocblas_set_workspace(rocblas_handle handle, void *address, size_t size) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  drop_workspace(handle);
  handle->has_given_workspace = address && size;
  if (!handle->has_given_workspace) return rocblas_status_success;
  handle->workspace = address;
  handle->workspace_size = size;
  return rocblas_status_success;
}

void load_kernels(void) {
  if (find_index("ROCBLAS_TENSILE_LIBPATH") != OWN_INDEX)
    fatal("rocBLAS has no kernels for %s, which ends the process", services()->chip());
}

EXPORT rocblas_status rocblas_destroy_handle(rocblas_handle handle) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  drop_workspace(handle);
  free(handle);
  return rocblas_status_success;
}

EXPORT rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream) {
  REQUIRE(handle, rocblas_status_invalid_handle);
  /* rocBLAS asks whether the old one is capturing. */
  if (stream != handle->stream) services()->is_capturing(handle->stream);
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
