/* A graph's shape, and its executable form. */
#include "driver/graph/graph.h"
#include "driver/graph/transfer_nodes.h"
#include "driver/memory/graph_memory.h"

#include <stdlib.h>
#include <string.h>

CUresult graph_check_edges(const CUgraphEdgeData *edges, size_t count) {
  for (size_t i = 0; edges && i < count; i++) {
    if (edges[i].type || edges[i].from_port || edges[i].to_port) return UNSUPPORTED("a programmatic graph edge");
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
  TRY(enter_graph(graph));
  REQUIRE(flags == 0);
  return HIP(hipGraphCreate, (hipGraph_t *)graph, 0);
}

/* Visits nothing if the shim keeps nothing for any node. */
static CUresult visit_nodes(hipGraph_t graph, CUresult (*visit)(hipGraphNode_t, hipGraph_t), hipGraph_t argument) {
  size_t count = 0;
  if (graph_remembers_nodes() || are_there_compound_nodes()) TRY(HIP(hipGraphGetNodes, graph, NULL, &count));
  if (count == 0) return CUDA_SUCCESS;
  hipGraphNode_t *nodes = calloc(count, sizeof(hipGraphNode_t));
  CUresult status = nodes ? HIP(hipGraphGetNodes, graph, nodes, &count) : CUDA_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; status == CUDA_SUCCESS && i < count; i++) status = visit(nodes[i], argument);
  free(nodes);
  return status;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph graph) {
  TRY(enter_graph(graph));
  TRY(graph_memory_check_copy(graph));
  TRY(HIP(hipGraphClone, (hipGraph_t *)clone, (hipGraph_t)graph));
  return visit_nodes((hipGraph_t)graph, compound_node_clone, (hipGraph_t)*clone);
}

static CUresult forget_node(hipGraphNode_t node, hipGraph_t unused) {
  (void)unused;
  graph_forget_node(node);
  compound_node_forget(node);
  return CUDA_SUCCESS;
}

CUresult graph_destroy(hipGraph_t graph) {
  visit_nodes(graph, forget_node, NULL);
  return HIP(hipGraphDestroy, graph);
}

CUresult cuGraphDestroy(CUgraph graph) {
  TRY(enter_graph(graph));
  graph_memory_disown(graph);
  return graph_destroy((hipGraph_t)graph);
}

CUresult cuGraphDestroyNode(CUgraphNode node) {
  TRY(enter_graph(node));
  forget_node((hipGraphNode_t)node, NULL);
  return HIP(hipGraphDestroyNode, (hipGraphNode_t)node);
}

CUresult cuGraphNodeFindInClone(CUgraphNode *found, CUgraphNode node, CUgraph clone) {
  TRY(enter_graph(clone));
  return HIP(hipGraphNodeFindInClone, (hipGraphNode_t *)found, (hipGraphNode_t)node, (hipGraph_t)clone);
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) {
  TRY(enter_graph(node));
  REQUIRE(type);
  hipGraphNodeType own = hipGraphNodeTypeKernel;
  TRY(HIP(hipGraphNodeGetType, (hipGraphNode_t)node, &own));
  /* The two node types that HIP numbers after hipGraphNodeTypeMemFree are copies from and to a symbol. */
  *type = own <= hipGraphNodeTypeMemFree ? (CUgraphNodeType)own : CU_GRAPH_NODE_TYPE_MEMCPY;
  compound_node_type((hipGraphNode_t)node, type);
  return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
  TRY(enter_graph(graph));
  return HIP(hipGraphGetNodes, (hipGraph_t)graph, (hipGraphNode_t *)nodes, count);
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
  TRY(enter_graph(graph));
  return HIP(hipGraphGetRootNodes, (hipGraph_t)graph, (hipGraphNode_t *)nodes, count);
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count) {
  TRY(enter_graph(graph));
  return HIP(hipGraphGetEdges, (hipGraph_t)graph, (hipGraphNode_t *)from, (hipGraphNode_t *)to, count);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *nodes, size_t *count) {
  TRY(enter_graph(node));
  return HIP(hipGraphNodeGetDependencies, (hipGraphNode_t)node, (hipGraphNode_t *)nodes, count);
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode *nodes, size_t *count) {
  TRY(enter_graph(node));
  return HIP(hipGraphNodeGetDependentNodes, (hipGraphNode_t)node, (hipGraphNode_t *)nodes, count);
}

static void report_plain_edges(CUgraphEdgeData *edges, const size_t *count) {
  if (edges && count) memset(edges, 0, *count * sizeof *edges);
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *edges, size_t *count) {
  report_plain_edges(from ? edges : NULL, count);
  return cuGraphGetEdges(graph, from, to, count);
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count) {
  report_plain_edges(nodes ? edges : NULL, count);
  return cuGraphNodeGetDependencies(node, nodes, count);
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count) {
  report_plain_edges(nodes ? edges : NULL, count);
  return cuGraphNodeGetDependentNodes(node, nodes, count);
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count) {
  TRY(enter_graph(graph));
  return HIP(hipGraphAddDependencies, (hipGraph_t)graph, (const hipGraphNode_t *)from, (const hipGraphNode_t *)to,
             count);
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count) {
  TRY(enter_graph(graph));
  return HIP(hipGraphRemoveDependencies, (hipGraph_t)graph, (const hipGraphNode_t *)from, (const hipGraphNode_t *)to,
             count);
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *edges, size_t count) {
  TRY(graph_check_edges(edges, count));
  return cuGraphAddDependencies(graph, from, to, count);
}

CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                      const CUgraphEdgeData *edges, size_t count) {
  TRY(graph_check_edges(edges, count));
  return cuGraphRemoveDependencies(graph, from, to, count);
}

/* Uploading early and running by node priority only affect speed. */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long flags) {
  TRY(enter_graph(graph));
  REQUIRE(exec && flags < 2 * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) return UNSUPPORTED("launching a graph from the device");
  TRY(capture_check_unsafe_call());
  TRY(graph_memory_check_instantiate(graph));
  TRY(HIP(hipGraphInstantiateWithFlags, (hipGraphExec_t *)exec, (hipGraph_t)graph, 0));
  graph_memory_instantiate(*exec, graph, flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithParams(CUgraphExec *exec, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *params) {
  REQUIRE(params);
  CUresult status = cuGraphInstantiateWithFlags(exec, graph, params->flags);
  params->hErrNode_out = NULL;
  params->result_out = status == CUDA_SUCCESS ? CUDA_GRAPH_INSTANTIATE_SUCCESS : CUDA_GRAPH_INSTANTIATE_ERROR;
  return status;
}

CUresult cuGraphInstantiate_v2(CUgraphExec *exec, CUgraph graph, CUgraphNode *error_node, char *log, size_t log_size) {
  if (error_node) *error_node = NULL;
  if (log && log_size > 0) log[0] = 0;
  return cuGraphInstantiateWithFlags(exec, graph, 0);
}

CUresult cuGraphInstantiate(CUgraphExec *exec, CUgraph graph, CUgraphNode *error_node, char *log, size_t log_size) {
  return cuGraphInstantiate_v2(exec, graph, error_node, log, log_size);
}

/* Uploading only saves time. The first launch does it anyway. */
CUresult cuGraphUpload(CUgraphExec exec, CUstream handle) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  REQUIRE(exec);
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream handle) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  REQUIRE(exec);
  TRY(capture_check_uncapturable(stream));
  TRY(graph_memory_launch(exec));
  return HIP(hipGraphLaunch, (hipGraphExec_t)exec, stream->hip);
}

CUresult cuGraphExecDestroy(CUgraphExec exec) {
  TRY(enter_graph(exec));
  graph_memory_disown(exec);
  return HIP(hipGraphExecDestroy, (hipGraphExec_t)exec);
}

/* The results have the same numbers in HIP. */
CUresult cuGraphExecUpdate(CUgraphExec exec, CUgraph graph, CUgraphNode *error_node, CUgraphExecUpdateResult *result) {
  TRY(enter_graph(exec));
  REQUIRE(graph && result);
  hipGraphNode_t node = NULL;
  hipGraphExecUpdateResult own = hipGraphExecUpdateError;
  CUresult status = graph_memory_allows_update(exec, graph)
                        ? HIP(hipGraphExecUpdate, (hipGraphExec_t)exec, (hipGraph_t)graph, &node, &own)
                        : CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
  if (error_node) *error_node = (CUgraphNode)node;
  *result = (CUgraphExecUpdateResult)(status == CUDA_SUCCESS ? hipGraphExecUpdateSuccess : own);
  return status;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *info) {
  REQUIRE(info);
  info->errorFromNode = NULL;
  return cuGraphExecUpdate(exec, graph, &info->errorNode, &info->result);
}
