/* The rows of functions.h for capture and graphs. */
#pragma once

// clang-format off
#define HIP_GRAPH_FUNCTIONS(X) \
  /* Capture, always in relaxed mode */ \
  X(hipStreamIsCapturing, (hipStream_t stream, hipStreamCaptureStatus *status)) \
  X(hipStreamBeginCapture, (hipStream_t stream, hipStreamCaptureMode mode)) \
  X(hipStreamEndCapture, (hipStream_t stream, hipGraph_t *graph)) \
  X(hipStreamGetCaptureInfo_v2, (hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id, hipGraph_t *graph, const hipGraphNode_t **dependencies, size_t *count)) \
  X(hipStreamUpdateCaptureDependencies, (hipStream_t stream, hipGraphNode_t *dependencies, size_t count, unsigned flags)) \
  /* Graphs. A kernel node's `func` is a hipFunction_t, and its arguments are in `extra`. */ \
  X(hipGraphCreate, (hipGraph_t *graph, unsigned flags)) \
  X(hipGraphClone, (hipGraph_t *clone, hipGraph_t graph)) \
  X(hipGraphDestroy, (hipGraph_t graph)) \
  X(hipGraphGetNodes, (hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)) \
  X(hipGraphGetRootNodes, (hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)) \
  X(hipGraphGetEdges, (hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to, size_t *count)) \
  X(hipGraphAddDependencies, (hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to, size_t count)) \
  X(hipGraphRemoveDependencies, (hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to, size_t count)) \
  X(hipGraphDestroyNode, (hipGraphNode_t node)) \
  X(hipGraphNodeFindInClone, (hipGraphNode_t *found, hipGraphNode_t node, hipGraph_t clone)) \
  X(hipGraphNodeGetType, (hipGraphNode_t node, hipGraphNodeType *type)) \
  X(hipGraphNodeGetDependencies, (hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count)) \
  X(hipGraphNodeGetDependentNodes, (hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count)) \
  X(hipGraphAddEmptyNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count)) \
  X(hipGraphAddChildGraphNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, hipGraph_t child)) \
  X(hipGraphChildGraphNodeGetGraph, (hipGraphNode_t node, hipGraph_t *graph)) \
  X(hipGraphAddEventRecordNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, hipEvent_t event)) \
  X(hipGraphAddEventWaitNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, hipEvent_t event)) \
  X(hipGraphAddKernelNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipKernelNodeParams *params)) \
  X(hipGraphAddMemcpyNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipMemcpy3DParms *params)) \
  X(hipGraphAddMemsetNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipMemsetParams *params)) \
  X(hipGraphAddHostNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipHostNodeParams *params)) \
  X(hipGraphKernelNodeGetParams, (hipGraphNode_t node, hipKernelNodeParams *params)) \
  X(hipGraphKernelNodeSetParams, (hipGraphNode_t node, const hipKernelNodeParams *params)) \
  X(hipGraphMemcpyNodeSetParams, (hipGraphNode_t node, const hipMemcpy3DParms *params)) \
  X(hipGraphMemsetNodeGetParams, (hipGraphNode_t node, hipMemsetParams *params)) \
  X(hipGraphMemsetNodeSetParams, (hipGraphNode_t node, const hipMemsetParams *params)) \
  X(hipGraphHostNodeGetParams, (hipGraphNode_t node, hipHostNodeParams *params)) \
  X(hipGraphHostNodeSetParams, (hipGraphNode_t node, const hipHostNodeParams *params)) \
  X(hipGraphInstantiateWithFlags, (hipGraphExec_t *exec, hipGraph_t graph, unsigned long long flags)) \
  X(hipGraphLaunch, (hipGraphExec_t exec, hipStream_t stream)) \
  X(hipGraphExecDestroy, (hipGraphExec_t exec)) \
  X(hipGraphExecUpdate, (hipGraphExec_t exec, hipGraph_t graph, hipGraphNode_t *error_node, hipGraphExecUpdateResult *result)) \
  X(hipGraphExecKernelNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, const hipKernelNodeParams *params)) \
  X(hipGraphExecMemcpyNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, hipMemcpy3DParms *params)) \
  X(hipGraphExecMemsetNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, const hipMemsetParams *params)) \
  X(hipGraphExecHostNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, const hipHostNodeParams *params))
// clang-format on
