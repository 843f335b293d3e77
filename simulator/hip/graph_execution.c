#include "hip/graph.h"

#include <stdlib.h>

struct hipGraphExec {
  hipGraph_t graph; /* A clone of the graph that was instantiated. */
  Point last_launch;
  Device *device;
  size_t argument_bytes;
};

static bool is_running(hipGraphExec_t executable) {
  return executable->last_launch.stream && executable->last_launch.stream->completed < executable->last_launch.count;
}

/* From HIP 6.2 on, each version of a kernel's arguments takes device memory for as long as the executable lives. */
static void store_arguments(hipGraphExec_t executable, const Work *work) {
  enum { HIDDEN_ARGUMENTS = 256 };
  if (work->type != hipGraphNodeTypeKernel || release_is_before(6, 2)) return;
  size_t size = work->buffer_size + HIDDEN_ARGUMENTS;
  executable->argument_bytes += size;
  executable->device->memory_used += size;
}

static hipError_t update_node(hipGraphExec_t executable, hipGraphNode_t node, Work work) {
  /* From HIP 6.2 on, a child graph goes on running the packets that were made when it was instantiated. */
  if (work.type == hipGraphNodeTypeGraph && !release_is_before(6, 2)) {
    work_dispose(&work);
    return hipSuccess;
  }
  if (work.type == hipGraphNodeTypeHost && is_running(executable))
    fatal("a host node is changed under a launch, which in HIP 6 then calls the new function");
  TRY(node_replace(node, work));
  store_arguments(executable, &node->work);
  return hipSuccess;
}

void graph_enqueue(hipGraph_t graph, hipStream_t stream) {
  Nodes order = graph_in_order(graph);
  for (size_t i = 0; i < order.count; i++) enqueue(stream, work_clone(&order.items[i]->work));
  free((void *)order.items);
}

static bool is_acyclic(hipGraph_t graph) {
  Nodes order = graph_in_order(graph);
  bool acyclic = order.count == graph->nodes.count;
  for (size_t i = 0; i < order.count; i++)
    if (order.items[i]->work.type == hipGraphNodeTypeGraph) acyclic &= is_acyclic(order.items[i]->work.child);
  free((void *)order.items);
  return acyclic;
}

/* A graph's allocation that is still there at the next launch is used again, with or without the flag that frees it on
 * launch. */
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long flags) {
  ENTER();
  REQUIRE(executable && handle_is(graph, GRAPH) && is_acyclic(graph), hipErrorInvalidValue);
  REQUIRE(flags <= hipGraphInstantiateFlagAutoFreeOnLaunch, hipErrorInvalidValue);
  *executable =
      duplicate(&(struct hipGraphExec){.graph = graph_clone(graph), .device = current_device()}, sizeof **executable);
  handle_add(*executable, EXECUTABLE);
  return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  ENTER();
  REQUIRE(handle_is(executable, EXECUTABLE), hipErrorInvalidValue);
  if (is_running(executable)) fatal("an executable graph is destroyed under a launch, which HIP 6 may not survive");
  handle_remove(executable, EXECUTABLE);
  executable->device->memory_used -= executable->argument_bytes;
  graph_destroy(executable->graph);
  free(executable);
  return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  ENTER();
  REQUIRE(handle_is(executable, EXECUTABLE), hipErrorInvalidValue);
  TRY(resolve_stream(&stream));
  if (stream->capture) fatal("a graph is launched on a stream that captures, where HIP 6 would run it at once");
  /* As in HIP 6, a launch does not wait for an earlier one on another stream. */
  TRY(submit(stream, (Work){.type = hipGraphNodeTypeEmpty}));
  graph_enqueue(executable->graph, stream);
  executable->last_launch = end_of(stream);
  return hipSuccess;
}

static hipGraphExecUpdateResult compare(hipGraphNode_t old, hipGraphNode_t new) {
  if (old->work.type != new->work.type) return hipGraphExecUpdateErrorNodeTypeChanged;
  if (old->work.type == hipGraphNodeTypeMemcpy && old->work.copy.kind != new->work.copy.kind)
    return hipGraphExecUpdateErrorParametersChanged;
  /* Before HIP 7.14, a pitched fill cannot be updated. */
  if (new->work.type == hipGraphNodeTypeMemset && new->work.fill.height > 1)
    return hipGraphExecUpdateErrorParametersChanged;
  return old->dependencies.count == new->dependencies.count ? hipGraphExecUpdateSuccess
                                                            : hipGraphExecUpdateErrorTopologyChanged;
}

/* As in HIP, nodes are paired by their place in a topological order, and those before a failure stay updated. */
hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t *culprit,
                              hipGraphExecUpdateResult *result) {
  ENTER();
  REQUIRE(handle_is(executable, EXECUTABLE) && handle_is(graph, GRAPH) && culprit && result, hipErrorInvalidValue);
  Nodes old = graph_in_order(executable->graph), new = graph_in_order(graph);
  *culprit = NULL;
  *result = old.count == new.count ? hipGraphExecUpdateSuccess : hipGraphExecUpdateErrorTopologyChanged;
  for (size_t i = 0; i < old.count && *result == hipGraphExecUpdateSuccess; i++) {
    *result = compare(old.items[i], new.items[i]);
    if (*result == hipGraphExecUpdateSuccess &&
        update_node(executable, old.items[i], work_clone(&new.items[i]->work)) != hipSuccess)
      *result = hipGraphExecUpdateErrorNotSupported;
    if (*result != hipGraphExecUpdateSuccess) *culprit = new.items[i];
  }
  free((void *)old.items);
  free((void *)new.items);
  return *result == hipGraphExecUpdateSuccess ? hipSuccess : hipErrorGraphExecUpdateFailure;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SETTER(Kind, Parameters, make)                                                                                 \
  hipError_t hipGraphExec##Kind##NodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,                         \
                                               Parameters *parameters) {                                               \
    ENTER();                                                                                                           \
    REQUIRE(handle_is(executable, EXECUTABLE), hipErrorInvalidValue);                                                  \
    Work work;                                                                                                         \
    TRY(make(&work, parameters));                                                                                      \
    return update_node(executable, graph_find_clone(executable->graph, node), work);                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

SETTER(Kernel, const hipKernelNodeParams, make_launch)
SETTER(Memcpy, hipMemcpy3DParms, make_copy)
SETTER(Memset, const hipMemsetParams, make_fill)
SETTER(Host, const hipHostNodeParams, make_host_call)
