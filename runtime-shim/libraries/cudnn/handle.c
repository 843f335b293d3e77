/* Handles, versions and the names of statuses. */
#include "libraries/cudnn/cudnn.h"

#include "libraries/common/spares.h"

Miopen rocm;

static const RocmFunction functions[] = {MIOPEN_FUNCTIONS(ROCM_ROW)};
static const RocmLibrary library = {"MIOpen", "miopen-hip", MIOPEN_FILES, functions, COUNT_OF(functions)};

cudnnStatus_t from_miopen(int status) {
  switch (status) {
  case miopenStatusSuccess: return CUDNN_STATUS_SUCCESS;
  case NO_SPARE:
  case miopenStatusNotInitialized: return NOT_INITIALIZED;
  case miopenStatusInvalidValue:
  case miopenStatusBadParm: return INVALID_VALUE;
  case miopenStatusAllocFailed: return STATUS(ALLOC_FAILED);
  case miopenStatusNotImplemented:
  case miopenStatusUnsupportedOp: return NOT_SUPPORTED;
  default: return STATUS(INTERNAL_ERROR);
  }
}

/* MIOpen looks the device up anew whenever it is given a stream. */
cudnnStatus_t use_stream(cudnnHandle_t handle) {
  hipStream_t stream = NULL;
  REQUIRE_OR(NOT_INITIALIZED, handle->miopen);
  REQUIRE_OR(STATUS(EXECUTION_FAILED), queue_enter(handle->queue, &stream));
  if (stream != handle->miopen_stream) TRY(MIOPEN(SetStream, handle->miopen, stream));
  handle->miopen_stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

static int create(void **handle) { return rocm.miopenCreateWithStream(handle, NULL); }
static Spares spares = {"MIOpen", "call cudnnCreate", create, 1, .lock = LOCK_INITIALIZER};

/* It succeeds without MIOpen, which only convolutions need. JAX compiles nothing unless it has a handle. */
cudnnStatus_t do_cudnnCreate(cudnnHandle_t *handle) {
  REQUIRE(handle);
  struct cudnnContext made = {.lock = LOCK_INITIALIZER};
  REQUIRE_OR(NOT_INITIALIZED, driver_context(&made.queue.context));
  if (rocm_start(&library, &made.queue.context)) TRY(from_miopen(spares_take(&spares, &made.miopen)));
  *handle = COPY_OF(made);
  if (*handle) return CUDNN_STATUS_SUCCESS;
  if (made.miopen) rocm.miopenDestroy(made.miopen);
  return STATUS(ALLOC_FAILED);
}

cudnnStatus_t do_cudnnDestroy(cudnnHandle_t handle) {
  int status = handle && handle->miopen && queue_is_alive(handle->queue) ? rocm.miopenDestroy(handle->miopen)
                                                                         : miopenStatusSuccess;
  if (handle) free(handle->choices);
  free(handle);
  return from_miopen(status);
}

cudnnStatus_t do_cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  REQUIRE(handle);
  HOLD(&handle->lock);
  handle->queue.stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnGetStream(cudnnHandle_t handle, cudaStream_t *stream) {
  REQUIRE(handle && stream);
  *stream = handle->queue.stream;
  return CUDNN_STATUS_SUCCESS;
}

size_t do_cudnnGetVersion(void) {
  return release.major * (release.major < 9 ? 1000 : 10000) + release.minor * 100 + release.patch;
}

size_t do_cudnnGetCudartVersion(void) { return release.major < 9 ? 12020 : 13020; }

cudnnStatus_t do_cudnnGetProperty(libraryPropertyType property, int *value) {
  return release_property(property, value) ? CUDNN_STATUS_SUCCESS : INVALID_VALUE;
}

const char *do_cudnnGetErrorString(cudnnStatus_t status) {
  const char *name = release_constant_name(STATUS_TYPE, status);
  return name ? name : "CUDNN_UNKNOWN_STATUS";
}

/* The message is always empty, as errors have already gone to standard error. */
void do_cudnnGetLastErrorString(char *message, size_t size) {
  if (message && size) message[0] = 0;
}

/* NVIDIA's cuDNN is several libraries, and each of these loads one. */
cudnnStatus_t do_cudnnGraphVersionCheck(void) { return CUDNN_STATUS_SUCCESS; }
cudnnStatus_t do_cudnnOpsVersionCheck(void) { return CUDNN_STATUS_SUCCESS; }
cudnnStatus_t do_cudnnCnnVersionCheck(void) { return CUDNN_STATUS_SUCCESS; }
cudnnStatus_t do_cudnnAdvVersionCheck(void) { return CUDNN_STATUS_SUCCESS; }
