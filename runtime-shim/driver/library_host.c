/* What CUDA's libraries need of the driver beyond its API. */
#include "driver/execution/stream.h"
#include "libraries/common/host.h"

int zluda_hip_major(void) { return hip.major; }

CUresult zluda_device_memory(CUdevice ordinal, size_t *free_size, size_t *total) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  TRY(device_use(device));
  return HIP(hipMemGetInfo, free_size, total);
}

CUresult zluda_enter_stream(CUcontext handle, CUstream stream_handle, hipStream_t *hip_stream) {
  Context *context = NULL;
  TRY(context_find(handle, &context));
  Stream *stream = &context->legacy;
  if (stream_handle == CU_STREAM_PER_THREAD) TRY(per_thread_stream(context, &stream));
  if ((uintptr_t)stream_handle > (uintptr_t)CU_STREAM_PER_THREAD) TRY(stream_find(stream_handle, &stream));
  if (stream->context->device != context->device) return CUDA_ERROR_INVALID_HANDLE;
  TRY(context_use(context));
  if (!hip_stream) return CUDA_SUCCESS;
  *hip_stream = stream->hip;
  return capture_check_work(stream);
}
