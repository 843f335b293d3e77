/* A device's primary context keeps one handle for good, and is active or not. */
#include "driver/context/context.h"

static Lock lock = LOCK_INITIALIZER;

CUresult cuDevicePrimaryCtxRetain(CUcontext *handle, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(handle);
  lock_acquire(&lock);
  if (!device->primary->id) context_activate(device->primary);
  device->primary->references++;
  lock_release(&lock);
  *handle = device->primary->handle;
  return CUDA_SUCCESS;
}

/* Called with the lock held. The runtime's destructors may call back into the driver, so they run without it. */
static void deactivate(Context *context, bool even_if_retained) {
  lock_release(&lock);
  context_drop_local_values(context);
  lock_acquire(&lock);
  if (!context->id || (context->references > 0 && !even_if_retained)) return;
  context_deactivate(context);
  context->flags = 0;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  lock_acquire(&lock);
  bool was_retained = device->primary->references > 0;
  if (was_retained && --device->primary->references == 0) deactivate(device->primary, false);
  lock_release(&lock);
  return was_retained ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  lock_acquire(&lock);
  deactivate(device->primary, true);
  lock_release(&lock);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice ordinal, unsigned flags) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(are_context_flags(flags));
  device->primary->flags = flags;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice ordinal, unsigned *flags, int *active) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(flags && active);
  *flags = device->primary->flags;
  *active = device->primary->id != 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice ordinal) { return cuDevicePrimaryCtxRelease_v2(ordinal); }
CUresult cuDevicePrimaryCtxReset(CUdevice ordinal) { return cuDevicePrimaryCtxReset_v2(ordinal); }
CUresult cuDevicePrimaryCtxSetFlags(CUdevice ordinal, unsigned flags) {
  return cuDevicePrimaryCtxSetFlags_v2(ordinal, flags);
}
