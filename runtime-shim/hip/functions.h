/* Every HIP function that the shim calls, as X(name, parameters).
   All return hipError_t. One that the library lacks answers hipErrorNotSupported. */
#pragma once

#include "hip/graph_functions.h"

// clang-format off
#define HIP_FUNCTIONS(X) \
  /* Devices */ \
  X(hipInit, (unsigned flags)) \
  X(hipRuntimeGetVersion, (int *version)) \
  X(hipGetDeviceCount, (int *count)) \
  X(hipSetDevice, (int device)) \
  X(hipGetDevicePropertiesR0600, (hipDeviceProp_t *properties, int device)) \
  X(hipDeviceGetAttribute, (int *value, hipDeviceAttribute_t attribute, int device)) \
  X(hipDeviceGetName, (char *name, int size, int device)) \
  X(hipDeviceGetUuid, (hipUUID *uuid, int device)) \
  X(hipDeviceTotalMem, (size_t *bytes, int device)) \
  X(hipDeviceGetStreamPriorityRange, (int *least, int *greatest)) \
  X(hipDeviceCanAccessPeer, (int *can, int device, int peer)) \
  X(hipDeviceEnablePeerAccess, (int peer, unsigned flags)) \
  X(hipDeviceDisablePeerAccess, (int peer)) \
  /* Code */ \
  X(hipModuleLoadData, (hipModule_t *module, const void *image)) \
  X(hipModuleUnload, (hipModule_t module)) \
  X(hipModuleGetFunction, (hipFunction_t *function, hipModule_t module, const char *name)) \
  X(hipFuncGetAttribute, (int *value, hipFunction_attribute attribute, hipFunction_t function)) \
  X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks, hipFunction_t function, int threads, size_t shared)) \
  X(hipModuleLaunchKernel, (hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, hipStream_t stream, void **params, void **extra)) \
  X(hipModuleLaunchCooperativeKernel, (hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, hipStream_t stream, void **params)) \
  /* Memory */ \
  X(hipMemGetInfo, (size_t *available, size_t *total)) \
  X(hipMalloc, (void **address, size_t size)) \
  X(hipMallocManaged, (void **address, size_t size, unsigned flags)) \
  X(hipFree, (void *address)) \
  X(hipHostMalloc, (void **address, size_t size, unsigned flags)) \
  X(hipHostFree, (void *address)) \
  X(hipHostRegister, (void *address, size_t size, unsigned flags)) \
  X(hipHostUnregister, (void *address)) \
  X(hipHostGetDevicePointer, (void **device_address, void *address, unsigned flags)) \
  X(hipMemAdvise, (const void *address, size_t size, hipMemoryAdvise advice, int device)) \
  X(hipMemPrefetchAsync, (const void *address, size_t size, int device, hipStream_t stream)) \
  X(hipMemRangeGetAttribute, (void *value, size_t value_size, hipMemRangeAttribute attribute, const void *address, size_t size)) \
  X(hipMemcpyAsync, (void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream)) \
  X(hipMemcpy3DAsync, (const hipMemcpy3DParms *copy, hipStream_t stream)) \
  X(hipMemsetD8Async, (void *to, unsigned char value, size_t count, hipStream_t stream)) \
  X(hipMemsetD16Async, (void *to, unsigned short value, size_t count, hipStream_t stream)) \
  X(hipMemsetD32Async, (void *to, int value, size_t count, hipStream_t stream)) \
  X(hipMemset2DAsync, (void *to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream)) \
  /* Memory that processes share */ \
  X(hipIpcGetMemHandle, (hipIpcMemHandle_t *handle, void *address)) \
  X(hipIpcOpenMemHandle, (void **address, hipIpcMemHandle_t handle, unsigned flags)) \
  X(hipIpcCloseMemHandle, (void *address)) \
  X(hipMemGetAddressRange, (void **base, size_t *size, void *address)) \
  X(hipMemExportToShareableHandle, (void *shareable, hipMemGenericAllocationHandle_t memory, hipMemAllocationHandleType type, unsigned long long flags)) \
  X(hipMemImportFromShareableHandle, (hipMemGenericAllocationHandle_t *memory, void *shareable, hipMemAllocationHandleType type)) \
  /* Virtual memory */ \
  X(hipMemAddressReserve, (void **address, size_t size, size_t alignment, void *wanted, unsigned long long flags)) \
  X(hipMemAddressFree, (void *address, size_t size)) \
  X(hipMemCreate, (hipMemGenericAllocationHandle_t *memory, size_t size, const hipMemAllocationProp *properties, unsigned long long flags)) \
  X(hipMemRelease, (hipMemGenericAllocationHandle_t memory)) \
  X(hipMemMap, (void *address, size_t size, size_t offset, hipMemGenericAllocationHandle_t memory, unsigned long long flags)) \
  X(hipMemUnmap, (void *address, size_t size)) \
  X(hipMemSetAccess, (void *address, size_t size, const hipMemAccessDesc *access, size_t count)) \
  /* Streams and events. The only special stream that the shim passes is the null one. */ \
  X(hipStreamCreateWithPriority, (hipStream_t *stream, unsigned flags, int priority)) \
  X(hipStreamDestroy, (hipStream_t stream)) \
  X(hipStreamQuery, (hipStream_t stream)) \
  X(hipStreamSynchronize, (hipStream_t stream)) \
  X(hipStreamWaitEvent, (hipStream_t stream, hipEvent_t event, unsigned flags)) \
  X(hipStreamAddCallback, (hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned flags)) \
  X(hipLaunchHostFunc, (hipStream_t stream, hipHostFn_t function, void *data)) \
  X(hipStreamWaitValue32, (hipStream_t stream, void *address, uint32_t value, unsigned flags, uint32_t mask)) \
  X(hipStreamWaitValue64, (hipStream_t stream, void *address, uint64_t value, unsigned flags, uint64_t mask)) \
  X(hipStreamWriteValue32, (hipStream_t stream, void *address, uint32_t value, unsigned flags)) \
  X(hipStreamWriteValue64, (hipStream_t stream, void *address, uint64_t value, unsigned flags)) \
  X(hipEventCreateWithFlags, (hipEvent_t *event, unsigned flags)) \
  X(hipEventDestroy, (hipEvent_t event)) \
  X(hipEventRecord, (hipEvent_t event, hipStream_t stream)) \
  X(hipEventQuery, (hipEvent_t event)) \
  X(hipEventSynchronize, (hipEvent_t event)) \
  X(hipEventElapsedTime, (float *milliseconds, hipEvent_t start, hipEvent_t end)) \
  HIP_GRAPH_FUNCTIONS(X)
// clang-format on
