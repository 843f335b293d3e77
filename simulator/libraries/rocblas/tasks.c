/* Work on a handle's stream and in its workspace. rocSOLVER has this file too. */
#include "libraries/rocblas/rocblas.h"

void drop_workspace(rocblas_handle handle) {
  if (!handle->has_given_workspace && handle->workspace) services()->free(handle->workspace);
  handle->workspace = NULL;
  handle->workspace_size = 0;
}

static void touch(void *task) { services()->write(*(void **)task, &(uint8_t){0xdb}, 1); }

/* rocBLAS frees its own workspace to make a larger one, whatever still refers to it. */
rocblas_status use_workspace(rocblas_handle handle, size_t size) {
  if (size > handle->workspace_size) {
    REQUIRE(!handle->has_given_workspace, rocblas_status_memory_error);
    drop_workspace(handle);
    REQUIRE(services()->allocate(&handle->workspace, size) == hipSuccess, rocblas_status_memory_error);
    handle->workspace_size = size;
  }
  return submit_task(handle, touch, (const void *)&handle->workspace, sizeof handle->workspace);
}

rocblas_status submit_task(rocblas_handle handle, void (*run)(void *), const void *task, size_t size) {
  int device = 0;
  services()->get_device(&device);
  if (device != handle->device) fatal("a rocBLAS handle of device %d is used on device %d", handle->device, device);
  bool is_queued = services()->submit(handle->stream, run, task, size) == hipSuccess;
  return is_queued ? rocblas_status_success : rocblas_status_internal_error;
}
