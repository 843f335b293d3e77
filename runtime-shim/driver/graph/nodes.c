/* Nodes of every kind but kernels, copies and fills, and the calls that take a node of any kind. */
#include "driver/graph/graph.h"
#include "driver/graph/transfer_nodes.h"
#include "driver/memory/graph_memory.h"

#define NODE_POSITION (hipGraphNode_t *)node, (hipGraph_t)graph, (const hipGraphNode_t *)after, count

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count) {
  TRY(enter_graph(graph));
  return HIP(hipGraphAddEmptyNode, NODE_POSITION);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                  CUgraph child) {
  TRY(enter_graph(graph));
  TRY(graph_memory_check_copy(child));
  TRY(HIP(hipGraphAddChildGraphNode, NODE_POSITION, (hipGraph_t)child));
  /* HIP may have dropped a compound node at this address, with a capture that failed. */
  compound_node_forget((hipGraphNode_t)*node);
  return CUDA_SUCCESS;
}

CUresult cuGraphAddEventRecordNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                   CUevent event) {
  hipEvent_t own = NULL;
  TRY(enter_graph(graph));
  TRY(event_find_hip(event, &own));
  return HIP(hipGraphAddEventRecordNode, NODE_POSITION, own);
}

CUresult cuGraphAddEventWaitNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                 CUevent event) {
  hipEvent_t own = NULL;
  TRY(enter_graph(graph));
  TRY(event_find_hip(event, &own));
  return HIP(hipGraphAddEventWaitNode, NODE_POSITION, own);
}

static hipHostNodeParams host_to_hip(const CUDA_HOST_NODE_PARAMS *call) {
  return (hipHostNodeParams){(hipHostFn_t)call->fn, call->userData};
}

CUresult cuGraphAddHostNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                            const CUDA_HOST_NODE_PARAMS *call) {
  TRY(enter_graph(graph));
  REQUIRE(call && call->fn);
  hipHostNodeParams own = host_to_hip(call);
  return HIP(hipGraphAddHostNode, NODE_POSITION, &own);
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call) {
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_HOST));
  REQUIRE(call && call->fn);
  hipHostNodeParams own = host_to_hip(call);
  return HIP(hipGraphHostNodeSetParams, (hipGraphNode_t)node, &own);
}

static CUresult set_host(hipGraphExec_t exec, hipGraphNode_t node, const void *params) {
  return SET_NODE(Host, exec, node, params);
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call) {
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_HOST));
  REQUIRE(exec && call && call->fn);
  hipHostNodeParams own = host_to_hip(call);
  return executable_set_node(exec, node, set_host, &own);
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS *call) {
  hipHostNodeParams own;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_HOST));
  REQUIRE(call);
  TRY(HIP(hipGraphHostNodeGetParams, (hipGraphNode_t)node, &own));
  *call = (CUDA_HOST_NODE_PARAMS){(CUhostFn)own.fn, own.userData};
  return CUDA_SUCCESS;
}

static CUresult refuse_kind(CUgraphNodeType type) {
  const char *name = constant_name("CUgraphNodeType", type);
  REQUIRE(name);
  log_line("%s is not supported in this call", name);
  return CUDA_ERROR_NOT_SUPPORTED;
}

/* In CUgraphNodeParams, a node's parameters start with the struct that its own cuGraphAdd*Node takes. Only a copy's are
   nested in another struct. */
static const CUDA_MEMCPY_NODE_PARAMS *as_copy(const CUgraphNodeParams *params) {
  return (const void *)params->reserved1;
}

CUresult cuGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                        CUgraphNodeParams *params) {
  REQUIRE(params);
  const void *own = params->reserved1;
  const CUDA_CHILD_GRAPH_NODE_PARAMS *child = own;
  switch (params->type) {
  case CU_GRAPH_NODE_TYPE_EMPTY: return cuGraphAddEmptyNode(node, graph, after, count);
  case CU_GRAPH_NODE_TYPE_KERNEL: return cuGraphAddKernelNode_v2(node, graph, after, count, own);
  case CU_GRAPH_NODE_TYPE_MEMSET: return cuGraphAddMemsetNode(node, graph, after, count, own, NULL);
  case CU_GRAPH_NODE_TYPE_HOST: return cuGraphAddHostNode(node, graph, after, count, own);
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    return cuGraphAddEventRecordNode(node, graph, after, count, *(const CUevent *)own);
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return cuGraphAddEventWaitNode(node, graph, after, count, *(const CUevent *)own);
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    return cuGraphAddMemcpyNode(node, graph, after, count, &as_copy(params)->copyParams, as_copy(params)->copyCtx);
  case CU_GRAPH_NODE_TYPE_GRAPH:
    if (child->ownership) return UNSUPPORTED("moving a child graph into its parent");
    return cuGraphAddChildGraphNode(node, graph, after, count, child->graph);
  default: return refuse_kind(params->type);
  }
}

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges,
                           size_t count, CUgraphNodeParams *params) {
  TRY(graph_check_edges(edges, count));
  return cuGraphAddNode(node, graph, after, count, params);
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *params) {
  REQUIRE(params);
  const void *own = params->reserved1;
  switch (params->type) {
  case CU_GRAPH_NODE_TYPE_KERNEL: return cuGraphKernelNodeSetParams_v2(node, own);
  case CU_GRAPH_NODE_TYPE_MEMCPY: return cuGraphMemcpyNodeSetParams(node, &as_copy(params)->copyParams);
  case CU_GRAPH_NODE_TYPE_MEMSET: return cuGraphMemsetNodeSetParams(node, own);
  case CU_GRAPH_NODE_TYPE_HOST: return cuGraphHostNodeSetParams(node, own);
  default: return refuse_kind(params->type);
  }
}

/* The forms of CUDA 13.4 also read a preferred context for some nodes, which makes no difference here. */
CUresult cuGraphAddNode_v3(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges,
                           size_t count, CUgraphNodeParams *params) {
  return cuGraphAddNode_v2(node, graph, after, edges, count, params);
}

CUresult cuGraphNodeSetParams_v2(CUgraphNode node, CUgraphNodeParams *params) {
  return cuGraphNodeSetParams(node, params);
}

CUresult cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraphNodeParams *params) {
  REQUIRE(params);
  const void *own = params->reserved1;
  switch (params->type) {
  case CU_GRAPH_NODE_TYPE_KERNEL: return cuGraphExecKernelNodeSetParams_v2(exec, node, own);
  case CU_GRAPH_NODE_TYPE_MEMSET: return cuGraphExecMemsetNodeSetParams(exec, node, own, NULL);
  case CU_GRAPH_NODE_TYPE_HOST: return cuGraphExecHostNodeSetParams(exec, node, own);
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    return cuGraphExecMemcpyNodeSetParams(exec, node, &as_copy(params)->copyParams, as_copy(params)->copyCtx);
  default: return refuse_kind(params->type);
  }
}
