/* Handles and their settings, versions, and status strings. */
#include "libraries/cusparse/cusparse.h"

Rocsparse rocm;

static const RocmFunction functions[] = {ROCSPARSE_FUNCTIONS(ROCM_ROW)};
static const RocmLibrary library = {"rocSPARSE", "rocsparse", ROCSPARSE_FILES, functions, COUNT_OF(functions)};

static const Pair statuses[] = {
    {rocsparse_status_success, CUSPARSE_STATUS_SUCCESS},
    {rocsparse_status_invalid_handle, CUSPARSE_STATUS_NOT_INITIALIZED},
    {rocsparse_status_not_implemented, CUSPARSE_STATUS_NOT_SUPPORTED},
    {rocsparse_status_invalid_pointer, CUSPARSE_STATUS_INVALID_VALUE},
    {rocsparse_status_invalid_size, CUSPARSE_STATUS_INVALID_VALUE},
    {rocsparse_status_invalid_value, CUSPARSE_STATUS_INVALID_VALUE},
    {rocsparse_status_memory_error, CUSPARSE_STATUS_ALLOC_FAILED},
    {rocsparse_status_arch_mismatch, CUSPARSE_STATUS_ARCH_MISMATCH},
};

static const Pair pointer_modes[] = {
    {CUSPARSE_POINTER_MODE_HOST, rocsparse_pointer_mode_host},
    {CUSPARSE_POINTER_MODE_DEVICE, rocsparse_pointer_mode_device},
};

static const StatusText texts[] = {
    {CUSPARSE_STATUS_SUCCESS, "success"},
    {CUSPARSE_STATUS_NOT_INITIALIZED, "initialization error"},
    {CUSPARSE_STATUS_ALLOC_FAILED, "out of memory"},
    {CUSPARSE_STATUS_INVALID_VALUE, "invalid value"},
    {CUSPARSE_STATUS_ARCH_MISMATCH, "architecture mismatch"},
    {CUSPARSE_STATUS_MAPPING_ERROR, "texture memory mapping error"},
    {CUSPARSE_STATUS_EXECUTION_FAILED, "kernel launch failure"},
    {CUSPARSE_STATUS_INTERNAL_ERROR, "internal error"},
    {CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED, "matrix type not supported"},
    {CUSPARSE_STATUS_ZERO_PIVOT, "zero pivot"},
    {CUSPARSE_STATUS_NOT_SUPPORTED, "operation not supported"},
    {CUSPARSE_STATUS_INSUFFICIENT_RESOURCES, "insufficient resources"},
};
#define UNKNOWN_STATUS "unrecognized error code"

cusparseStatus_t from_rocsparse(int status) { return MAP_OR(statuses, status, CUSPARSE_STATUS_INTERNAL_ERROR); }

cusparseStatus_t do_cusparseCreate(cusparseHandle_t *handle) {
  REQUIRE(handle);
  struct cusparseContext made = {.lock = LOCK_INITIALIZER};
  REQUIRE_OR(NOT_INITIALIZED, rocm_start(&library, &made.queue.context));
  TRY(ROCSPARSE(create_handle, &made.rocsparse));
  cusparseStatus_t status = ROCSPARSE(get_version, made.rocsparse, &made.rocsparse_version);
  *handle = status == CUSPARSE_STATUS_SUCCESS ? COPY_OF(made) : NULL;
  if (*handle) return CUSPARSE_STATUS_SUCCESS;
  rocm.rocsparse_destroy_handle(made.rocsparse);
  return status == CUSPARSE_STATUS_SUCCESS ? CUSPARSE_STATUS_ALLOC_FAILED : status;
}

cusparseStatus_t do_cusparseDestroy(cusparseHandle_t handle) {
  int status = handle && queue_is_alive(handle->queue) ? rocm.rocsparse_destroy_handle(handle->rocsparse) : 0;
  free(handle);
  return from_rocsparse(status);
}

cusparseStatus_t do_cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
  REQUIRE(handle);
  HOLD(&handle->lock);
  handle->queue.stream = stream;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t do_cusparseGetStream(cusparseHandle_t handle, cudaStream_t *stream) {
  REQUIRE(handle && stream);
  *stream = handle->queue.stream;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t do_cusparseSetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t mode) {
  REQUIRE(handle && MAP(pointer_modes, mode) != UNMAPPED);
  HOLD(&handle->lock);
  handle->pointer_mode = mode;
  return ROCSPARSE(set_pointer_mode, handle->rocsparse, MAP(pointer_modes, mode));
}

cusparseStatus_t do_cusparseGetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t *mode) {
  REQUIRE(handle && mode);
  *mode = handle->pointer_mode;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t do_cusparseGetVersion(cusparseHandle_t handle, int *version) {
  REQUIRE(handle && version);
  *version = release.major * 1000 + release.minor * 100 + release.patch;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t do_cusparseGetProperty(libraryPropertyType property, int *value) {
  return release_property(property, value) ? CUSPARSE_STATUS_SUCCESS : INVALID_VALUE;
}

const char *do_cusparseGetErrorName(cusparseStatus_t status) {
  const char *name = release_constant_name(STATUS_TYPE, status);
  return name ? name : UNKNOWN_STATUS;
}

const char *do_cusparseGetErrorString(cusparseStatus_t status) { return TEXT_OF(texts, status, UNKNOWN_STATUS); }
