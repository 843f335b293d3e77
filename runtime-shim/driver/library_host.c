/* What CUDA's libraries need of the driver beyond its API. */
#include "driver/graph/capture_state.h"
#include "libraries/common/host.h"

int zluda_hip_major(void) { return hip.major; }

CUresult zluda_describe_gpu(unsigned index, GpuDescription *gpu) {
  TRY(enter_hip());
  for (const Device *device = devices; device < devices + found_count; device++) {
    if (device->index < 0 || (unsigned)device->index != index) continue;
    *gpu = (GpuDescription){
        .device = (CUdevice)(device - devices), .uuid = device->uuid, .attributes = device->attributes};
    return device_name(device, gpu->name, sizeof gpu->name);
  }
  return CUDA_ERROR_INVALID_DEVICE;
}

CUresult zluda_device_memory(CUdevice device, size_t *free_size, size_t *total) {
  TRY(enter_hip());
  if (device < 0 || device >= found_count) return CUDA_ERROR_INVALID_DEVICE;
  TRY(device_use(&devices[device]));
  return HIP(hipMemGetInfo, free_size, total);
}

static CUresult find_stream(CUcontext handle, CUstream stream_handle, Context **context, Stream **stream) {
  TRY(context_find(handle, context));
  *stream = &(*context)->legacy;
  if (stream_handle == CU_STREAM_PER_THREAD) TRY(per_thread_stream(*context, stream));
  if ((uintptr_t)stream_handle > (uintptr_t)CU_STREAM_PER_THREAD) TRY(stream_find(stream_handle, stream));
  return (*stream)->context->device == (*context)->device ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult zluda_enter_stream(CUcontext handle, CUstream stream_handle, hipStream_t *hip_stream) {
  Context *context = NULL;
  Stream *stream = NULL;
  TRY(find_stream(handle, stream_handle, &context, &stream));
  TRY(context_use(context));
  if (!hip_stream) return CUDA_SUCCESS;
  *hip_stream = stream->hip;
  return capture_check_work(stream);
}

CUresult zluda_describe_stream(CUcontext handle, CUstream stream_handle, StreamFacts *facts) {
  Context *context = NULL;
  Stream *stream = NULL;
  TRY(find_stream(handle, stream_handle, &context, &stream));
  *facts = (StreamFacts){stream->own, stream_is_capturing(stream)};
  return CUDA_SUCCESS;
}

bool zluda_hold_off_captures(void) {
  lock_acquire(&capture_lock);
  if (!captures) return true;
  lock_release(&capture_lock);
  return false;
}

void zluda_allow_captures(void) { lock_release(&capture_lock); }
