/* Instantiating, launching and destroying. */
#include "driver/graph/executable.h"

#include <stdlib.h>

void executable_drop_plan(Executable *executable) {
  if (executable->plan) release_after(executable->last_launch, (Holding){&executable->plan->shared, 1});
  executable->plan = NULL;
  executable->changes = 0;
}

void executable_drop_holdings(const Executable *executable, Graph *graph) {
  for (size_t i = 0; i < graph->holdings.count; i++) release_after(executable->last_launch, graph->holdings.items[i]);
  graph->holdings.count = 0;
}

static void drop_all_holdings(const Executable *executable, Graph *graph) {
  executable_drop_holdings(executable, graph);
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Work *work = &graph->nodes.items[i]->work;
    for (unsigned j = 0; j < work->child_count; j++) drop_all_holdings(executable, work->children[j]);
  }
}

void executable_set_source(Executable *executable, Graph *graph) {
  Graph *old = handle_object(executable->source, HANDLE_GRAPH);
  if (old && old->id == executable->source_id) old->executables--;
  if (!graph) return;
  graph->executables++;
  executable->source = graph->handle;
  executable->source_id = graph->id;
}

static void destroy(Executable *executable) {
  handle_destroy(executable->handle);
  executable_set_source(executable, NULL);
  executable_drop_plan(executable);
  if (executable->graph) {
    drop_all_holdings(executable, executable->graph);
    graph_destroy(executable->graph);
  }
  launch_end_release(executable->last_launch);
  free(executable);
}

static bool may_be_in_body(const Work *work) {
  switch (work->type) {
  case CU_GRAPH_NODE_TYPE_KERNEL: return !work->kernel.launches_kernels;
  case CU_GRAPH_NODE_TYPE_MEMCPY:
  case CU_GRAPH_NODE_TYPE_MEMSET:
  case CU_GRAPH_NODE_TYPE_EMPTY:
  case CU_GRAPH_NODE_TYPE_GRAPH:
  case CU_GRAPH_NODE_TYPE_CONDITIONAL: return true;
  default: return false;
  }
}

static CUresult refuse(CUDA_GRAPH_INSTANTIATE_PARAMS *params, CUgraphInstantiateResult result, const Node *node) {
  params->result_out = result;
  params->hErrNode_out = node ? node->handle : NULL;
  return CUDA_ERROR_INVALID_VALUE;
}

/* `conditional` is the work of the nearest such node above the graph, if there is one. */
static CUresult check(const Graph *graph, const Work *conditional, CUDA_GRAPH_INSTANTIATE_PARAMS *params) {
  Nodes order;
  CUresult status = graph_order(graph, &order);
  free((void *)order.items);
  TRY(status == CUDA_ERROR_INVALID_VALUE ? refuse(params, CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE, NULL) : status);
  for (size_t i = 0; i < graph->holdings.count; i++) {
    const GraphCondition *condition = as_condition(graph->holdings.items[i].shared);
    if (condition && !condition->has_node)
      return refuse(params, CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED, NULL);
  }
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Node *node = graph->nodes.items[i];
    const Work *work = &node->work;
    if (conditional && !may_be_in_body(work))
      return refuse(params, CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED, node);
    if (conditional && work->device && work->device != conditional->device)
      return refuse(params, CUDA_GRAPH_INSTANTIATE_MULTIPLE_CTXS_NOT_SUPPORTED, node);
    for (unsigned j = 0; j < work->child_count; j++)
      TRY(check(work->children[j], work->type == CU_GRAPH_NODE_TYPE_CONDITIONAL ? work : conditional, params));
  }
  return CUDA_SUCCESS;
}

static CUresult instantiate(Executable *executable, Graph *graph) {
  if (graph->has_memory || graph->has_conditions) executable_set_source(executable, graph);
  executable->handle = handle_create(HANDLE_EXECUTABLE_GRAPH, executable, NULL);
  if (!executable->handle) return CUDA_ERROR_OUT_OF_MEMORY;
  TRY(graph_copy(graph, false, &executable->graph));
  return plan_make(executable->graph, &executable->plan);
}

/* Uploading early and running by node priority only affect speed. */
CUresult cuGraphInstantiateWithParams(CUgraphExec *handle, CUgraph source, CUDA_GRAPH_INSTANTIATE_PARAMS *params) {
  Graph *graph = NULL;
  REQUIRE(params);
  params->hErrNode_out = NULL;
  params->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
  TRY(enter_graph(source, &graph));
  REQUIRE(handle && params->flags < 2 * (cuuint64_t)CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  if (params->flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
    return UNSUPPORTED("launching a graph from the device");
  TRY(capture_check_unsafe_call());
  if (graph->parent || is_taken(graph)) return CUDA_ERROR_NOT_SUPPORTED;
  TRY(check(graph, NULL, params));
  launches_collect();
  Executable *executable = malloc(sizeof *executable);
  if (!executable) return CUDA_ERROR_OUT_OF_MEMORY;
  *executable = (Executable){.id = unique_id(),
                             .flags = params->flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH,
                             .launching = LOCK_INITIALIZER};
  CUresult status = instantiate(executable, graph);
  if (status != CUDA_SUCCESS) {
    destroy(executable);
    return status;
  }
  *handle = executable->handle;
  params->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long flags) {
  REQUIRE(!(flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD));
  return cuGraphInstantiateWithParams(exec, graph, &(CUDA_GRAPH_INSTANTIATE_PARAMS){.flags = flags});
}

CUresult cuGraphInstantiate_v2(CUgraphExec *exec, CUgraph graph, CUgraphNode *error_node, char *log, size_t log_size) {
  CUDA_GRAPH_INSTANTIATE_PARAMS params = {0};
  CUresult status = cuGraphInstantiateWithParams(exec, graph, &params);
  if (error_node) *error_node = params.hErrNode_out;
  if (log && log_size > 0) log[0] = 0;
  return status;
}

CUresult cuGraphInstantiate(CUgraphExec *exec, CUgraph graph, CUgraphNode *error_node, char *log, size_t log_size) {
  return cuGraphInstantiate_v2(exec, graph, error_node, log, log_size);
}

static CUresult provide_plan(Executable *executable) {
  return executable->plan ? CUDA_SUCCESS : plan_make(executable->graph, &executable->plan);
}

CUresult cuGraphUpload(CUgraphExec handle, CUstream stream_handle) {
  Executable *executable = NULL;
  Stream *stream = NULL;
  TRY(enter_stream(stream_handle, &stream));
  TRY(enter_executable(handle, &executable));
  return LOCKED(&executable->launching, provide_plan(executable));
}

static CUresult launch(Executable *executable, Stream *stream) {
  TRY(provide_plan(executable));
  TRY(context_use(stream->context));
  TRY(graph_memory_launch(&executable->plan->memory,
                          executable->flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH));
  return launch_after(&executable->last_launch, executable->plan, stream);
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream_handle) {
  Executable *executable = NULL;
  Stream *stream = NULL;
  TRY(enter_executable(handle, &executable));
  TRY(enter_stream(stream_handle, &stream));
  TRY(capture_check_uncapturable(stream));
  launches_collect();
  return LOCKED(&executable->launching, launch(executable, stream));
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
  Executable *executable = NULL;
  TRY(enter_executable(handle, &executable));
  launches_collect();
  destroy(executable);
  return CUDA_SUCCESS;
}

CUresult cuGraphExecGetFlags(CUgraphExec handle, cuuint64_t *flags) {
  Executable *executable = NULL;
  TRY(enter_executable(handle, &executable));
  REQUIRE(flags);
  *flags = executable->flags;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecGetId(CUgraphExec handle, unsigned *id) {
  Executable *executable = NULL;
  TRY(enter_executable(handle, &executable));
  REQUIRE(id);
  *id = (unsigned)executable->id;
  return CUDA_SUCCESS;
}
