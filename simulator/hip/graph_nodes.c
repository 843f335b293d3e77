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
  work_dispose(status == hipSuccess ? &node->work : &work);
  if (status == hipSuccess) node->work = work;
  return status;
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

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NODE_KIND(Kind, Parameters, make)                                                                              \
  hipError_t hipGraphAdd##Kind##Node(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *before,             \
                                     size_t count, const Parameters *parameters) {                                     \
    ENTER();                                                                                                           \
    Work work;                                                                                                         \
    TRY(make(&work, parameters));                                                                                      \
    return add(node, graph, before, count, work);                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

NODE_KIND(Kernel, hipKernelNodeParams, make_launch)
NODE_KIND(Memcpy, hipMemcpy3DParms, make_copy)
NODE_KIND(Memset, hipMemsetParams, make_fill)
NODE_KIND(Host, hipHostNodeParams, make_host_call)
