#include "driver/graph/recapture.h"

typedef CUresult (*Callback)(void *data, CUgraphNode node, const CUgraphNodeParams *old, const CUgraphNodeParams *new,
                             int status);
enum { ELIGIBLE_FOR_UPDATE, INELIGIBLE_FOR_UPDATE, RECAPTURE_ERROR };

CUresult recapture_begin(Graph *graph, CUgraphRecaptureCallback callback, void *data) {
  if (graph->has_conditions) return UNSUPPORTED("recapturing a graph that has conditional nodes");
  holdings_release(&graph->holdings);
  graph->recapture = (Recapture){.is_on = true, .callback = callback, .data = data};
  return CUDA_SUCCESS;
}

bool recapture_is_complete(const Graph *graph) {
  return !graph->recapture.is_on || (!graph->recapture.has_failed && graph->recapture.done == graph->nodes.count);
}

static bool is_at(const Node *node, Position position) {
  if (node->dependencies.count != position.count) return false;
  unsigned long long mark = unique_id();
  for (size_t i = 0; i < position.count; i++) node->dependencies.items[i].node->mark = mark;
  for (size_t i = 0; i < position.count; i++) {
    if (((const Node *)handle_object(position.after[i], HANDLE_NODE))->mark != mark) return false;
  }
  return true;
}

static bool is_same_memory(const Work *old, const Work *new) {
  if (old->type == CU_GRAPH_NODE_TYPE_MEM_FREE) return old->freed == new->freed;
  return old->allocation.bytesize == new->allocation.bytesize &&
         old->allocation.poolProps.location.id == new->allocation.poolProps.location.id;
}

/* The work of ROCm's libraries has no parameters to show. */
static CUresult report(const Recapture *recapture, Node *node, Work *work, int status) {
  CUgraphNodeParams old, new;
  if (!recapture->callback || is_library_work(&node->work) || is_library_work(work)) return CUDA_SUCCESS;
  TRY(work_to_params(&node->work, &old));
  TRY(work_to_params(work, &new));
  return ((Callback)recapture->callback)(recapture->data, node->handle, &old, &new, status);
}

/* Leaves in `work` whichever of the two the node does not keep. */
static CUresult renew(Graph *graph, Position position, Work *work, Node **found) {
  const Recapture *recapture = &graph->recapture;
  REQUIRE(!recapture->has_failed && recapture->done < graph->nodes.count);
  Node *node = *found = graph->nodes.items[recapture->done];
  Work old = node->work;
  if (old.type != work->type || !is_at(node, position) || (is_memory_work(work) && !is_same_memory(&old, work))) {
    report(recapture, node, work, RECAPTURE_ERROR);
    return CUDA_ERROR_INVALID_VALUE;
  }
  bool is_kernel = work->type == CU_GRAPH_NODE_TYPE_KERNEL, is_child = work->type == CU_GRAPH_NODE_TYPE_GRAPH;
  bool can_update = !is_kernel || !old.kernel.attributes.cooperative == !work->kernel.attributes.cooperative;
  if (is_memory_work(work) || (can_update && !is_child && work_is_same(&old, work))) return CUDA_SUCCESS;
  TRY(report(recapture, node, work, can_update ? ELIGIBLE_FOR_UPDATE : INELIGIBLE_FOR_UPDATE));
  old = node->work;
  node->work = *work;
  *work = old;
  node_adopt_children(node);
  return CUDA_SUCCESS;
}

CUresult recapture_node(Graph *graph, Position position, Work *work, Node **node) {
  CUresult status = renew(graph, position, work, node);
  work_dispose(work);
  graph->recapture.done++;
  graph->recapture.has_failed = status != CUDA_SUCCESS;
  return status;
}
