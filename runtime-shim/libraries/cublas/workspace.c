/* The memory that rocBLAS works in. Left to itself, it frees its workspace to make a larger one, though a captured
   graph may still hold the address; or if it is set to, it adds allocations to the graph. So once a handle has
   been captured, or given a workspace, it uses the program's, or else one of ours that lives as long as the handle. */
#include "libraries/cublas/cublas.h"

/* What rocBLAS starts with on most chips. */
#define FIRST_SIZE ((size_t)32 << 20)

static bool use(cublasHandle_t handle, Workspace workspace) {
  if (handle->workspace.address == workspace.address && handle->workspace.size == workspace.size) return true;
  if (rocm.rocblas_set_workspace(handle->rocblas, workspace.address, workspace.size) != rocblas_status_success)
    return false;
  handle->workspace = workspace;
  return true;
}

/* Each is twice the last, so together they take less than twice what is needed. */
static bool add_own(cublasHandle_t handle) {
  if (handle->own_count == COUNT_OF(handle->own)) return false;
  size_t size = FIRST_SIZE << handle->own_count;
  void *address = queue_allocate(handle->queue, size);
  if (address) handle->own[handle->own_count++] = (Workspace){address, size};
  return address != NULL;
}

static bool use_own(cublasHandle_t handle) {
  return (handle->own_count > 0 || add_own(handle)) && use(handle, handle->own[handle->own_count - 1]);
}

bool workspace_choose(cublasHandle_t handle) {
  if (handle->given.address) return use(handle, handle->given);
  return handle->workspace.address || queue_is_capturing(handle->queue) ? use_own(handle) : true;
}

bool workspace_grow(cublasHandle_t handle) {
  if (!handle->workspace.address) return false;
  return (handle->workspace.address == handle->given.address || add_own(handle)) && use_own(handle);
}

void workspace_free(cublasHandle_t handle) {
  for (size_t i = 0; i < handle->own_count; i++) queue_free(handle->queue, handle->own[i].address);
}

cublasStatus_t do_cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t size) {
  REQUIRE_OR(NOT_INITIALIZED, handle);
  /* rocBLAS needs the alignment that cuBLAS's manual asks for, and cuBLAS does not check. */
  bool is_usable = size > 0 && (uintptr_t)workspace % 256 == 0;
  HOLD(&handle->lock);
  handle->given = is_usable ? (Workspace){workspace, size} : (Workspace){NULL, 0};
  return CUBLAS_STATUS_SUCCESS;
}
