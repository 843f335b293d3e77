/* Launches with more shared memory than an AMD GPU has. Its kernels are in lds_overflow.ptx. */
#include "program.h"

#ifndef MOST_SHARED
#define MOST_SHARED (99 * 1024)
#endif
#define THREADS 96
#define GLOBAL_CAPTURE 0

static CUfunction allowed(const char *name) {
  start_with_module();
  CUfunction function = kernel(name);
  MUST(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, MOST_SHARED));
  return function;
}

/* Zero if add_up read every word of every block as it was written. */
static long long excess(CUdeviceptr sum, long long blocks, long long shared) {
  long long total = 0, words = shared / 4;
  MUST(cuCtxSynchronize());
  MUST(cuMemcpyDtoH_v2(&total, sum, sizeof total));
  return total - (blocks * words * (words - 1) / 2) - (words * 65536 * blocks * (blocks - 1) / 2);
}

static long long add_up(CUfunction function, unsigned blocks, unsigned shared) {
  CUdeviceptr sum = zeroed(8);
  MUST(cuLaunchKernel(function, 1, blocks, 1, THREADS, 1, 1, shared, NULL, (void *[]){&sum}, NULL));
  return excess(sum, blocks, shared);
}

static void sizes(void) {
  CUfunction function = allowed("add_up");
  VALUE(add_up(function, 2, 65536));
  VALUE(add_up(function, 2, 65540));
  VALUE(add_up(function, 100, MOST_SHARED));
  VALUE(add_up(function, 2, 1024));
  SHOW(cuLaunchKernel(function, 1, 1, 1, THREADS, 1, 1, MOST_SHARED + 1, NULL, (void *[]){&function}, NULL));
}

static void cooperative(void) {
  CUfunction function = allowed("add_up");
  int blocks = 0;
  MUST(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, THREADS, MOST_SHARED));
  VALUE(blocks > 0);
  CUdeviceptr sum = zeroed(8);
  MUST(cuLaunchCooperativeKernel(function, 1, 8, 1, THREADS, 1, 1, MOST_SHARED, NULL, (void *[]){&sum}));
  VALUE(excess(sum, 8, MOST_SHARED));
}

static void captured(void) {
  CUfunction function = allowed("add_up");
  CUdeviceptr sum = zeroed(8);
  CUstream stream = NULL;
  CUgraph graph = NULL;
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuStreamBeginCapture_v2(stream, GLOBAL_CAPTURE));
  MUST(cuLaunchKernel(function, 1, 3, 1, THREADS, 1, 1, 70000, stream, (void *[]){&sum}, NULL));
  MUST(cuStreamEndCapture(stream, &graph));

  CUgraphNode node = NULL;
  CUDA_KERNEL_NODE_PARAMS params;
  MUST(cuGraphGetNodes(graph, &node, &(size_t){1}));
  MUST(cuGraphKernelNodeGetParams_v2(node, &params));
  VALUE(params.func == function);
  VALUE(params.sharedMemBytes);
  params.sharedMemBytes = 80000;
  MUST(cuGraphKernelNodeSetParams_v2(node, &params));

  CUgraphExec exec = NULL;
  MUST(cuGraphInstantiateWithFlags(&exec, graph, 0));
  MUST(cuGraphLaunch(exec, stream));
  VALUE(excess(sum, 3, 80000));
}

static void printing(void) {
  MUST(cuLaunchKernel(allowed("say"), 1, 1, 1, 1, 1, 1, MOST_SHARED, NULL, NULL, NULL));
  SHOW(cuCtxSynchronize());
}

/* There are more blocks than slots, and none frees its own. */
static void trapping(void) {
  MUST(cuLaunchKernel(allowed("fail"), 200, 1, 1, THREADS, 1, 1, MOST_SHARED, NULL, NULL, NULL));
  SHOW(cuCtxSynchronize());
}

MAIN(SECTION(sizes), SECTION(cooperative), SECTION(captured), SECTION(printing), SECTION(trapping))
