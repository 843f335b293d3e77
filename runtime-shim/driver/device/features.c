/* Questions about features that devices lack, which a program may ask on any GPU. */
#include "driver/context/context.h"

/* Confining a context to some multiprocessors is a feature of NVIDIA's MPS server. */
CUresult cuDeviceGetExecAffinitySupport(int *is_supported, CUexecAffinityType type, CUdevice ordinal) {
  (void)type;
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(is_supported);
  *is_supported = 0;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetExecAffinity(CUexecAffinityParam *affinity, CUexecAffinityType type) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(affinity);
  if (type != CU_EXEC_AFFINITY_TYPE_SM_COUNT) return CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY;
  affinity->type = type;
  affinity->param.smCount.val = (unsigned)ATTRIBUTE(context->device, MULTIPROCESSOR_COUNT);
  return CUDA_SUCCESS;
}

/* As for NVIDIA's cards on PCIe, no operation is promised to be atomic across the bus. */
CUresult cuDeviceGetHostAtomicCapabilities(unsigned *capabilities, const CUatomicOperation *operations, unsigned count,
                                           CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(capabilities && operations && count > 0);
  for (unsigned i = 0; i < count; i++) {
    REQUIRE(operations[i] >= 0 && operations[i] < CU_ATOMIC_OPERATION_MAX);
    capabilities[i] = 0;
  }
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetP2PAtomicCapabilities(unsigned *capabilities, const CUatomicOperation *operations, unsigned count,
                                          CUdevice ordinal, CUdevice peer) {
  TRY(enter_driver());
  if (!is_device(peer) || peer == ordinal) return CUDA_ERROR_INVALID_DEVICE;
  return cuDeviceGetHostAtomicCapabilities(capabilities, operations, count, ordinal);
}

/* The only notification is that a process is over its budget of memory, and HIP sets no budgets. */
CUresult cuDeviceRegisterAsyncNotification(CUdevice ordinal, CUasyncCallback function, void *data,
                                           CUasyncCallbackHandle *handle) {
  (void)data;
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(function && handle);
  *handle = handle_create(HANDLE_NOTIFICATION, device, NULL);
  return *handle ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuDeviceUnregisterAsyncNotification(CUdevice ordinal, CUasyncCallbackHandle handle) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(handle_object(handle, HANDLE_NOTIFICATION) == device);
  handle_destroy(handle);
  return CUDA_SUCCESS;
}
