/* Graphs as structures: nodes and edges. */
#include "hip/graph.h"

#include <stdlib.h>

void nodes_add(Nodes *nodes, hipGraphNode_t node) {
  nodes->items = (hipGraphNode_t *)grow((void *)nodes->items, nodes->count, sizeof(hipGraphNode_t));
  nodes->items[nodes->count++] = node;
}

bool nodes_have(const Nodes *nodes, hipGraphNode_t node) {
  for (size_t i = 0; i < nodes->count; i++)
    if (nodes->items[i] == node) return true;
  return false;
}

hipGraph_t graph_create(void) {
  hipGraph_t graph = allocate(sizeof *graph);
  handle_add(graph, GRAPH);
  return graph;
}

static void node_destroy(hipGraphNode_t node) {
  handle_remove(node, NODE);
  work_dispose(&node->work);
  free((void *)node->dependencies.items);
  free(node);
}

void graph_destroy(hipGraph_t graph) {
  for (size_t i = 0; i < graph->nodes.count; i++) node_destroy(graph->nodes.items[i]);
  handle_remove(graph, GRAPH);
  free((void *)graph->nodes.items);
  free(graph);
}

bool graph_owns(hipGraph_t graph, const hipGraphNode_t *nodes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!nodes || !handle_is(nodes[i], NODE) || nodes[i]->graph != graph) return false;
  return handle_is(graph, GRAPH);
}

hipGraphNode_t graph_add(hipGraph_t graph, Work work, const hipGraphNode_t *dependencies, size_t count) {
  hipGraphNode_t node = duplicate(&(struct hipGraphNode){.graph = graph, .work = work}, sizeof *node);
  for (size_t i = 0; i < count; i++) nodes_add(&node->dependencies, dependencies[i]);
  nodes_add(&graph->nodes, node);
  handle_add(node, NODE);
  return node;
}

hipGraph_t graph_clone(hipGraph_t graph) {
  hipGraph_t clone = graph_create();
  for (size_t i = 0; i < graph->nodes.count; i++) {
    hipGraphNode_t node = graph->nodes.items[i];
    node->index = i;
    graph_add(clone, work_clone(&node->work), NULL, 0)->original = node;
  }
  for (size_t i = 0; i < clone->nodes.count; i++) {
    hipGraphNode_t node = clone->nodes.items[i];
    const Nodes *before = &node->original->dependencies;
    for (size_t j = 0; j < before->count; j++)
      nodes_add(&node->dependencies, clone->nodes.items[before->items[j]->index]);
  }
  return clone;
}

hipGraphNode_t graph_find_clone(hipGraph_t clone, hipGraphNode_t original) {
  for (size_t i = 0; original && i < clone->nodes.count; i++)
    if (clone->nodes.items[i]->original == original) return clone->nodes.items[i];
  return NULL;
}

/* A topological sort. The newest ready node goes first, so that a missing edge shows. */
Nodes graph_in_order(hipGraph_t graph) {
  const Nodes *all = &graph->nodes;
  Nodes order = {0}, ready = {0}, *dependents = allocate(all->count * sizeof(Nodes));
  size_t *unmet = allocate(all->count * sizeof(size_t));
  for (size_t i = 0; i < all->count; i++) all->items[i]->index = i;
  for (size_t i = 0; i < all->count; i++) {
    const Nodes *before = &all->items[i]->dependencies;
    for (size_t j = 0; j < before->count; j++) nodes_add(&dependents[before->items[j]->index], all->items[i]);
    unmet[i] = before->count;
    if (!unmet[i]) nodes_add(&ready, all->items[i]);
  }
  while (ready.count) {
    hipGraphNode_t node = ready.items[--ready.count];
    nodes_add(&order, node);
    const Nodes *next = &dependents[node->index];
    for (size_t j = 0; j < next->count; j++)
      if (--unmet[next->items[j]->index] == 0) nodes_add(&ready, next->items[j]);
  }
  for (size_t i = 0; i < all->count; i++) free((void *)dependents[i].items);
  free(dependents);
  free(unmet);
  free((void *)ready.items);
  return order;
}

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags) {
  ENTER();
  REQUIRE(graph && !flags, hipErrorInvalidValue);
  *graph = graph_create();
  return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  ENTER();
  REQUIRE(handle_is(graph, GRAPH), hipErrorInvalidValue);
  graph_destroy(graph);
  return hipSuccess;
}

/* With no array, gives the count. Otherwise fills the array, with nulls after the last. Frees the list. */
static hipError_t hand_out(Nodes list, hipGraphNode_t *nodes, size_t *count) {
  for (size_t i = 0; nodes && i < *count; i++) nodes[i] = i < list.count ? list.items[i] : NULL;
  *count = nodes ? smaller(*count, list.count) : list.count;
  free((void *)list.items);
  return hipSuccess;
}

static Nodes select_nodes(const Nodes *all, bool (*wanted)(hipGraphNode_t, hipGraphNode_t), hipGraphNode_t subject) {
  Nodes chosen = {0};
  for (size_t i = 0; i < all->count; i++)
    if (!wanted || wanted(all->items[i], subject)) nodes_add(&chosen, all->items[i]);
  return chosen;
}

static bool depends_on(hipGraphNode_t node, hipGraphNode_t subject) { return nodes_have(&node->dependencies, subject); }

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count) {
  ENTER();
  REQUIRE(count && handle_is(graph, GRAPH), hipErrorInvalidValue);
  return hand_out(select_nodes(&graph->nodes, NULL, NULL), nodes, count);
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count) {
  ENTER();
  REQUIRE(count && handle_is(node, NODE), hipErrorInvalidValue);
  return hand_out(select_nodes(&node->graph->nodes, depends_on, node), nodes, count);
}
