/* Every HIP function that the shim calls, as X(first major version whose layouts we follow, name, parameters).
   All return hipError_t. One that the library lacks answers hipErrorNotSupported. */
#pragma once

// clang-format off
#define HIP_FUNCTIONS(X) \
  /* Devices */ \
  X(5, hipInit, (unsigned flags)) \
  X(5, hipRuntimeGetVersion, (int *version)) \
  X(5, hipGetDeviceCount, (int *count)) \
  X(5, hipSetDevice, (int device)) \
  X(6, hipGetDevicePropertiesR0600, (hipDeviceProp_t *properties, int device)) \
  X(5, hipDeviceGetAttribute, (int *value, hipDeviceAttribute_t attribute, int device)) \
  X(5, hipDeviceGetName, (char *name, int size, int device)) \
  X(5, hipDeviceGetUuid, (hipUUID *uuid, int device)) \
  X(5, hipDeviceTotalMem, (size_t *bytes, int device)) \
  X(5, hipDeviceGetStreamPriorityRange, (int *least, int *greatest)) \
  X(5, hipDeviceSynchronize, (void)) \
  X(5, hipDeviceCanAccessPeer, (int *can, int device, int peer)) \
  X(5, hipDeviceEnablePeerAccess, (int peer, unsigned flags)) \
  X(5, hipDeviceDisablePeerAccess, (int peer)) \
  /* Code */ \
  X(5, hipModuleLoadData, (hipModule_t *module, const void *image)) \
  X(5, hipModuleUnload, (hipModule_t module)) \
  X(5, hipModuleGetFunction, (hipFunction_t *function, hipModule_t module, const char *name)) \
  X(5, hipFuncGetAttribute, (int *value, hipFunction_attribute attribute, hipFunction_t function)) \
  X(5, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks, hipFunction_t function, int threads, size_t shared)) \
  X(5, hipModuleLaunchKernel, (hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, hipStream_t stream, void **params, void **extra)) \
  X(5, hipModuleLaunchCooperativeKernel, (hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, hipStream_t stream, void **params)) \
  /* Memory */ \
  X(5, hipMemGetInfo, (size_t *available, size_t *total)) \
  X(5, hipMalloc, (void **address, size_t size)) \
  X(5, hipMallocManaged, (void **address, size_t size, unsigned flags)) \
  X(5, hipFree, (void *address)) \
  X(5, hipHostMalloc, (void **address, size_t size, unsigned flags)) \
  X(5, hipHostFree, (void *address)) \
  X(5, hipHostRegister, (void *address, size_t size, unsigned flags)) \
  X(5, hipHostUnregister, (void *address)) \
  X(5, hipHostGetDevicePointer, (void **device_address, void *address, unsigned flags)) \
  X(5, hipMemAdvise, (const void *address, size_t size, hipMemoryAdvise advice, int device)) \
  X(5, hipMemPrefetchAsync, (const void *address, size_t size, int device, hipStream_t stream)) \
  X(5, hipMemRangeGetAttribute, (void *value, size_t value_size, hipMemRangeAttribute attribute, const void *address, size_t size)) \
  X(5, hipMemcpyAsync, (void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream)) \
  X(5, hipMemcpy3DAsync, (const hipMemcpy3DParms *copy, hipStream_t stream)) \
  X(5, hipMemsetD8Async, (void *to, unsigned char value, size_t count, hipStream_t stream)) \
  X(5, hipMemsetD16Async, (void *to, unsigned short value, size_t count, hipStream_t stream)) \
  X(5, hipMemsetD32Async, (void *to, int value, size_t count, hipStream_t stream)) \
  X(5, hipMemset2DAsync, (void *to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream)) \
  /* Virtual memory */ \
  X(6, hipMemAddressReserve, (void **address, size_t size, size_t alignment, void *wanted, unsigned long long flags)) \
  X(6, hipMemAddressFree, (void *address, size_t size)) \
  X(6, hipMemCreate, (hipMemGenericAllocationHandle_t *memory, size_t size, const hipMemAllocationProp *properties, unsigned long long flags)) \
  X(6, hipMemRelease, (hipMemGenericAllocationHandle_t memory)) \
  X(6, hipMemMap, (void *address, size_t size, size_t offset, hipMemGenericAllocationHandle_t memory, unsigned long long flags)) \
  X(6, hipMemUnmap, (void *address, size_t size)) \
  X(6, hipMemSetAccess, (void *address, size_t size, const hipMemAccessDesc *access, size_t count)) \
  /* Streams and events. The only special stream that the shim passes is the null one. */ \
  X(5, hipStreamCreateWithPriority, (hipStream_t *stream, unsigned flags, int priority)) \
  X(5, hipStreamDestroy, (hipStream_t stream)) \
  X(5, hipStreamQuery, (hipStream_t stream)) \
  X(5, hipStreamSynchronize, (hipStream_t stream)) \
  X(5, hipStreamWaitEvent, (hipStream_t stream, hipEvent_t event, unsigned flags)) \
  X(5, hipStreamAddCallback, (hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned flags)) \
  X(5, hipLaunchHostFunc, (hipStream_t stream, hipHostFn_t function, void *data)) \
  X(5, hipEventCreateWithFlags, (hipEvent_t *event, unsigned flags)) \
  X(5, hipEventDestroy, (hipEvent_t event)) \
  X(5, hipEventRecord, (hipEvent_t event, hipStream_t stream)) \
  X(5, hipEventQuery, (hipEvent_t event)) \
  X(5, hipEventSynchronize, (hipEvent_t event)) \
  X(5, hipEventElapsedTime, (float *milliseconds, hipEvent_t start, hipEvent_t end)) \
  /* Capture. The shim loads modules during one in relaxed mode, on a non-blocking stream of its own. */ \
  X(5, hipThreadExchangeStreamCaptureMode, (hipStreamCaptureMode *mode)) \
  X(5, hipStreamIsCapturing, (hipStream_t stream, hipStreamCaptureStatus *status)) \
  X(6, hipStreamBeginCapture, (hipStream_t stream, hipStreamCaptureMode mode)) \
  X(6, hipStreamEndCapture, (hipStream_t stream, hipGraph_t *graph)) \
  X(6, hipStreamGetCaptureInfo_v2, (hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id, hipGraph_t *graph, const hipGraphNode_t **dependencies, size_t *count)) \
  X(6, hipStreamUpdateCaptureDependencies, (hipStream_t stream, hipGraphNode_t *dependencies, size_t count, unsigned flags)) \
  /* Graphs. A kernel node's `func` is a hipFunction_t, and its arguments are in `extra`. */ \
  X(6, hipGraphCreate, (hipGraph_t *graph, unsigned flags)) \
  X(6, hipGraphClone, (hipGraph_t *clone, hipGraph_t graph)) \
  X(6, hipGraphDestroy, (hipGraph_t graph)) \
  X(6, hipGraphGetNodes, (hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)) \
  X(6, hipGraphGetRootNodes, (hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)) \
  X(6, hipGraphGetEdges, (hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to, size_t *count)) \
  X(6, hipGraphAddDependencies, (hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to, size_t count)) \
  X(6, hipGraphRemoveDependencies, (hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to, size_t count)) \
  X(6, hipGraphDestroyNode, (hipGraphNode_t node)) \
  X(6, hipGraphNodeFindInClone, (hipGraphNode_t *found, hipGraphNode_t node, hipGraph_t clone)) \
  X(6, hipGraphNodeGetType, (hipGraphNode_t node, hipGraphNodeType *type)) \
  X(6, hipGraphNodeGetDependencies, (hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count)) \
  X(6, hipGraphNodeGetDependentNodes, (hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count)) \
  X(6, hipGraphAddEmptyNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count)) \
  X(6, hipGraphAddChildGraphNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, hipGraph_t child)) \
  X(6, hipGraphChildGraphNodeGetGraph, (hipGraphNode_t node, hipGraph_t *graph)) \
  X(6, hipGraphExecChildGraphNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, hipGraph_t child)) \
  X(6, hipGraphAddEventRecordNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, hipEvent_t event)) \
  X(6, hipGraphAddEventWaitNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, hipEvent_t event)) \
  X(6, hipGraphAddKernelNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipKernelNodeParams *params)) \
  X(6, hipGraphAddMemcpyNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipMemcpy3DParms *params)) \
  X(6, hipGraphAddMemsetNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipMemsetParams *params)) \
  X(6, hipGraphAddHostNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipHostNodeParams *params)) \
  X(6, hipGraphKernelNodeGetParams, (hipGraphNode_t node, hipKernelNodeParams *params)) \
  X(6, hipGraphKernelNodeSetParams, (hipGraphNode_t node, const hipKernelNodeParams *params)) \
  X(6, hipGraphMemcpyNodeSetParams, (hipGraphNode_t node, const hipMemcpy3DParms *params)) \
  X(6, hipGraphMemsetNodeGetParams, (hipGraphNode_t node, hipMemsetParams *params)) \
  X(6, hipGraphMemsetNodeSetParams, (hipGraphNode_t node, const hipMemsetParams *params)) \
  X(6, hipGraphHostNodeGetParams, (hipGraphNode_t node, hipHostNodeParams *params)) \
  X(6, hipGraphHostNodeSetParams, (hipGraphNode_t node, const hipHostNodeParams *params)) \
  X(6, hipGraphInstantiateWithFlags, (hipGraphExec_t *exec, hipGraph_t graph, unsigned long long flags)) \
  X(6, hipGraphLaunch, (hipGraphExec_t exec, hipStream_t stream)) \
  X(6, hipGraphExecDestroy, (hipGraphExec_t exec)) \
  X(6, hipGraphExecUpdate, (hipGraphExec_t exec, hipGraph_t graph, hipGraphNode_t *error_node, hipGraphExecUpdateResult *result)) \
  X(6, hipGraphExecKernelNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, const hipKernelNodeParams *params)) \
  X(6, hipGraphExecMemcpyNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, hipMemcpy3DParms *params)) \
  X(6, hipGraphExecMemsetNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, const hipMemsetParams *params)) \
  X(6, hipGraphExecHostNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, const hipHostNodeParams *params))
// clang-format on
