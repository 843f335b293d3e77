/* Graphs, their nodes and their executable forms are HIP's own handles, which HIP checks. */
#pragma once

#include "driver/execution/stream.h"

/* Refuses any edge but the default kind, which is the only one that HIP has. */
CUresult graph_check_edges(const CUgraphEdgeData *edges, size_t count);

/* With what the shim keeps for its nodes. */
CUresult graph_destroy(hipGraph_t graph);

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
