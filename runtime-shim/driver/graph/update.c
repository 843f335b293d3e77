/* Changing an executable graph. HIP's own update is not used, since in HIP 6 it may stop halfway. HIP is given only the
   nodes that differ, one by one. */
#include "driver/graph/executable.h"
#include "driver/graph/pairing.h"

/* From HIP 6.2 on, each change takes memory for arguments, which only the end of HIP's executable returns. So a plan
   serves for so many changes for each node that it has, and some more. */
#define CHANGES_PER_NODE 32
#define SPARE_CHANGES 1024

/* Takes over the work. The node keeps its children. */
static void replace_work(Executable *executable, Node *node, Work *work) {
  bool is_same = work_is_same(&node->work, work);
  work->children = node->work.children;
  work->child_count = node->work.child_count;
  node->work.children = NULL;
  node->work.child_count = 0;
  work_dispose(&node->work);
  node->work = *work;
  if (is_same || !executable->plan || node->is_disabled) return;
  size_t most = CHANGES_PER_NODE * larger(node->graph->nodes.count, executable->graph->nodes.count) + SPARE_CHANGES;
  bool is_worn = ++executable->changes > most && !hip_is_before(6, 2);
  if (is_worn || !plan_change_node(executable->plan, node)) executable_drop_plan(executable);
}

static CUresult apply(Executable *executable, const Pairing *pairing) {
  for (size_t i = 0; i < pairing->nodes.count; i++) {
    NodePair nodes = pairing->nodes.items[i];
    if (work_is_same(&nodes.old->work, &nodes.new->work)) continue;
    Work work;
    CUresult status = work_copy(&nodes.new->work, &work);
    if (status != CUDA_SUCCESS) {
      work_dispose(&work);
      return status;
    }
    replace_work(executable, nodes.old, &work);
  }
  for (size_t i = 0; i < pairing->graphs.count; i++) {
    GraphPair graphs = pairing->graphs.items[i];
    executable_drop_holdings(executable, graphs.old);
    TRY(holdings_add_all(&graphs.old->holdings, &graphs.new->holdings));
  }
  return CUDA_SUCCESS;
}

static CUresult update(Executable *executable, Graph *old, const Graph *new, CUgraphExecUpdateResultInfo *info) {
  Pairing pairing;
  CUresult status = pairing_make(old, new, &pairing);
  if (status == CUDA_SUCCESS) status = apply(executable, &pairing);
  *info = status == CUDA_SUCCESS ? (CUgraphExecUpdateResultInfo){.result = CU_GRAPH_EXEC_UPDATE_SUCCESS} : pairing.info;
  pairing_free(&pairing);
  return status;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec handle, CUgraph source, CUgraphExecUpdateResultInfo *info) {
  Executable *executable = NULL;
  Graph *graph = NULL;
  TRY(enter_executable(handle, &executable));
  TRY(enter_graph(source, &graph));
  REQUIRE(info);
  *info = (CUgraphExecUpdateResultInfo){.result = CU_GRAPH_EXEC_UPDATE_ERROR};
  if (graph->id != executable->source_id && is_taken(graph)) return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
  TRY(update(executable, executable->graph, graph, info));
  if (graph->has_conditions) executable_set_source(executable, graph);
  return CUDA_SUCCESS;
}

CUresult cuGraphExecUpdate(CUgraphExec handle, CUgraph graph, CUgraphNode *error_node,
                           CUgraphExecUpdateResult *result) {
  CUgraphExecUpdateResultInfo info = {.result = CU_GRAPH_EXEC_UPDATE_ERROR};
  REQUIRE(result);
  CUresult status = cuGraphExecUpdate_v2(handle, graph, &info);
  if (error_node) *error_node = info.errorNode;
  *result = info.result;
  return status;
}

/* The executable's copy of a node of the graph that was instantiated, or of one nested in that. Null for any other. */
static Node *copy_of(const Executable *executable, const Node *node) {
  const Graph *graph = node->graph;
  if (graph->id == executable->graph->original) return graph_find_node(executable->graph, node->id);
  const Node *above = graph->parent ? copy_of(executable, graph->parent) : NULL;
  for (unsigned i = 0; above && i < above->work.child_count; i++) {
    if (above->work.children[i]->original == graph->id) return graph_find_node(above->work.children[i], node->id);
  }
  return NULL;
}

static CUresult enter_copy(CUgraphExec exec, CUgraphNode handle, Executable **executable, Node **copy) {
  Node *node = NULL;
  TRY(enter_executable(exec, executable));
  TRY(enter_node(handle, &node));
  *copy = copy_of(*executable, node);
  return *copy ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult set_child(Executable *executable, const Node *node, const CUDA_CHILD_GRAPH_NODE_PARAMS *params) {
  Graph *child = NULL;
  TRY(enter_graph(params->graph, &child));
  return update(executable, node->work.children[0], child, &(CUgraphExecUpdateResultInfo){0});
}

CUresult executable_set(CUgraphExec exec, CUgraphNode handle, CUgraphNodeType type, const void *params,
                        CUcontext context) {
  Executable *executable = NULL;
  Node *node = NULL;
  TRY(enter_copy(exec, handle, &executable, &node));
  REQUIRE(params && node->work.type == type);
  if (is_memory_work(&node->work) || type == CU_GRAPH_NODE_TYPE_CONDITIONAL) return CUDA_ERROR_NOT_SUPPORTED;
  if (type == CU_GRAPH_NODE_TYPE_GRAPH) return set_child(executable, node, params);
  Work work;
  CUresult status = work_make(type, params, context ? context : node->work.context, &work);
  if (status == CUDA_SUCCESS && type == CU_GRAPH_NODE_TYPE_KERNEL)
    status = kernel_take_attributes(&work, &node->work.kernel.attributes);
  if (status == CUDA_SUCCESS)
    replace_work(executable, node, &work);
  else
    work_dispose(&work);
  return status;
}

static CUresult enter_switchable(CUgraphExec exec, CUgraphNode handle, Executable **executable, Node **node) {
  TRY(enter_copy(exec, handle, executable, node));
  CUgraphNodeType type = (*node)->work.type;
  REQUIRE(type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY || type == CU_GRAPH_NODE_TYPE_MEMSET);
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeSetEnabled(CUgraphExec exec, CUgraphNode handle, unsigned is_enabled) {
  Executable *executable = NULL;
  Node *node = NULL;
  TRY(enter_switchable(exec, handle, &executable, &node));
  if (node->is_disabled != !is_enabled) executable_drop_plan(executable);
  node->is_disabled = !is_enabled;
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetEnabled(CUgraphExec exec, CUgraphNode handle, unsigned *is_enabled) {
  Executable *executable = NULL;
  Node *node = NULL;
  TRY(enter_switchable(exec, handle, &executable, &node));
  REQUIRE(is_enabled);
  *is_enabled = !node->is_disabled;
  return CUDA_SUCCESS;
}
