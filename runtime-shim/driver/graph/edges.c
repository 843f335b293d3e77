/* Edges, and the questions about a graph's shape. An edge that lets its second kernel start early is kept and reported,
   but runs as a plain one, which CUDA allows. */
#include "driver/graph/graph.h"

#include <string.h>

enum { LAUNCH_ORDER_PORT = 2, PROGRAMMATIC_EDGE = 1 };

static bool is_plain(CUgraphEdgeData data) { return memcmp(&data, &(CUgraphEdgeData){0}, sizeof data) == 0; }

CUresult edge_check(const Node *from, CUgraphNodeType to, CUgraphEdgeData data) {
  if (is_plain(data)) return CUDA_SUCCESS;
  REQUIRE(from->work.type == CU_GRAPH_NODE_TYPE_KERNEL && data.from_port <= LAUNCH_ORDER_PORT);
  REQUIRE(data.type == 0 || (data.type == PROGRAMMATIC_EDGE && to == CU_GRAPH_NODE_TYPE_KERNEL));
  data.from_port = data.type = 0;
  return is_plain(data) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult edge_add(Node *from, Node *to, CUgraphEdgeData data) {
  TRY(APPEND(&from->dependents, (Edge){to, data}));
  CUresult status = APPEND(&to->dependencies, (Edge){from, data});
  if (status != CUDA_SUCCESS) from->dependents.count--;
  return status;
}

static Edge *edge_to(const Edges *edges, const Node *node) {
  for (size_t i = 0; i < edges->count; i++) {
    if (edges->items[i].node == node) return &edges->items[i];
  }
  return NULL;
}

static bool are_joined(const Node *from, const Node *to) {
  return from->dependents.count < to->dependencies.count ? edge_to(&from->dependents, to)
                                                         : edge_to(&to->dependencies, from);
}

static void drop(Edges *edges, const Node *node) {
  Edge *edge = edge_to(edges, node);
  memmove(edge, edge + 1, (size_t)(edges->items + --edges->count - edge) * sizeof *edge);
}

void node_disconnect(Node *node) {
  for (size_t i = 0; i < node->dependencies.count; i++) drop(&node->dependencies.items[i].node->dependents, node);
  for (size_t i = 0; i < node->dependents.count; i++) drop(&node->dependents.items[i].node->dependencies, node);
}

static CUresult find_ends(const Graph *graph, CUgraphNode from_handle, CUgraphNode to_handle, Node **from, Node **to) {
  TRY(enter_node(from_handle, from));
  TRY(enter_node(to_handle, to));
  return (*from)->graph == graph && (*to)->graph == graph && *from != *to ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphAddDependencies_v2(CUgraph handle, const CUgraphNode *starts, const CUgraphNode *ends,
                                   const CUgraphEdgeData *edges, size_t count) {
  Graph *graph = NULL;
  TRY(enter_graph(handle, &graph));
  REQUIRE(count == 0 || (starts && ends));
  for (size_t i = 0; i < count; i++) {
    Node *from = NULL, *to = NULL;
    CUgraphEdgeData data = edges ? edges[i] : (CUgraphEdgeData){0};
    TRY(find_ends(graph, starts[i], ends[i], &from, &to));
    TRY(edge_check(from, to->work.type, data));
    REQUIRE(!are_joined(from, to));
    TRY(edge_add(from, to, data));
  }
  return CUDA_SUCCESS;
}

/* NVIDIA's driver removes an edge whatever its data. */
CUresult cuGraphRemoveDependencies_v2(CUgraph handle, const CUgraphNode *starts, const CUgraphNode *ends,
                                      const CUgraphEdgeData *edges, size_t count) {
  (void)edges;
  Graph *graph = NULL;
  TRY(enter_graph(handle, &graph));
  REQUIRE(count == 0 || (starts && ends));
  if (graph->has_memory) return CUDA_ERROR_NOT_SUPPORTED;
  for (size_t i = 0; i < count; i++) {
    Node *from = NULL, *to = NULL;
    TRY(find_ends(graph, starts[i], ends[i], &from, &to));
    REQUIRE(are_joined(from, to));
    drop(&from->dependents, to);
    drop(&to->dependencies, from);
  }
  return CUDA_SUCCESS;
}

/* The answer to a question about nodes or edges. With no array it is only their count. */
typedef struct {
  CUgraphNode *nodes, *ends;
  CUgraphEdgeData *edges;
  size_t *count, found;
  bool is_lossy;
} Answer;

static void answer_with(Answer *answer, const Node *node, const Node *end, CUgraphEdgeData data) {
  size_t place = answer->found++;
  if (!answer->nodes || place >= *answer->count) return;
  answer->nodes[place] = node ? node->handle : NULL;
  if (answer->ends) answer->ends[place] = end ? end->handle : NULL;
  if (answer->edges) answer->edges[place] = data;
  answer->is_lossy |= !answer->edges && !is_plain(data);
}

/* The rest of the arrays is cleared. */
static CUresult finish(Answer *answer) {
  size_t found = answer->found;
  REQUIRE(answer->nodes ? *answer->count > 0 || found == 0 : !answer->edges);
  while (answer->nodes && answer->found < *answer->count) answer_with(answer, NULL, NULL, (CUgraphEdgeData){0});
  *answer->count = answer->nodes ? smaller(found, *answer->count) : found;
  return answer->is_lossy ? CUDA_ERROR_LOSSY_QUERY : CUDA_SUCCESS;
}

static CUresult list_nodes(CUgraph handle, bool only_roots, Answer answer) {
  Graph *graph = NULL;
  TRY(enter_graph(handle, &graph));
  REQUIRE(answer.count);
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Node *node = graph->nodes.items[i];
    if (!only_roots || node->dependencies.count == 0) answer_with(&answer, node, NULL, (CUgraphEdgeData){0});
  }
  return finish(&answer);
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
  return list_nodes(graph, false, (Answer){nodes, .count = count});
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
  return list_nodes(graph, true, (Answer){nodes, .count = count});
}

CUresult cuGraphGetEdges_v2(CUgraph handle, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *edges, size_t *count) {
  Graph *graph = NULL;
  TRY(enter_graph(handle, &graph));
  REQUIRE(count && !from == !to);
  Answer answer = {from, to, edges, .count = count};
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Node *node = graph->nodes.items[i];
    for (size_t j = 0; j < node->dependencies.count; j++)
      answer_with(&answer, node->dependencies.items[j].node, node, node->dependencies.items[j].data);
  }
  return finish(&answer);
}

static CUresult list_neighbours(CUgraphNode handle, bool are_later, Answer answer) {
  Node *node = NULL;
  TRY(enter_node(handle, &node));
  REQUIRE(answer.count);
  const Edges *edges = are_later ? &node->dependents : &node->dependencies;
  for (size_t i = 0; i < edges->count; i++) answer_with(&answer, edges->items[i].node, NULL, edges->items[i].data);
  return finish(&answer);
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count) {
  return list_neighbours(node, false, (Answer){nodes, .edges = edges, .count = count});
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count) {
  return list_neighbours(node, true, (Answer){nodes, .edges = edges, .count = count});
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count) {
  return cuGraphGetEdges_v2(graph, from, to, NULL, count);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *nodes, size_t *count) {
  return cuGraphNodeGetDependencies_v2(node, nodes, NULL, count);
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode *nodes, size_t *count) {
  return cuGraphNodeGetDependentNodes_v2(node, nodes, NULL, count);
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count) {
  return cuGraphAddDependencies_v2(graph, from, to, NULL, count);
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count) {
  return cuGraphRemoveDependencies_v2(graph, from, to, NULL, count);
}
