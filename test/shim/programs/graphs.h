/* For programs that build graphs from the kernels of graphs.ptx. */
#pragma once

#include "gate.h"

static CUstream stream;
static CUdeviceptr word;
static CUgraph graph;
static CUgraphExec executable;
static CUgraphExecUpdateResultInfo info;

#define AFTER(node) (node) ? &(node) : NULL, (node) != NULL

static inline CUgraph new_graph(void) {
  CUgraph made = NULL;
  MUST(cuGraphCreate(&made, 0));
  return made;
}

static inline CUstream new_stream(void) {
  CUstream made = NULL;
  MUST(cuStreamCreate(&made, CU_STREAM_NON_BLOCKING));
  return made;
}

static inline CUevent new_event(void) {
  CUevent made = NULL;
  MUST(cuEventCreate(&made, 0));
  return made;
}

static inline void prepare(void) {
  start_with_module();
  word = zeroed(256);
  stream = new_stream();
  graph = new_graph();
}

static inline void set_word(CUdeviceptr address, unsigned value) {
  MUST(cuMemsetD32_v2(address, value, 1));
  MUST(cuCtxSynchronize());
}

/* The digits that have been appended since the last call. */
static inline unsigned digits(void) {
  MUST(cuCtxSynchronize());
  unsigned found = word_at(word);
  set_word(word, 0);
  return found;
}

static inline CUresult instantiate(CUgraph source) { return cuGraphInstantiateWithFlags(&executable, source, 0); }
static inline CUresult update(CUgraph source) { return cuGraphExecUpdate_v2(executable, source, &info); }

static inline unsigned launched(void) {
  MUST(cuGraphLaunch(executable, stream));
  return digits();
}

static inline unsigned run_once_as(CUgraph source) {
  MUST(instantiate(source));
  unsigned found = launched();
  MUST(cuGraphExecDestroy(executable));
  return found;
}

/* Valid until the next call. */
static inline CUDA_KERNEL_NODE_PARAMS *appending(unsigned digit) {
  static unsigned kept;
  static void *arguments[] = {&word, &kept};
  static CUDA_KERNEL_NODE_PARAMS params;
  kept = digit;
  params = (CUDA_KERNEL_NODE_PARAMS){kernel("append"), 1, 1, 1, 1, 1, 1, .kernelParams = arguments};
  return &params;
}

static inline CUgraphNode append(CUgraph to, CUgraphNode after, unsigned digit) {
  CUgraphNode node = NULL;
  MUST(cuGraphAddKernelNode_v2(&node, to, AFTER(after), appending(digit)));
  return node;
}

static inline void append_on(CUstream on, unsigned digit) {
  MUST(launch(kernel("append"), 1, 1, on, (void *[]){&word, &digit}));
}

static inline CUresult append_kind_on(CUstream on) {
  return cuLaunchCooperativeKernel(kernel("append_kind"), 1, 1, 1, 1, 1, 1, 0, on, (void *[]){&word});
}

static inline CUgraphNode empty(CUgraph to, CUgraphNode after) {
  CUgraphNode node = NULL;
  MUST(cuGraphAddEmptyNode(&node, to, AFTER(after)));
  return node;
}

static inline CUgraph chain(unsigned first, unsigned second) {
  CUgraph made = new_graph();
  append(made, append(made, NULL, first), second);
  return made;
}

static inline CUDA_MEMCPY3D *copying(CUdeviceptr to, CUdeviceptr from) {
  static CUDA_MEMCPY3D copy;
  copy = (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .srcDevice = from,
                         .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .dstDevice = to,
                         .WidthInBytes = 4,
                         .Height = 1,
                         .Depth = 1};
  return &copy;
}

static inline size_t count_nodes(CUgraph of) {
  size_t count = 0;
  MUST(cuGraphGetNodes(of, NULL, &count));
  return count;
}

static inline CUgraphNode node_at(CUgraph of, size_t index) {
  CUgraphNode nodes[16] = {0};
  MUST(cuGraphGetNodes(of, nodes, &(size_t){16}));
  return nodes[index];
}

static inline CUgraphNodeType type_of(CUgraphNode node) {
  CUgraphNodeType type = -1;
  MUST(cuGraphNodeGetType(node, &type));
  return type;
}

/* Valid until the next call. */
static inline CUgraphNodeParams *generic(CUgraphNodeType type, const void *own, size_t size) {
  static CUgraphNodeParams params;
  params = (CUgraphNodeParams){.type = type};
  memcpy(params.reserved1, own, size);
  return &params;
}

static inline CUgraphNodeParams *moving(CUgraph child) {
  CUDA_CHILD_GRAPH_NODE_PARAMS params;
  memset(&params, 0, sizeof params);
  params.graph = child;
  params.ownership = 1;
  return generic(CU_GRAPH_NODE_TYPE_GRAPH, &params, sizeof params);
}

static inline CUDA_MEM_ALLOC_NODE_PARAMS *allocating(size_t size) {
  static CUDA_MEM_ALLOC_NODE_PARAMS params;
  params = (CUDA_MEM_ALLOC_NODE_PARAMS){.bytesize = size};
  params.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  params.poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  return &params;
}

static inline void begin_capture_to(CUgraph to, CUgraphNode after) {
  MUST(cuStreamBeginCaptureToGraph(stream, to, after ? &after : NULL, NULL, after != NULL, 0));
}

static inline CUgraph end_capture(void) {
  CUgraph captured = NULL;
  MUST(cuStreamEndCapture(stream, &captured));
  return captured;
}

static inline void do_nothing(void *unused) { (void)unused; }
