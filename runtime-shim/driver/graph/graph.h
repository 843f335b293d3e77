/* Graphs and their nodes are HIP's own handles, which HIP checks. */
#pragma once

#include "driver/execution/stream.h"

/* Refuses any edge but the default kind, which is the only one that HIP has. */
CUresult graph_check_edges(const CUgraphEdgeData *edges, size_t count);

/* With what the shim keeps for its nodes. */
CUresult graph_destroy(hipGraph_t graph);

/* Whether no node depends on it. */
bool node_is_leaf(hipGraphNode_t node);

/* Gives a node new parameters in HIP: within an executable graph, or if that is null, in the node's own graph. */
typedef CUresult (*NodeSetter)(hipGraphExec_t exec, hipGraphNode_t node, const void *params);
CUresult executable_set_node(CUgraphExec handle, CUgraphNode node, NodeSetter set, const void *params);

/* The body of a NodeSetter for a kind of node that needs only HIP's calls. */
#define SET_NODE(Kind, exec, node, params)                                                                             \
  ((exec) ? HIP(hipGraphExec##Kind##NodeSetParams, exec, node, (void *)(params))                                       \
          : HIP(hipGraph##Kind##NodeSetParams, node, params))

/* Frees what the shim keeps for a node that is about to go. */
void graph_forget_node(hipGraphNode_t node);
bool graph_remembers_nodes(void);

/* A graph call works without a current context, but goes to that context's device if there is one. */
static inline CUresult enter_graph(const void *handle) {
  TRY(enter_driver());
  const Context *context = handle_object(current_context_handle(), HANDLE_CONTEXT);
  REQUIRE(handle);
  return context ? device_use(context->device) : CUDA_SUCCESS;
}

/* Some of HIP's calls cast a node to the kind that they expect, without looking. */
static inline CUresult enter_node(CUgraphNode node, CUgraphNodeType wanted) {
  CUgraphNodeType type = 0;
  TRY(cuGraphNodeGetType(node, &type));
  return type == wanted ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
