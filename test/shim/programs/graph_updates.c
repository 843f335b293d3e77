/* Changing the nodes of a graph, and of an executable one. */
#include "program.h"

enum { WORDS = 128 };

static CUstream stream;
static CUdeviceptr address;
static CUgraphExec executable;
static CUgraphExecUpdateResultInfo info;

static void prepare(void) {
  start_with_module();
  address = zeroed(WORDS * sizeof(unsigned));
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
}

/* The sum of the words, which start from zero again. */
static unsigned sum(void) {
  unsigned words[WORDS], total = 0;
  MUST(cuCtxSynchronize());
  MUST(cuMemcpyDtoH_v2(words, address, sizeof words));
  MUST(cuMemsetD32_v2(address, 0, WORDS));
  MUST(cuCtxSynchronize());
  for (int i = 0; i < WORDS; i++) total += words[i];
  return total;
}

static unsigned launched(void) {
  MUST(cuGraphLaunch(executable, stream));
  return sum();
}

static void instantiate(CUgraph graph) { MUST(cuGraphInstantiateWithFlags(&executable, graph, 0)); }
static CUresult update(CUgraph graph) { return cuGraphExecUpdate_v2(executable, graph, &info); }

/* Valid until the next call. */
static const CUDA_KERNEL_NODE_PARAMS *adding(unsigned amount, unsigned threads) {
  static unsigned kept;
  static void *arguments[] = {&address, &kept};
  static CUDA_KERNEL_NODE_PARAMS params;
  kept = amount;
  params = (CUDA_KERNEL_NODE_PARAMS){kernel("add"), 1, 1, 1, threads, 1, 1, .kernelParams = arguments};
  return &params;
}

static CUgraph new_graph(void) {
  CUgraph graph = NULL;
  MUST(cuGraphCreate(&graph, 0));
  return graph;
}

static CUgraphNode add_node(CUgraph graph, CUgraphNode after, const CUDA_KERNEL_NODE_PARAMS *params) {
  CUgraphNode node = NULL;
  MUST(cuGraphAddKernelNode_v2(&node, graph, after ? &after : NULL, after != NULL, params));
  return node;
}

static CUgraph chain(unsigned first, unsigned second, CUgraphNode nodes[2]) {
  CUgraph graph = new_graph();
  nodes[0] = add_node(graph, NULL, adding(first, 1));
  nodes[1] = add_node(graph, nodes[0], adding(second, 1));
  return graph;
}

static void wider_function(void) {
  prepare();
  CUDA_KERNEL_NODE_PARAMS narrow = {kernel("at_most_64"), 1, 1, 1, 64, 1, 1};
  CUgraph graph = new_graph();
  CUgraphNode node = add_node(graph, NULL, &narrow);
  instantiate(graph);
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, node, adding(1, WORDS)));
  VALUE(launched());
  instantiate(graph);
  SHOW(cuGraphKernelNodeSetParams_v2(node, adding(2, WORDS)));
  SHOW(update(graph));
  VALUE(launched());
  instantiate(graph);
  VALUE(launched());

  MUST(cuGraphExecKernelNodeSetParams_v2(executable, node, &narrow));
  add_node(graph, node, adding(1, 1));
  SHOW(update(graph));
  VALUE(info.result);
  VALUE(launched());
}

static CUgraph captured_copy(CUdeviceptr from, size_t size, CUgraphNode *node) {
  CUgraph graph = NULL;
  MUST(cuStreamBeginCapture_v2(stream, 0));
  MUST(cuMemcpyDtoDAsync_v2(address, from, size, stream));
  MUST(cuStreamEndCapture(stream, &graph));
  MUST(cuGraphGetNodes(graph, node, &(size_t){1}));
  return graph;
}

static void captured_flat_copy(void) {
  prepare();
  CUdeviceptr from = zeroed(16);
  MUST(cuMemcpyHtoD_v2(from, (unsigned[]){1, 10, 100, 1000}, 16));
  MUST(cuCtxSynchronize());
  CUgraphNode node = NULL, other = NULL;
  CUgraph graph = captured_copy(from, 4, &node);
  instantiate(graph);
  VALUE(launched());
  CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                        .srcDevice = from + 4,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .dstDevice = address,
                        .WidthInBytes = 8,
                        .Height = 1,
                        .Depth = 1};
  SHOW(cuGraphExecMemcpyNodeSetParams(executable, node, &copy, context));
  VALUE(launched());
  copy.srcDevice += 4;
  SHOW(cuGraphMemcpyNodeSetParams(node, &copy));
  instantiate(graph);
  VALUE(launched());
  SHOW(update(captured_copy(from, 8, &other)));
  VALUE(launched());
  CUgraph built = new_graph();
  MUST(cuGraphAddMemcpyNode(&other, built, NULL, 0, &copy, context));
  SHOW(update(built));
  VALUE(launched());
}

static void failed_update(void) {
  prepare();
  CUgraphNode nodes[2], others[2];
  instantiate(chain(1, 10, nodes));
  CUgraph graph = new_graph();
  others[0] = add_node(graph, NULL, adding(2, 1));
  CUDA_MEMSET_NODE_PARAMS fill = {address, 4, 0, 4, 1, 1};
  MUST(cuGraphAddMemsetNode(&others[1], graph, others, 1, &fill, context));
  SHOW(update(graph));
  VALUE(info.result);
  VALUE(launched());
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, others[0], adding(3, 1)));
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, nodes[1], adding(30, 1)));
  VALUE(launched());
}

/* A node of the first graph goes on naming its place, though the second graph made its nodes in another order. */
static void set_after_update(void) {
  prepare();
  CUgraphNode nodes[2];
  instantiate(chain(1, 10, nodes));
  CUgraph graph = new_graph();
  CUgraphNode second = add_node(graph, NULL, adding(20, 1)), first = add_node(graph, NULL, adding(2, 1));
  MUST(cuGraphAddDependencies(graph, &first, &second, 1));
  SHOW(update(graph));
  MUST(cuGraphDestroy(graph));
  VALUE(launched());
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, nodes[0], adding(3, 1)));
  VALUE(launched());
}

static void in_flight(void) {
  prepare();
  CUgraphNode nodes[2];
  instantiate(chain(1, 10, nodes));
  MUST(cuGraphLaunch(executable, stream));
  MUST(cuGraphExecKernelNodeSetParams_v2(executable, nodes[0], adding(100, 1)));
  MUST(cuGraphLaunch(executable, stream));
  MUST(update(chain(1000, 10000, nodes)));
  MUST(cuGraphLaunch(executable, stream));
  MUST(cuGraphExecDestroy(executable));
  VALUE(sum());
}

static size_t free_megabytes(void) {
  size_t size = 0;
  MUST(cuCtxSynchronize());
  MUST(cuMemGetInfo_v2(&size, &(size_t){0}));
  return size >> 20;
}

static void many_updates(void) {
  enum { UPDATES = 40000 };
  prepare();
  CUgraphNode nodes[2];
  CUgraph graph = chain(1, 10, nodes);
  instantiate(graph);
  VALUE(launched());
  size_t before = free_megabytes();
  for (unsigned i = 0; i < UPDATES; i++) MUST(update(graph));
  VALUE(free_megabytes() + 4 > before);
  MUST(cuGraphExecKernelNodeSetParams_v2(executable, nodes[0], adding(1000000, 1)));
  for (unsigned i = 1; i <= 2 * UPDATES; i++)
    MUST(cuGraphExecKernelNodeSetParams_v2(executable, nodes[1], adding(i, 1)));
  VALUE(free_megabytes() + 4 > before);
  VALUE(launched());
}

MAIN(SECTION(wider_function), SECTION(captured_flat_copy), SECTION(failed_update), SECTION(set_after_update),
     SECTION(in_flight), SECTION(many_updates))
