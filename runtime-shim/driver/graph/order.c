/* The order in which a graph's nodes are queued. */
#include "driver/graph/graph.h"

#include <stdlib.h>

/* A node that HIP's graphs cannot hold makes all that is queued later wait for it (plan.h). So among the nodes that are
   ready, one that others may be waiting for goes first, and one that may wait for others goes last. */
typedef enum { SIGNALS, PLAIN, DIRECT, WAITS, RANK_COUNT } Rank;

static bool operations_may_wait(const Work *work) {
  const CUstreamBatchMemOpParams *operations = work->buffer;
  for (unsigned i = 0; i < operations_count(work); i++) {
    CUstreamBatchMemOpType type = operations[i].operation;
    if (type == CU_STREAM_MEM_OP_WAIT_VALUE_32 || type == CU_STREAM_MEM_OP_WAIT_VALUE_64) return true;
  }
  return false;
}

static Rank rank_of(const Work *work) {
  switch (work->type) {
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return SIGNALS;
  case CU_GRAPH_NODE_TYPE_KERNEL: return kernel_is_direct(work) ? DIRECT : PLAIN;
  case CU_GRAPH_NODE_TYPE_CONDITIONAL: return DIRECT;
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return WAITS;
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: return operations_may_wait(work) ? WAITS : SIGNALS;
  default: return PLAIN;
  }
}

typedef struct {
  Nodes nodes;
  size_t taken;
} Queue;

static CUresult offer(Queue *ready, Node *node) {
  Nodes *nodes = &ready[rank_of(&node->work)].nodes;
  return APPEND(nodes, node);
}

static Node *take(Queue *ready) {
  for (Queue *queue = ready; queue < ready + RANK_COUNT; queue++) {
    if (queue->taken < queue->nodes.count) return queue->nodes.items[queue->taken++];
  }
  return NULL;
}

/* `met` counts each node's dependencies that are in the order. */
static CUresult sort(const Graph *graph, Queue *ready, size_t *met, Nodes *order) {
  for (size_t i = 0; i < graph->nodes.count; i++) {
    if (graph->nodes.items[i]->dependencies.count == 0) TRY(offer(ready, graph->nodes.items[i]));
  }
  for (Node *node = NULL; (node = take(ready));) {
    TRY(APPEND(order, node));
    for (size_t i = 0; i < node->dependents.count; i++) {
      Node *next = node->dependents.items[i].node;
      if (++met[next->index] == next->dependencies.count) TRY(offer(ready, next));
    }
  }
  return order->count == graph->nodes.count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult graph_order(const Graph *graph, Nodes *order) {
  Queue ready[RANK_COUNT] = {0};
  size_t *met = calloc(graph->nodes.count + 1, sizeof *met);
  *order = (Nodes){0};
  CUresult status = met ? sort(graph, ready, met, order) : CUDA_ERROR_OUT_OF_MEMORY;
  for (int rank = 0; rank < RANK_COUNT; rank++) free((void *)ready[rank].nodes.items);
  free(met);
  return status;
}
