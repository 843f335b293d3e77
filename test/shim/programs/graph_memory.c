/* Nodes that allocate and free memory. */
#include "graphs.h"

#define MIB ((size_t)1 << 20)

static CUgraphNode node;
static CUdeviceptr address;

static CUgraphNode allocate(CUgraph to, CUgraphNode after, size_t size) {
  CUgraphNode made = NULL;
  CUDA_MEM_ALLOC_NODE_PARAMS *params = allocating(size);
  MUST(cuGraphAddMemAllocNode(&made, to, AFTER(after), params));
  address = params->dptr;
  return made;
}

static CUresult add_free(CUgraph to, CUgraphNode after, CUdeviceptr freed) {
  return cuGraphAddMemFreeNode(&node, to, AFTER(after), freed);
}

/* Passes a digit to the word through the allocation. */
static CUgraphNode use(CUgraph to, CUgraphNode after, unsigned digit) {
  CUgraphNode fill = NULL, copy = NULL;
  MUST(cuGraphAddMemsetNode(&fill, to, AFTER(after), &(CUDA_MEMSET_NODE_PARAMS){address, 4, digit, 4, 1, 1}, context));
  MUST(cuGraphAddMemcpyNode(&copy, to, &fill, 1, copying(word, address), context));
  return copy;
}

static void within_a_graph(void) {
  prepare();
  CUgraphNode allocation = allocate(graph, NULL, MIB), last = use(graph, allocation, 7);
  CUDA_MEM_ALLOC_NODE_PARAMS seen = {0};
  CUdeviceptr freed = 0;
  SHOW(add_free(graph, last, word));
  SHOW(add_free(graph, last, address + 4));
  SHOW(add_free(graph, last, 0));
  SHOW(add_free(graph, last, address));
  SHOW(cuGraphMemAllocNodeGetParams(allocation, &seen));
  SHOW(cuGraphMemFreeNodeGetParams(node, &freed));
  VALUE(seen.dptr == address && seen.bytesize == MIB && freed == address);
  SHOW(cuGraphMemAllocNodeGetParams(node, &seen));
  SHOW(cuGraphNodeSetParams(node, generic(CU_GRAPH_NODE_TYPE_MEM_FREE, &address, sizeof address)));
  SHOW(cuGraphDestroyNode(last));
  SHOW(cuGraphRemoveDependencies(graph, &last, &node, 1));
  SHOW(add_free(graph, last, address));
  SHOW(add_free(new_graph(), NULL, address));
  MUST(instantiate(graph));
  VALUE(launched());
  VALUE(launched());
  SHOW(update(graph));
  SHOW(cuMemFree_v2(address));
  MUST(cuGraphDestroy(graph));
  VALUE(launched());
}

static void bad_parameters(void) {
  prepare();
  SHOW(cuGraphAddMemAllocNode(&node, graph, NULL, 0, NULL));
  SHOW(cuGraphAddMemAllocNode(&node, graph, NULL, 0, allocating(0)));
  CUDA_MEM_ALLOC_NODE_PARAMS params = *allocating(4);
  params.poolProps.handleTypes = 1;
  SHOW(cuGraphAddMemAllocNode(&node, graph, NULL, 0, &params));
  params = *allocating(4);
  params.poolProps.location.id = 50;
  SHOW(cuGraphAddMemAllocNode(&node, graph, NULL, 0, &params));
  params = *allocating(4);
  params.poolProps.allocType = 0;
  SHOW(cuGraphAddMemAllocNode(&node, graph, NULL, 0, &params));
  params = *allocating(4);
  params.accessDescCount = 1;
  params.accessDescs = &(CUmemAccessDesc){{CU_MEM_LOCATION_TYPE_DEVICE, 0}, 3};
  SHOW(cuGraphAddMemAllocNode(&node, graph, NULL, 0, &params));
  allocate(graph, NULL, 4);
  SHOW(add_free(graph, NULL, address));
}

static void reuse(void) {
  prepare();
  CUgraphNode first = allocate(graph, NULL, 4 * MIB);
  CUdeviceptr earlier = address;
  MUST(add_free(graph, first, address));
  CUgraphNode freed = node;
  allocate(graph, first, 4 * MIB);
  VALUE(address == earlier);
  CUgraphNode again = allocate(graph, empty(graph, freed), 4 * MIB);
  VALUE(address == earlier);
  SHOW(add_free(graph, use(graph, again, 3), address));
  allocate(graph, freed, 4 * MIB);
  VALUE(address == earlier);
  VALUE(run_once_as(graph));
}

static void across_graphs(void) {
  prepare();
  CUgraphNode last = use(graph, allocate(graph, NULL, MIB), 5);
  CUgraph freeing = new_graph();
  CUgraphExec freer = NULL;
  SHOW(add_free(freeing, NULL, address));
  SHOW(add_free(graph, last, address));
  SHOW(add_free(new_graph(), NULL, address));
  MUST(cuGraphInstantiateWithFlags(&freer, freeing, 0));
  MUST(instantiate(graph));
  SHOW(cuGraphLaunch(freer, stream));
  VALUE(launched());
  VALUE(word_at(address));
  SHOW(cuGraphLaunch(executable, stream));
  SHOW(cuGraphLaunch(freer, stream));
  SHOW(cuGraphLaunch(freer, stream));
  VALUE(launched());
  SHOW(cuMemFreeAsync(address, stream));
  MUST(cuGraphExecDestroy(executable));
  MUST(cuGraphInstantiateWithFlags(&executable, graph, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH));
  VALUE(launched());
  VALUE(launched());
  MUST(cuGraphExecDestroy(executable));
  MUST(cuGraphDestroy(graph));
  VALUE(word_at(address));
  SHOW(cuMemFree_v2(address));
}

static CUgraph captured_with_scratch(unsigned digit, size_t size) {
  MUST(cuStreamBeginCapture_v2(stream, 0));
  MUST(cuMemAllocAsync(&address, size, stream));
  MUST(cuMemsetD32Async(address, digit, 1, stream));
  MUST(cuMemcpyDtoDAsync_v2(word, address, 4, stream));
  MUST(cuMemFreeAsync(address, stream));
  return end_capture();
}

static void captured(void) {
  prepare();
  graph = captured_with_scratch(1, MIB);
  VALUE(count_nodes(graph));
  VALUE(type_of(node_at(graph, 0)));
  VALUE(type_of(node_at(graph, 3)));
  MUST(instantiate(graph));
  VALUE(launched());
  CUgraph second = captured_with_scratch(2, MIB);
  SHOW(update(second));
  VALUE(info.result);
  VALUE(launched());
  SHOW(update(captured_with_scratch(3, 2 * MIB)));
  VALUE(info.result);
  VALUE(launched());
  SHOW(instantiate(graph));
  SHOW(instantiate(second));
}

static void in_a_moved_child(void) {
  prepare();
  CUgraph child = captured_with_scratch(4, MIB), clone = NULL;
  CUgraphNode parent = NULL;
  SHOW(cuGraphAddNode(&parent, graph, NULL, 0, moving(child)));
  SHOW(cuGraphAddMemAllocNode(&node, child, NULL, 0, allocating(4)));
  SHOW(cuGraphClone(&clone, graph));
  SHOW(cuGraphDestroyNode(parent));
  VALUE(run_once_as(graph));
  MUST(cuGraphAddChildGraphNode(&parent, graph, NULL, 0, new_graph()));
  MUST(cuGraphChildGraphNodeGetGraph(parent, &child));
  SHOW(cuGraphAddMemAllocNode(&node, child, NULL, 0, allocating(4)));
}

static bool holds(CUgraphMem_attribute attribute) {
  cuuint64_t bytes = 1;
  MUST(cuDeviceGetGraphMemAttribute(0, attribute, &bytes));
  return bytes >= 8 * MIB;
}

static void accounting(void) {
  prepare();
  VALUE(holds(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH));
  graph = captured_with_scratch(1, 8 * MIB);
  MUST(instantiate(graph));
  VALUE(launched());
  VALUE(holds(CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT));
  VALUE(holds(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT));
  SHOW(cuDeviceGraphMemTrim(0));
  VALUE(launched());
  MUST(cuGraphExecDestroy(executable));
  MUST(cuGraphDestroy(graph));
  SHOW(cuDeviceGraphMemTrim(0));
  VALUE(holds(CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT));
  VALUE(holds(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT));
  VALUE(holds(CU_GRAPH_MEM_ATTR_USED_MEM_HIGH));
  SHOW(cuDeviceSetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, &(cuuint64_t){1}));
  SHOW(cuDeviceSetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT, &(cuuint64_t){0}));
  SHOW(cuDeviceSetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, &(cuuint64_t){0}));
  VALUE(holds(CU_GRAPH_MEM_ATTR_USED_MEM_HIGH));
  VALUE(holds(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH));
  SHOW(cuDeviceGetGraphMemAttribute(0, 4, &(cuuint64_t){0}));
  SHOW(cuDeviceGetGraphMemAttribute(0, 0, NULL));
  SHOW(cuDeviceGetGraphMemAttribute(50, 0, &(cuuint64_t){0}));
  SHOW(cuDeviceGraphMemTrim(50));
}

MAIN(SECTION(within_a_graph), SECTION(bad_parameters), SECTION(reuse), SECTION(across_graphs), SECTION(captured),
     SECTION(in_a_moved_child), SECTION(accounting))
