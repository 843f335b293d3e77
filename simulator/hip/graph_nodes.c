/* What a graph's nodes do. */
#include "hip/graph.h"

static hipError_t add(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *before, size_t count, Work work) {
  if (!node || !graph_owns(graph, before, count)) {
    work_dispose(&work);
    return hipErrorInvalidValue;
  }
  *node = graph_add(graph, work, before, count);
  return hipSuccess;
}

/* As in HIP 6, a new block must fit the old function. */
static hipError_t check_replacement(hipGraphNode_t node, const Work *work) {
  REQUIRE(handle_is(node, NODE) && node->work.type == work->type, hipErrorInvalidValue);
  if (work->type != hipGraphNodeTypeKernel) return hipSuccess;
  const uint32_t *block = work->launch.block;
  return block[0] * block[1] * block[2] <= node->work.launch.kernel->max_threads ? hipSuccess : hipErrorLaunchFailure;
}

hipError_t node_replace(hipGraphNode_t node, Work work) {
  hipError_t status = check_replacement(node, &work);
  /* HIP keeps a captured flat copy in fields of its own, which parameters in three dimensions do not reach. */
  bool is_taken = status == hipSuccess && (!node->work.is_flat_copy || work.is_flat_copy);
  work_dispose(is_taken ? &node->work : &work);
  if (is_taken) node->work = work;
  return status;
}

static bool is_a(hipGraphNode_t node, hipGraphNodeType type) {
  return handle_is(node, NODE) && node->work.type == type;
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type) {
  ENTER();
  REQUIRE(type && handle_is(node, NODE), hipErrorInvalidValue);
  *type = node->work.type;
  return hipSuccess;
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *before, size_t count) {
  ENTER();
  return add(node, graph, before, count, (Work){.type = hipGraphNodeTypeEmpty});
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *before, size_t count,
                                     hipGraph_t child) {
  ENTER();
  REQUIRE(handle_is(child, GRAPH), hipErrorInvalidValue);
  return add(node, graph, before, count, (Work){hipGraphNodeTypeGraph, .child = graph_clone(child)});
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *graph) {
  ENTER();
  REQUIRE(graph && is_a(node, hipGraphNodeTypeGraph), hipErrorInvalidValue);
  *graph = node->work.child;
  return hipSuccess;
}

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *before,
                                      size_t count, hipEvent_t event) {
  ENTER();
  REQUIRE(handle_is(event, EVENT), hipErrorInvalidValue);
  return add(node, graph, before, count, (Work){hipGraphNodeTypeEventRecord, .event = event});
}

hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *before, size_t count,
                                    hipEvent_t event) {
  ENTER();
  REQUIRE(handle_is(event, EVENT), hipErrorInvalidValue);
  return add(node, graph, before, count, (Work){hipGraphNodeTypeWaitEvent, .event = event});
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NODE_KIND(Kind, Parameters, make)                                                                              \
  hipError_t hipGraphAdd##Kind##Node(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *before,             \
                                     size_t count, const Parameters *parameters) {                                     \
    ENTER();                                                                                                           \
    Work work;                                                                                                         \
    TRY(make(&work, parameters));                                                                                      \
    return add(node, graph, before, count, work);                                                                      \
  }                                                                                                                    \
  hipError_t hipGraph##Kind##NodeSetParams(hipGraphNode_t node, const Parameters *parameters) {                        \
    ENTER();                                                                                                           \
    Work work;                                                                                                         \
    TRY(make(&work, parameters));                                                                                      \
    return node_replace(node, work);                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

NODE_KIND(Kernel, hipKernelNodeParams, make_launch)
NODE_KIND(Memcpy, hipMemcpy3DParms, make_copy)
NODE_KIND(Memset, hipMemsetParams, make_fill)
NODE_KIND(Host, hipHostNodeParams, make_host_call)

/* The arguments come back as one buffer, however they were given. */
hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *parameters) {
  ENTER();
  REQUIRE(parameters && is_a(node, hipGraphNodeTypeKernel), hipErrorInvalidValue);
  Work *work = &node->work;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, work->buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE, &work->buffer_size,
                   HIP_LAUNCH_PARAM_END};
  memcpy((void *)node->extra, (void *)extra, sizeof extra);
  const uint32_t *grid = work->launch.grid, *block = work->launch.block;
  *parameters = (hipKernelNodeParams){
      .blockDim = {block[0], block[1], block[2]},
      .extra = node->extra,
      .func = work->function,
      .gridDim = {grid[0], grid[1], grid[2]},
      .sharedMemBytes = work->launch.dynamic_lds,
  };
  return hipSuccess;
}

hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *parameters) {
  ENTER();
  REQUIRE(parameters && is_a(node, hipGraphNodeTypeMemset), hipErrorInvalidValue);
  *parameters = node->work.fill;
  return hipSuccess;
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *parameters) {
  ENTER();
  REQUIRE(parameters && is_a(node, hipGraphNodeTypeHost), hipErrorInvalidValue);
  *parameters = node->work.host;
  return hipSuccess;
}
