/* The life of graphs and nodes. */
#include "driver/graph/graph.h"
#include "driver/graph/conditions.h"
#include "driver/graph/recapture.h"

#include <stdlib.h>

CUresult graph_create(bool is_visible, Graph **graph) {
  Graph *made = calloc(1, sizeof *made);
  if (made && is_visible) made->handle = handle_create(HANDLE_GRAPH, made, NULL);
  if (!made || (is_visible && !made->handle)) {
    free(made);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  made->id = unique_id();
  *graph = made;
  return CUDA_SUCCESS;
}

static void node_free(Node *node) {
  handle_destroy(node->handle);
  work_dispose(&node->work);
  free(node->dependencies.items);
  free(node->dependents.items);
  free(node);
}

void graph_destroy(Graph *graph) {
  handle_destroy(graph->handle);
  for (size_t i = 0; i < graph->nodes.count; i++) node_free(graph->nodes.items[i]);
  holdings_release(&graph->holdings);
  free(graph->freed.items);
  free((void *)graph->nodes.items);
  free(graph);
}

/* An empty node, with no edges. */
static CUresult node_create(Graph *graph, unsigned id, Node **node) {
  Node *made = malloc(sizeof *made);
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  *made = (Node){.graph = graph, .index = graph->nodes.count, .id = id, .work.type = CU_GRAPH_NODE_TYPE_EMPTY};
  if (graph->handle) made->handle = handle_create(HANDLE_NODE, made, NULL);
  CUresult status = graph->handle && !made->handle ? CUDA_ERROR_OUT_OF_MEMORY : APPEND(&graph->nodes, made);
  if (status != CUDA_SUCCESS) {
    node_free(made);
    return status;
  }
  *node = made;
  return CUDA_SUCCESS;
}

static void node_remove(Node *node) {
  Nodes *all = &node->graph->nodes;
  node_disconnect(node);
  all->count--;
  for (size_t i = node->index; i < all->count; i++) (all->items[i] = all->items[i + 1])->index = i;
  if (node->work.type == CU_GRAPH_NODE_TYPE_CONDITIONAL) conditional_detach(node);
  node_free(node);
}

void graph_tell_parents(const Graph *graph) {
  for (Graph *above = graph_above(graph); above; above = graph_above(above)) {
    above->has_memory |= graph->has_memory;
    above->has_conditions |= graph->has_conditions;
  }
}

void node_adopt_children(Node *node) {
  for (unsigned i = 0; i < node->work.child_count; i++) {
    node->work.children[i]->parent = node;
    graph_tell_parents(node->work.children[i]);
  }
}

CUresult position_check(Position position, CUgraphNodeType type) {
  Graph *graph = NULL;
  TRY(enter_graph(position.graph, &graph));
  REQUIRE(position.after || position.count == 0);
  unsigned long long mark = unique_id();
  for (size_t i = 0; i < position.count; i++) {
    Node *from = handle_object(position.after[i], HANDLE_NODE);
    REQUIRE(from && from->graph == graph && from->mark != mark);
    from->mark = mark;
    if (position.edges) TRY(edge_check(from, type, position.edges[i]));
  }
  return CUDA_SUCCESS;
}

static CUresult attach(Node *node, Position position) {
  for (size_t i = 0; i < position.count; i++) {
    CUgraphEdgeData data = position.edges ? position.edges[i] : (CUgraphEdgeData){0};
    TRY(edge_add(handle_object(position.after[i], HANDLE_NODE), node, data));
  }
  if (is_memory_work(&node->work)) TRY(memory_node_attach(node));
  if (node->work.type == CU_GRAPH_NODE_TYPE_CONDITIONAL) TRY(conditional_attach(node));
  node_adopt_children(node);
  return CUDA_SUCCESS;
}

CUresult graph_add(Position position, Work *work, Node **node) {
  Graph *graph = handle_object(position.graph, HANDLE_GRAPH);
  if (graph->recapture.is_on) return recapture_node(graph, position, work, node);
  CUresult status = node_create(graph, graph->next_node_id++, node);
  if (status != CUDA_SUCCESS) {
    work_dispose(work);
    return status;
  }
  (*node)->work = *work;
  status = attach(*node, position);
  if (status != CUDA_SUCCESS) node_remove(*node);
  return status;
}

static CUresult copy_node(const Node *node, Graph *graph) {
  Node *copy = NULL;
  TRY(node_create(graph, node->id, &copy));
  Work *work = &copy->work;
  TRY(work_copy(&node->work, work));
  if (node->work.child_count == 0) return CUDA_SUCCESS;
  work->children = calloc(node->work.child_count, sizeof(Graph *));
  if (!work->children) return CUDA_ERROR_OUT_OF_MEMORY;
  for (unsigned i = 0; i < node->work.child_count; i++) {
    TRY(graph_copy(node->work.children[i], graph->handle != NULL, &work->children[i]));
    work->children[work->child_count++]->parent = copy;
  }
  return CUDA_SUCCESS;
}

static CUresult copy_contents(const Graph *graph, Graph *copy) {
  copy->original = graph->id;
  copy->next_node_id = copy->cloned_ids = graph->next_node_id;
  copy->has_memory = graph->has_memory;
  copy->has_conditions = graph->has_conditions;
  TRY(holdings_add_all(&copy->holdings, &graph->holdings));
  for (size_t i = 0; i < graph->nodes.count; i++) TRY(copy_node(graph->nodes.items[i], copy));
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Edges *before = &graph->nodes.items[i]->dependencies;
    for (size_t j = 0; j < before->count; j++)
      TRY(edge_add(copy->nodes.items[before->items[j].node->index], copy->nodes.items[i], before->items[j].data));
  }
  return CUDA_SUCCESS;
}

CUresult graph_copy(const Graph *graph, bool is_visible, Graph **copy) {
  Graph *made = NULL;
  TRY(graph_create(is_visible, &made));
  CUresult status = copy_contents(graph, made);
  if (status == CUDA_SUCCESS)
    *copy = made;
  else
    graph_destroy(made);
  return status;
}

CUresult graph_check_clone(const Graph *graph) {
  return graph->has_memory || graph->has_conditions || is_body(graph) ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

static int by_id(const void *id, const void *node) {
  unsigned wanted = *(const unsigned *)id, found = (*(const Node *const *)node)->id;
  return (wanted > found) - (wanted < found);
}

Node *graph_find_node(const Graph *graph, unsigned id) {
  if (graph->nodes.count == 0) return NULL;
  Node **found = (Node **)bsearch(&id, (void *)graph->nodes.items, graph->nodes.count, sizeof(Node *), by_id);
  return found ? *found : NULL;
}

CUresult cuGraphCreate(CUgraph *handle, unsigned flags) {
  Graph *graph = NULL;
  TRY(enter_driver());
  REQUIRE(handle && flags == 0);
  TRY(graph_create(true, &graph));
  *handle = graph->handle;
  return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *clone_handle, CUgraph handle) {
  Graph *graph = NULL, *clone = NULL;
  TRY(enter_graph(handle, &graph));
  REQUIRE(clone_handle);
  TRY(graph_check_clone(graph));
  TRY(graph_copy(graph, true, &clone));
  *clone_handle = clone->handle;
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeFindInClone(CUgraphNode *found, CUgraphNode handle, CUgraph clone_handle) {
  Node *node = NULL;
  Graph *clone = NULL;
  TRY(enter_node(handle, &node));
  TRY(enter_graph(clone_handle, &clone));
  REQUIRE(found && clone->original == node->graph->id && node->id < clone->cloned_ids);
  const Node *twin = graph_find_node(clone, node->id);
  REQUIRE(twin);
  *found = twin->handle;
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph handle) {
  Graph *graph = NULL;
  TRY(enter_graph(handle, &graph));
  REQUIRE(!graph->parent);
  if (graph->is_capturing) return CUDA_ERROR_ILLEGAL_STATE;
  graph_destroy(graph);
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroyNode(CUgraphNode handle) {
  Node *node = NULL;
  TRY(enter_node(handle, &node));
  if (node->graph->has_memory) return CUDA_ERROR_NOT_SUPPORTED;
  node_remove(node);
  return CUDA_SUCCESS;
}

CUresult cuGraphGetId(CUgraph handle, unsigned *id) {
  Graph *graph = NULL;
  TRY(enter_graph(handle, &graph));
  REQUIRE(id);
  *id = (unsigned)graph->id;
  return CUDA_SUCCESS;
}
