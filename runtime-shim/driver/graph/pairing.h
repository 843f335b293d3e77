/* Matching the nodes of two graphs, for an update. CUDA pairs the leaves in order of creation, and from there each
   node's dependencies in the order given. So when the other nodes were made does not matter. */
#pragma once

#include "driver/graph/graph.h"

typedef struct {
  Node *old;
  const Node *new;
} NodePair;

typedef struct {
  Graph *old;
  const Graph *new;
} GraphPair;

/* Both lists include all that is nested. */
typedef struct {
  struct {
    NodePair *items;
    size_t count;
  } nodes;
  struct {
    GraphPair *items;
    size_t count;
  } graphs;
  CUgraphExecUpdateResultInfo info;
} Pairing;

/* If the new graph cannot update the old one, `info` says why. Whatever the outcome, the pairing must be freed. */
CUresult pairing_make(Graph *old, const Graph *new, Pairing *pairing);
void pairing_free(const Pairing *pairing);
