/* The life of a context, and each thread's stack of them. */
#include "driver/execution/stream.h"
#include "driver/graph/launches.h"
#include "driver/memory/allocations.h"
#include "driver/memory/pool_cache.h"
#include "driver/module/module.h"
#include "images/images.h"
#include "services/services.h"

#include <stdlib.h>

CUresult context_new(Device *device, Context **context) {
  Context *made = calloc(1, sizeof *made);
  CUcontext handle = made ? handle_create(HANDLE_CONTEXT, made, NULL) : NULL;
  if (!handle) {
    free(made);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  made->handle = handle;
  made->device = device;
  *context = made;
  return CUDA_SUCCESS;
}

void context_activate(Context *context) {
  context->workspace = 0;
  context->legacy = (Stream){.context = context, .id = unique_id()};
  context->sticky = CUDA_SUCCESS;
  context->device->is_used = true;
  context_reset_settings(context);
  context->id = unique_id();
}

void context_deactivate(Context *context) {
  context_drop_local_values(context);
  context->id = 0;
  if (device_use(context->device) != CUDA_SUCCESS) return;
  device_wait(context->device);
  modules_destroy_all(context);
  images_destroy_all(context);
  services_destroy(context);
  events_destroy_all(context);
  streams_destroy_all(context);
  allocations_free_all(context);
  context_disable_peers(context);
  if (context->uploads) hip.hipStreamDestroy(context->uploads);
  if (context->status) hip.hipHostFree(context->status);
  context->uploads = NULL;
  context->status = NULL;
}

CUresult context_after_wait(Context *context, CUresult waited) {
  const StatusBlock *status = context->status;
  CUresult fault = status ? (CUresult)status->trap : CUDA_SUCCESS;
  services_print(context);
  if (!fault && (waited == CUDA_ERROR_ILLEGAL_ADDRESS || waited == CUDA_ERROR_LAUNCH_FAILED)) fault = waited;
  if (!fault) return waited;
  CUresult none = CUDA_SUCCESS;
  atomic_compare_exchange_strong(&context->sticky, &none, fault);
  return context->sticky;
}

CUresult cuCtxCreate_v2(CUcontext *handle, unsigned flags, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(handle && are_context_flags(flags));
  if (this_thread.depth == MAX_CONTEXT_DEPTH) return CUDA_ERROR_OUT_OF_MEMORY;
  Context *context = NULL;
  TRY(context_new(device, &context));
  context->flags = flags;
  context_activate(context);
  *handle = context->handle;
  return cuCtxPushCurrent_v2(*handle);
}

CUresult cuCtxCreate_v3(CUcontext *handle, CUexecAffinityParam *affinity, int count, unsigned flags, CUdevice ordinal) {
  if (affinity && count > 0) return CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY;
  return cuCtxCreate_v2(handle, flags, ordinal);
}

CUresult cuCtxCreate_v4(CUcontext *handle, CUctxCreateParams *params, unsigned flags, CUdevice ordinal) {
  if (!params) return cuCtxCreate_v2(handle, flags, ordinal);
  if (params->cigParams) return UNSUPPORTED("a context shared with a graphics queue (cigParams)");
  return cuCtxCreate_v3(handle, params->execAffinityParams, params->numExecAffinityParams, flags, ordinal);
}

CUresult cuCtxDestroy_v2(CUcontext handle) {
  TRY(enter_thread());
  REQUIRE(handle);
  Context *context = handle_object(handle, HANDLE_CONTEXT);
  if (!context || context == context->device->primary) return CUDA_ERROR_INVALID_CONTEXT;
  context_deactivate(context);
  if (current_context_handle() == handle) this_thread.depth--;
  handle_destroy(handle);
  free(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxAttach(CUcontext *handle, unsigned flags) {
  Context *context = NULL;
  TRY(context_find(NULL, &context));
  REQUIRE(handle && flags == 0);
  context->attachments++;
  *handle = context->handle;
  return CUDA_SUCCESS;
}

/* Whoever created a context detaches too, and the last to do so destroys it. */
CUresult cuCtxDetach(CUcontext handle) {
  TRY(enter_driver());
  Context *context = handle == current_context_handle() ? handle_object(handle, HANDLE_CONTEXT) : NULL;
  if (!context) return CUDA_ERROR_INVALID_CONTEXT;
  return context == context->device->primary || context->attachments-- > 0 ? CUDA_SUCCESS : cuCtxDestroy_v2(handle);
}

CUresult cuCtxPushCurrent_v2(CUcontext handle) {
  TRY(enter_thread());
  REQUIRE(handle);
  if (!handle_object(handle, HANDLE_CONTEXT)) return CUDA_ERROR_INVALID_CONTEXT;
  if (this_thread.depth == MAX_CONTEXT_DEPTH) return CUDA_ERROR_OUT_OF_MEMORY;
  this_thread.contexts[this_thread.depth++] = handle;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *handle) {
  TRY(enter_thread());
  if (this_thread.depth == 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (handle) *handle = current_context_handle();
  this_thread.depth--;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  TRY(enter_thread());
  if (handle && !handle_object(handle, HANDLE_CONTEXT)) return CUDA_ERROR_INVALID_CONTEXT;
  if (this_thread.depth > 0) this_thread.depth--;
  return handle ? cuCtxPushCurrent_v2(handle) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *handle) {
  TRY(enter_thread());
  REQUIRE(handle);
  *handle = current_context_handle();
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize_v2(CUcontext handle) {
  Context *context = NULL;
  TRY(context_find(handle, &context));
  TRY(context_use(context));
  TRY(capture_check_context_wait(context));
  TRY(context_after_wait(context, device_wait(context->device)));
  launches_collect();
  pools_release_surplus(context->device);
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) { return cuCtxSynchronize_v2(NULL); }
CUresult cuCtxCreate(CUcontext *handle, unsigned flags, CUdevice ordinal) {
  return cuCtxCreate_v2(handle, flags, ordinal);
}
CUresult cuCtxDestroy(CUcontext handle) { return cuCtxDestroy_v2(handle); }
CUresult cuCtxPushCurrent(CUcontext handle) { return cuCtxPushCurrent_v2(handle); }
CUresult cuCtxPopCurrent(CUcontext *handle) { return cuCtxPopCurrent_v2(handle); }
