#pragma once

#include "hip/stream.h"

struct ihipGraph {
  Nodes nodes; /* In order of creation. */
};

struct hipGraphNode {
  hipGraph_t graph;
  hipGraphNode_t original; /* The matching node of the graph that this one was cloned from. */
  Work work;
  Nodes dependencies;
  size_t index; /* Scratch space for walks. */
};

void nodes_add(Nodes *nodes, hipGraphNode_t node);
bool nodes_have(const Nodes *nodes, hipGraphNode_t node);

hipGraph_t graph_create(void);
hipGraph_t graph_clone(hipGraph_t graph);
void graph_destroy(hipGraph_t graph);
bool graph_owns(hipGraph_t graph, const hipGraphNode_t *nodes, size_t count);
/* Takes over the work. */
hipGraphNode_t graph_add(hipGraph_t graph, Work work, const hipGraphNode_t *dependencies, size_t count);
/* A topological order. The caller frees the items. */
Nodes graph_in_order(hipGraph_t graph);
hipGraphNode_t graph_find_clone(hipGraph_t clone, hipGraphNode_t original);
/* Enqueues the nodes one at a time, in topological order. */
void graph_enqueue(hipGraph_t graph, hipStream_t stream);
/* Takes over the work, even on failure. */
hipError_t node_replace(hipGraphNode_t node, Work work);
