/* Graphs are the shim's own, since HIP's lack several kinds of node and get others wrong. HIP sees one only when it is
   instantiated (plan.h). As in CUDA, no two threads may change a graph at once. */
#pragma once

#include "driver/graph/work.h"

typedef struct {
  Node *node;
  CUgraphEdgeData data;
} Edge;

typedef struct {
  Edge *items;
  size_t count;
} Edges;

typedef struct {
  Node **items;
  size_t count;
} Nodes;

struct Node {
  /* Null in an executable's copy of a graph, which the program cannot name. */
  CUgraphNode handle;
  Graph *graph;
  /* Its place among the graph's nodes, and its number there, which never changes and which its clones share. */
  size_t index;
  unsigned id;
  Edges dependencies, dependents;
  Work work;
  /* Scratch space for a change to the graph: a value of unique_id() that tells the nodes it has visited. */
  unsigned long long mark;
  /* In an executable's copy only. `hip` is null unless HIP has one node for it that can be changed in place, in that
     step of the plan. */
  bool is_disabled;
  hipGraphNode_t hip;
  size_t step;
};

/* A block of memory that a graph has allocated and freed, so that a later node may have it again. `follower` is the
   newest node known to come after the free, which keeps the search for that order short. */
typedef struct {
  struct GraphBlock *block;
  const Node *by, *follower;
} FreedBlock;

typedef struct {
  FreedBlock *items;
  size_t count;
} FreedBlocks;

typedef struct {
  bool is_on, has_failed;
  /* How many of the graph's nodes it has passed. */
  size_t done;
  CUgraphRecaptureCallback callback;
  void *data;
} Recapture;

struct Graph {
  CUgraph handle;
  /* `original` is the id of the graph that it was copied from. */
  unsigned long long id, original;
  /* In order of creation. */
  Nodes nodes;
  /* Its nodes with an id below `cloned_ids` come from the original. */
  unsigned next_node_id, cloned_ids;
  /* The node whose child or body it is. */
  Node *parent;
  /* User objects and conditions. */
  Holdings holdings;
  /* Both count what is nested in it too. Such a graph cannot be cloned, and has one executable at a time. */
  bool has_memory, has_conditions;
  bool is_moved, is_capturing;
  Recapture recapture;
  /* Those that use its memory or its conditions. */
  atomic_int executables;
  FreedBlocks freed;
};

static inline CUresult enter_graph(CUgraph handle, Graph **graph) {
  TRY(enter_driver());
  *graph = handle_object(handle, HANDLE_GRAPH);
  return *graph ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static inline CUresult enter_node(CUgraphNode handle, Node **node) {
  TRY(enter_driver());
  *node = handle_object(handle, HANDLE_NODE);
  return *node ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static inline CUresult enter_node_of(CUgraphNodeType type, CUgraphNode handle, Node **node) {
  TRY(enter_node(handle, node));
  return (*node)->work.type == type ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* The program can name a graph and its nodes only if it `is_visible`. */
CUresult graph_create(bool is_visible, Graph **graph);
CUresult graph_copy(const Graph *graph, bool is_visible, Graph **copy);
CUresult graph_check_clone(const Graph *graph);
void graph_destroy(Graph *graph);
/* Null if no node has that id. */
Node *graph_find_node(const Graph *graph, unsigned id);

static inline Graph *graph_above(const Graph *graph) { return graph->parent ? graph->parent->graph : NULL; }
static inline bool is_body(const Graph *graph) {
  return graph->parent && graph->parent->work.type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
}
/* Passes `has_memory` and `has_conditions` on to the graphs that hold this one. */
void graph_tell_parents(const Graph *graph);
/* For a node that has been given new work. */
void node_adopt_children(Node *node);

/* Where a new node goes. `edges` may be null. */
typedef struct {
  CUgraph graph;
  const CUgraphNode *after;
  const CUgraphEdgeData *edges;
  size_t count;
} Position;

CUresult position_check(Position position, CUgraphNodeType type);
/* For a checked position. Takes over the work, even on failure. */
CUresult graph_add(Position position, Work *work, Node **node);

/* The nodes in an order in which they can run (order.c). Fails for a cycle. The caller frees the items either way. */
CUresult graph_order(const Graph *graph, Nodes *order);

/* edges.c */
CUresult edge_check(const Node *from, CUgraphNodeType to, CUgraphEdgeData data);
CUresult edge_add(Node *from, Node *to, CUgraphEdgeData data);
void node_disconnect(Node *node);

/* What the entry points of each type of node share (nodes.c). The parameters are as for work_make. */
CUresult node_add(CUgraphNode *handle, Position position, CUgraphNodeType type, const void *params, CUcontext context);
CUresult node_get(CUgraphNode handle, CUgraphNodeType type, void *params);
CUresult node_set(CUgraphNode handle, CUgraphNodeType type, const void *params, CUcontext context);
CUresult work_to_params(Work *work, CUgraphNodeParams *params);
/* As node_set, in an executable (update.c). */
CUresult executable_set(CUgraphExec exec, CUgraphNode handle, CUgraphNodeType type, const void *params,
                        CUcontext context);

/* In an entry point that names its parameters so. */
#define GIVEN_POSITION ((Position){graph, after, NULL, count})
