/* The library's exports. All but the last two are HIP's, and a test compares them with the real headers. */
#pragma once

#include "hip/graph_functions.h"
#include "hip/types.h"

#pragma GCC visibility push(default)

/* Devices */
hipError_t hipInit(unsigned flags);
hipError_t hipRuntimeGetVersion(int *version);
hipError_t hipDriverGetVersion(int *version);
const char *hipGetErrorName(hipError_t error);
const char *hipGetErrorString(hipError_t error);
hipError_t hipGetDeviceCount(int *count);
hipError_t hipSetDevice(int device);
hipError_t hipGetDevice(int *device);
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device);
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);
hipError_t hipDeviceGetName(char *name, int size, int device);
hipError_t hipDeviceGetUuid(hipUUID *uuid, int device);
hipError_t hipDeviceTotalMem(size_t *bytes, int device);
hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t value);
hipError_t hipDeviceGetLimit(size_t *value, enum hipLimit_t limit);
hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer);
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags);
hipError_t hipDeviceDisablePeerAccess(int peer);

/* Modules and launches */
hipError_t hipModuleLoadData(hipModule_t *loaded, const void *image);
hipError_t hipModuleUnload(hipModule_t module);
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name);
hipError_t hipModuleGetGlobal(void **address, size_t *size, hipModule_t module, const char *name);
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function, int threads,
                                                              size_t dynamic_lds);
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned dynamic_lds,
                                 hipStream_t stream, void **arguments, void **extra);
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned dynamic_lds,
                                            hipStream_t stream, void **arguments);

/* Allocation */
hipError_t hipMalloc(void **address, size_t size);
hipError_t hipMallocPitch(void **address, size_t *pitch, size_t width, size_t height);
hipError_t hipMallocManaged(void **address, size_t size, unsigned flags);
hipError_t hipHostMalloc(void **address, size_t size, unsigned flags);
hipError_t hipFree(void *address);
hipError_t hipHostFree(void *address);
hipError_t hipHostRegister(void *address, size_t size, unsigned flags);
hipError_t hipHostUnregister(void *address);
hipError_t hipHostGetDevicePointer(void **device_address, void *address, unsigned flags);
hipError_t hipMemGetInfo(size_t *available, size_t *total);
hipError_t hipMemGetAddressRange(void **base, size_t *size, void *address);
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address);

/* Memory that processes share */
hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *address);
hipError_t hipIpcOpenMemHandle(void **address, hipIpcMemHandle_t handle, unsigned flags);
hipError_t hipIpcCloseMemHandle(void *address);
hipError_t hipMemExportToShareableHandle(void *shareable, hipMemGenericAllocationHandle_t memory,
                                         hipMemAllocationHandleType type, unsigned long long flags);
hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t *memory, void *shareable,
                                           hipMemAllocationHandleType type);

/* Managed memory */
hipError_t hipMemAdvise(const void *address, size_t size, hipMemoryAdvise kind, int device);
hipError_t hipMemPrefetchAsync(const void *address, size_t size, int device, hipStream_t stream);
hipError_t hipMemRangeGetAttribute(void *value, size_t value_size, hipMemRangeAttribute attribute, const void *address,
                                   size_t size);

/* Copies and fills */
hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind);
hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream);
hipError_t hipMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                       hipMemcpyKind kind);
hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream);
hipError_t hipMemcpy3D(const hipMemcpy3DParms *parameters);
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *parameters, hipStream_t stream);
hipError_t hipMemset(void *to, int value, size_t size);
hipError_t hipMemsetAsync(void *to, int value, size_t size, hipStream_t stream);
hipError_t hipMemsetD8Async(void *to, unsigned char value, size_t count, hipStream_t stream);
hipError_t hipMemsetD16Async(void *to, unsigned short value, size_t count, hipStream_t stream);
hipError_t hipMemsetD32Async(void *to, int value, size_t count, hipStream_t stream);
hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream);

/* Virtual memory */
hipError_t hipMemGetAllocationGranularity(size_t *granularity, const hipMemAllocationProp *properties,
                                          hipMemAllocationGranularity_flags option);
hipError_t hipMemAddressReserve(void **address, size_t size, size_t alignment, void *wanted, unsigned long long flags);
hipError_t hipMemAddressFree(void *address, size_t size);
hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *memory, size_t size, const hipMemAllocationProp *properties,
                        unsigned long long flags);
hipError_t hipMemRelease(hipMemGenericAllocationHandle_t memory);
hipError_t hipMemMap(void *address, size_t size, size_t offset, hipMemGenericAllocationHandle_t memory,
                     unsigned long long flags);
hipError_t hipMemUnmap(void *address, size_t size);
hipError_t hipMemSetAccess(void *address, size_t size, const hipMemAccessDesc *access, size_t count);

/* Streams and events */
hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);
hipError_t hipDeviceSynchronize(void);
hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority);
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags);
hipError_t hipStreamCreate(hipStream_t *stream);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags);
hipError_t hipStreamGetPriority(hipStream_t stream, int *priority);
hipError_t hipStreamQuery(hipStream_t stream);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *data);
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned flags);
hipError_t hipStreamWaitValue32(hipStream_t stream, void *address, uint32_t value, unsigned flags, uint32_t mask);
hipError_t hipStreamWaitValue64(hipStream_t stream, void *address, uint64_t value, unsigned flags, uint64_t mask);
hipError_t hipStreamWriteValue32(hipStream_t stream, void *address, uint32_t value, unsigned flags);
hipError_t hipStreamWriteValue64(hipStream_t stream, void *address, uint64_t value, unsigned flags);
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags);
hipError_t hipEventCreate(hipEvent_t *event);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream);
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags);
hipError_t hipEventQuery(hipEvent_t event);
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end);

/* The wave instructions that finished launches have executed in this process. */
uint64_t zludaSimulatorInstructionCount(void);

/* For the simulator's versions of ROCm's libraries. */
const struct LibraryServices *zludaSimulatorServices(void);

#pragma GCC visibility pop
