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
  X(hipGraphDestroy, (hipGraph_t graph)) \
  X(hipGraphGetNodes, (hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)) \
  X(hipGraphNodeGetType, (hipGraphNode_t node, hipGraphNodeType *type)) \
  X(hipGraphNodeGetDependentNodes, (hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count)) \
  X(hipGraphAddEmptyNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count)) \
  X(hipGraphAddChildGraphNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, hipGraph_t child)) \
  X(hipGraphAddKernelNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipKernelNodeParams *params)) \
  X(hipGraphAddMemcpyNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipMemcpy3DParms *params)) \
  X(hipGraphAddMemsetNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipMemsetParams *params)) \
  X(hipGraphAddHostNode, (hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const hipHostNodeParams *params)) \
  X(hipGraphInstantiateWithFlags, (hipGraphExec_t *exec, hipGraph_t graph, unsigned long long flags)) \
  X(hipGraphLaunch, (hipGraphExec_t exec, hipStream_t stream)) \
  X(hipGraphExecDestroy, (hipGraphExec_t exec)) \
  X(hipGraphExecKernelNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, const hipKernelNodeParams *params)) \
  X(hipGraphExecMemcpyNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, hipMemcpy3DParms *params)) \
  X(hipGraphExecMemsetNodeSetParams, (hipGraphExec_t exec, hipGraphNode_t node, const hipMemsetParams *params))
// clang-format on
