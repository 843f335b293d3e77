/* Copy and fill nodes. */
#include "driver/graph/graph.h"
#include "driver/memory/transfer.h"

#define NODE_POSITION (hipGraphNode_t *)node, (hipGraph_t)graph, (const hipGraphNode_t *)after, count

/* A copy or fill node runs on the device of its context, or of the current one. */
static CUresult enter_graph_in(const void *handle, CUcontext context_handle) {
  TRY(enter_graph(handle));
  Context *context = NULL;
  TRY(context_find(context_handle, &context));
  return context_use(context);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_MEMCPY3D *copy, CUcontext context) {
  hipMemcpy3DParms own;
  TRY(enter_graph_in(graph, context));
  TRY(copy_to_hip(copy, &own));
  return HIP(hipGraphAddMemcpyNode, NODE_POSITION, &own);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D *copy) {
  hipMemcpy3DParms own;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMCPY));
  TRY(copy_to_hip(copy, &own));
  return HIP(hipGraphMemcpyNodeSetParams, (hipGraphNode_t)node, &own);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D *copy,
                                        CUcontext context) {
  hipMemcpy3DParms own;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMCPY));
  TRY(enter_graph_in(exec, context));
  TRY(copy_to_hip(copy, &own));
  return HIP(hipGraphExecMemcpyNodeSetParams, (hipGraphExec_t)exec, (hipGraphNode_t)node, &own);
}

static CUresult fill_to_hip(const CUDA_MEMSET_NODE_PARAMS *fill, hipMemsetParams *own) {
  REQUIRE(fill);
  Endpoint endpoint;
  TRY(fill_check(fill, &endpoint));
  size_t pitch = fill->height == 1 ? fill->width * fill->elementSize : fill->pitch;
  *own = (hipMemsetParams){as_pointer(fill->dst), fill->elementSize, fill->height, pitch, fill->value, fill->width};
  return CUDA_SUCCESS;
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context) {
  hipMemsetParams own;
  TRY(enter_graph_in(graph, context));
  TRY(fill_to_hip(fill, &own));
  return HIP(hipGraphAddMemsetNode, NODE_POSITION, &own);
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill) {
  hipMemsetParams own;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMSET));
  TRY(fill_to_hip(fill, &own));
  return HIP(hipGraphMemsetNodeSetParams, (hipGraphNode_t)node, &own);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill,
                                        CUcontext context) {
  hipMemsetParams own;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMSET));
  TRY(enter_graph_in(exec, context));
  TRY(fill_to_hip(fill, &own));
  return HIP(hipGraphExecMemsetNodeSetParams, (hipGraphExec_t)exec, (hipGraphNode_t)node, &own);
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *fill) {
  hipMemsetParams own;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMSET));
  REQUIRE(fill);
  TRY(HIP(hipGraphMemsetNodeGetParams, (hipGraphNode_t)node, &own));
  *fill = (CUDA_MEMSET_NODE_PARAMS){(uintptr_t)own.dst, own.pitch, own.value, own.elementSize, own.width, own.height};
  return CUDA_SUCCESS;
}
