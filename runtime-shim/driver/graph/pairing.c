#include "driver/graph/pairing.h"

#include <stdlib.h>

static CUresult refuse(Pairing *pairing, CUgraphExecUpdateResult result, const Node *node, const Node *from) {
  pairing->info = (CUgraphExecUpdateResultInfo){result, node ? node->handle : NULL, from ? from->handle : NULL};
  return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
}

static CUgraphExecUpdateResult compare(const Work *old, const Work *new) {
  if (old->type != new->type) return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
  if (is_memory_work(old) && old->shared != new->shared) return CU_GRAPH_EXEC_UPDATE_ERROR;
  if (old->type == CU_GRAPH_NODE_TYPE_KERNEL &&
      !old->kernel.attributes.cooperative != !new->kernel.attributes.cooperative)
    return CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED;
  bool is_conditional = old->type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
  if (old->child_count != new->child_count || (is_conditional && old->conditional.type != new->conditional.type))
    return CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED;
  return CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

/* By index: the new node that each old one has, and whether each new one is taken. */
typedef struct {
  const Node *partner;
  bool is_taken;
} Place;

/* `after` is the new node that has led here, if any. */
static CUresult pair(Pairing *pairing, Place *places, NodePair nodes, const Node *after) {
  if (places[nodes.old->index].partner == nodes.new) return CUDA_SUCCESS;
  if (places[nodes.old->index].partner || places[nodes.new->index].is_taken)
    return refuse(pairing, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, after, nodes.new);
  places[nodes.old->index].partner = nodes.new;
  places[nodes.new->index].is_taken = true;
  return APPEND(&pairing->nodes, nodes);
}

static Node *next_leaf(const Graph *graph, size_t *cursor) {
  while (*cursor < graph->nodes.count) {
    Node *node = graph->nodes.items[(*cursor)++];
    if (node->dependents.count == 0) return node;
  }
  return NULL;
}

static CUresult pair_leaves(Pairing *pairing, Place *places, GraphPair graphs) {
  for (size_t old = 0, new = 0;;) {
    NodePair leaves = {next_leaf(graphs.old, &old), next_leaf(graphs.new, &new)};
    if (!leaves.old && !leaves.new) return CUDA_SUCCESS;
    if (!leaves.old || !leaves.new)
      return refuse(pairing, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, leaves.new, NULL);
    TRY(pair(pairing, places, leaves, NULL));
  }
}

static CUresult pair_nodes(Pairing *pairing, Place *places, GraphPair graphs) {
  size_t first = pairing->nodes.count;
  TRY(pair_leaves(pairing, places, graphs));
  for (size_t i = first; i < pairing->nodes.count; i++) {
    NodePair nodes = pairing->nodes.items[i];
    const Edges *old = &nodes.old->dependencies, *new = &nodes.new->dependencies;
    CUgraphExecUpdateResult result = compare(&nodes.old->work, &nodes.new->work);
    if (old->count != new->count) result = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    if (result != CU_GRAPH_EXEC_UPDATE_SUCCESS) return refuse(pairing, result, nodes.new, NULL);
    for (size_t j = 0; j < old->count; j++)
      TRY(pair(pairing, places, (NodePair){old->items[j].node, new->items[j].node}, nodes.new));
    for (unsigned j = 0; j < nodes.old->work.child_count; j++)
      TRY(APPEND(&pairing->graphs, (GraphPair){nodes.old->work.children[j], nodes.new->work.children[j]}));
  }
  return CUDA_SUCCESS;
}

CUresult pairing_make(Graph *old, const Graph *new, Pairing *pairing) {
  *pairing = (Pairing){.info.result = CU_GRAPH_EXEC_UPDATE_ERROR};
  TRY(APPEND(&pairing->graphs, (GraphPair){old, new}));
  for (size_t i = 0; i < pairing->graphs.count; i++) {
    GraphPair graphs = pairing->graphs.items[i];
    size_t count = graphs.old->nodes.count;
    if (count != graphs.new->nodes.count)
      return refuse(pairing, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, NULL, NULL);
    Place *places = calloc(count + 1, sizeof *places);
    CUresult status = places ? pair_nodes(pairing, places, graphs) : CUDA_ERROR_OUT_OF_MEMORY;
    free(places);
    TRY(status);
  }
  return CUDA_SUCCESS;
}

void pairing_free(const Pairing *pairing) {
  free(pairing->nodes.items);
  free(pairing->graphs.items);
}
