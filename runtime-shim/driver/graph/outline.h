/* A graph's nodes in an order that follows from its edges, and not from when the nodes were made. CUDA pairs the nodes
   of two graphs in this way: the leaves in order of creation, and each node's dependencies in the order given. */
#pragma once

#include "driver/graph/graph.h"

typedef struct {
  hipGraphNode_t node;
  size_t place;
} Placement;

typedef struct {
  size_t count;
  hipGraphNode_t *nodes;
  /* Sorted by node. */
  Placement *placements;
  /* A hash of the kinds and the edges. */
  uint64_t topology;
  /* A bit for each of HIP's node types that occurs. */
  uint32_t kinds;
} Outline;

/* Whatever the outcome, the outline must be freed. */
CUresult outline_make(hipGraph_t graph, Outline *outline);
void outline_free(Outline *outline);

/* SIZE_MAX for a node of another graph. */
size_t outline_place(const Outline *outline, hipGraphNode_t node);
