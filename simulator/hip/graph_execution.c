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
  TRY(node_replace(node, work));
  store_arguments(executable, &node->work);
  return hipSuccess;
}

void graph_enqueue(hipGraph_t graph, hipStream_t stream) {
  Nodes order = graph_in_order(graph);
  for (size_t i = 0; i < order.count; i++) enqueue(stream, work_clone(&order.items[i]->work));
  free((void *)order.items);
}

/* A graph's allocation that is still there at the next launch is used again, with or without the flag that frees it on
 * launch. */
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long flags) {
  ENTER();
  REQUIRE(executable && handle_is(graph, GRAPH), hipErrorInvalidValue);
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
