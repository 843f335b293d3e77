/* Nodes that hold another graph. */
#include "driver/graph/graph.h"

#include <stdlib.h>

enum { OWNERSHIP_CLONE, OWNERSHIP_MOVE };

CUresult child_make(const CUDA_CHILD_GRAPH_NODE_PARAMS *params, Work *work) {
  Graph *child = NULL;
  TRY(enter_graph(params->graph, &child));
  REQUIRE(params->ownership == OWNERSHIP_CLONE || params->ownership == OWNERSHIP_MOVE);
  if (child->is_moved) return CUDA_ERROR_NOT_SUPPORTED;
  work->children = (Graph **)malloc(sizeof(Graph *));
  if (!work->children) return CUDA_ERROR_OUT_OF_MEMORY;
  if (params->ownership == OWNERSHIP_CLONE) {
    TRY(graph_check_clone(child));
    TRY(graph_copy(child, true, work->children));
  } else {
    bool is_in_use = child->parent || child->executables > 0;
    if (is_in_use || child->has_conditions) return CUDA_ERROR_NOT_SUPPORTED;
    child->is_moved = true;
    work->children[0] = child;
  }
  work->child_count = 1;
  return CUDA_SUCCESS;
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                  CUgraph child) {
  CUDA_CHILD_GRAPH_NODE_PARAMS params = {child, OWNERSHIP_CLONE};
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_GRAPH, &params, NULL);
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *child) {
  return node_get(node, CU_GRAPH_NODE_TYPE_GRAPH, (void *)child);
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraph child) {
  CUDA_CHILD_GRAPH_NODE_PARAMS params = {child, OWNERSHIP_CLONE};
  return executable_set(exec, node, CU_GRAPH_NODE_TYPE_GRAPH, &params, NULL);
}
