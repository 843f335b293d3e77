/* A device is never divided, so each context and stream has all of its multiprocessors. */
#include "driver/context/context.h"

static CUresult describe(const Device *device, CUdevResource *resource, CUdevResourceType type) {
  REQUIRE(resource);
  if (type == CU_DEV_RESOURCE_TYPE_INVALID || !constant_name("CUdevResourceType", type))
    return CUDA_ERROR_INVALID_RESOURCE_TYPE;
  if (type != CU_DEV_RESOURCE_TYPE_SM) return UNSUPPORTED("a resource other than multiprocessors");
  *resource = (CUdevResource){type, .sm = {(unsigned)ATTRIBUTE(device, MULTIPROCESSOR_COUNT), 2, 2, 0, 0}};
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetDevResource(CUdevice ordinal, CUdevResource *resource, CUdevResourceType type) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  return describe(device, resource, type);
}

CUresult cuCtxGetDevResource(CUcontext handle, CUdevResource *resource, CUdevResourceType type) {
  Context *context = NULL;
  TRY(context_find(handle, &context));
  return describe(context->device, resource, type);
}

CUresult cuStreamGetDevResource(CUstream stream, CUdevResource *resource, CUdevResourceType type) {
  CUcontext context = NULL;
  TRY(cuStreamGetCtx(stream, &context));
  return cuCtxGetDevResource(context, resource, type);
}
