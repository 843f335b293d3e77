/* A graph's shape. */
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

bool node_is_leaf(hipGraphNode_t node) {
  size_t dependents = 0;
  return hip.hipGraphNodeGetDependentNodes(node, NULL, &dependents) == hipSuccess && dependents == 0;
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
