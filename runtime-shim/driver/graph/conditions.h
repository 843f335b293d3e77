/* Conditional nodes. A condition is a word of host memory, and its handle is that word's address: a kernel's
   cudaGraphSetConditional stores to it, and the job that steers the stream reads it (steps.c). */
#pragma once

#include "driver/graph/graph.h"

typedef struct GraphCondition {
  Shared shared;
  _Atomic uint32_t *value;
  unsigned default_value;
  bool has_default, has_node;
  struct GraphCondition *next_unused;
} GraphCondition;

/* Null if it is something else. */
GraphCondition *as_condition(Shared *shared);

CUresult conditional_make(const CUDA_CONDITIONAL_NODE_PARAMS *params, Work *work);
/* Finds a new node's condition, in its graph or in one above. */
CUresult conditional_attach(Node *node);
void conditional_detach(const Node *node);
