/* Stream-ordered allocation, in streams and in graphs. */
#include "gate.h"

#define MIB ((size_t)1 << 20)

enum { RELEASE_THRESHOLD = 4, RESERVED, RESERVED_HIGH, USED, USED_HIGH };
static CUstream stream, other;
static CUmemoryPool pool;
static CUdeviceptr result;

static void prepare(void) {
  start();
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  MUST(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
  MUST(cuDeviceGetDefaultMemPool(&pool, 0));
  result = zeroed(16);
}

static uint64_t attribute(int which) {
  uint64_t value = 0;
  MUST(cuMemPoolGetAttribute(pool, which, &value));
  return value;
}

static CUdeviceptr holding(unsigned value, size_t size, CUstream on) {
  CUdeviceptr address = 0;
  MUST(cuMemAllocAsync(&address, size, on));
  MUST(cuMemsetD32Async(address, value, 1, on));
  return address;
}

static unsigned settled(CUdeviceptr address) {
  MUST(cuCtxSynchronize());
  return word_at(address);
}

static size_t available(void) {
  size_t size = 0;
  MUST(cuMemGetInfo_v2(&size, NULL));
  return size;
}

static void accounts(void) {
  prepare();
  int is_supported = 0;
  MUST(cuDeviceGetAttribute(&is_supported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 0));
  VALUE(is_supported);
  for (int which = 1; which <= USED_HIGH; which++) VALUE(attribute(which));
  size_t before = available();
  CUdeviceptr first = holding(1, 256 * MIB, stream), second = holding(2, 1000, stream);
  VALUE(attribute(USED));
  VALUE(attribute(RESERVED) >= attribute(USED));
  MUST(cuMemFreeAsync(first, stream));
  MUST(cuMemFreeAsync(second, stream));
  MUST(cuStreamSynchronize(stream));
  VALUE(attribute(USED));
  VALUE(attribute(USED_HIGH));
  VALUE(attribute(RESERVED));
  VALUE(available() + 64 * MIB > before);
  SHOW(cuMemPoolSetAttribute(pool, USED, &(uint64_t){0}));
  SHOW(cuMemPoolSetAttribute(pool, USED_HIGH, &(uint64_t){1}));
  SHOW(cuMemPoolSetAttribute(pool, USED_HIGH, &(uint64_t){0}));
  VALUE(attribute(USED_HIGH));

  MUST(cuMemPoolSetAttribute(pool, RELEASE_THRESHOLD, &(uint64_t){UINT64_MAX}));
  MUST(cuMemFreeAsync(holding(1, 256 * MIB, stream), stream));
  MUST(cuCtxSynchronize());
  VALUE(attribute(RESERVED) >= 256 * MIB);
  MUST(cuMemPoolTrimTo(pool, 0));
  VALUE(attribute(RESERVED));
  VALUE(available() + 64 * MIB > before);
}

static void reuse_in_a_stream(void) {
  prepare();
  close_gate(stream);
  for (unsigned i = 0; i < 50; i++) {
    CUdeviceptr scratch = holding(i, 64 * MIB, stream);
    MUST(cuMemcpyDtoDAsync_v2(result, scratch, 4, stream));
    MUST(cuMemFreeAsync(scratch, stream));
  }
  VALUE(open_gate());
  VALUE(settled(result));
  VALUE(attribute(RESERVED_HIGH) < 256 * MIB);
}

/* Another stream allocates and writes while the first has yet to read what it has freed. */
static void no_early_reuse(void) {
  prepare();
  CUdeviceptr first = holding(1, MIB, stream);
  close_gate(stream);
  MUST(cuMemcpyDtoDAsync_v2(result, first, 4, stream));
  MUST(cuMemFreeAsync(first, stream));
  CUdeviceptr second = holding(2, MIB, other);
  for (int tries = 0; tries < 100 && cuStreamQuery(other) != CUDA_SUCCESS; tries++) usleep(1000);
  VALUE(open_gate());
  VALUE(settled(result));
  VALUE(settled(second));
}

static void lifetimes(void) {
  prepare();
  CUmemPoolProps properties = {CU_MEM_ALLOCATION_TYPE_PINNED, .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0},
                               .maxSize = 64 * MIB};
  CUdeviceptr address = 0;
  MUST(cuMemPoolCreate(&pool, &properties));
  SHOW(cuMemAllocFromPoolAsync(&address, 128 * MIB, pool, stream));
  MUST(cuMemAllocFromPoolAsync(&address, 64, pool, stream));
  MUST(cuMemsetD32Async(address, 4, 1, stream));
  MUST(cuMemPoolDestroy(pool));
  VALUE(settled(address));
  SHOW(cuMemFreeAsync(address, stream));
  address = holding(5, 64, other);
  MUST(cuStreamDestroy_v2(other));
  VALUE(settled(address));
  SHOW(cuMemFree_v2(address));
  SHOW(cuMemAllocAsync(&address, (size_t)1 << 45, stream));
}

/* What a pool keeps is still there for others. */
static void scarce_memory(void) {
  prepare();
  size_t most = available() / 5 * 3;
  CUdeviceptr address = 0;
  MUST(cuMemPoolSetAttribute(pool, RELEASE_THRESHOLD, &(uint64_t){UINT64_MAX}));
  MUST(cuMemFreeAsync(holding(1, most, stream), stream));
  MUST(cuMemFreeAsync(holding(2, most, other), other));
  MUST(cuStreamSynchronize(other));
  SHOW(cuMemAlloc_v2(&address, most));
}

static CUgraph end_capture(void) {
  CUgraph graph = NULL;
  MUST(cuStreamEndCapture(stream, &graph));
  return graph;
}

static CUgraphExec instantiate(CUgraph graph, unsigned flags) {
  CUgraphExec executable = NULL;
  MUST(cuGraphInstantiateWithFlags(&executable, graph, flags));
  return executable;
}

static CUgraph through_scratch(unsigned value, int times) {
  MUST(cuStreamBeginCapture_v2(stream, 0));
  for (int i = 0; i < times; i++) {
    CUdeviceptr scratch = holding(value, 256 * MIB, stream);
    MUST(cuMemcpyDtoDAsync_v2(result, scratch, 4, stream));
    MUST(cuMemFreeAsync(scratch, stream));
  }
  return end_capture();
}

static unsigned launched(CUgraphExec executable, CUdeviceptr address) {
  MUST(cuGraphLaunch(executable, stream));
  return settled(address);
}

static void scratch_in_a_graph(void) {
  prepare();
  size_t before = available();
  CUgraph graph = through_scratch(7, 8), clone = NULL, parent = NULL;
  CUgraphExec executable = instantiate(graph, 0);
  MUST(cuGraphCreate(&parent, 0));
  SHOW(cuGraphClone(&clone, graph));
  SHOW(cuGraphAddChildGraphNode(&(CUgraphNode){0}, parent, NULL, 0, graph));
  SHOW(cuGraphInstantiateWithFlags(&(CUgraphExec){0}, graph, 0));
  MUST(cuGraphDestroy(graph));
  VALUE(launched(executable, result));
  VALUE(launched(executable, result));
  VALUE(available() + 1024 * MIB > before);
  graph = through_scratch(8, 8);
  SHOW(cuGraphExecUpdate_v2(executable, graph, &(CUgraphExecUpdateResultInfo){0}));
  MUST(cuGraphDestroy(graph));
  VALUE(launched(executable, result));
  MUST(cuGraphExecDestroy(executable));
  for (unsigned i = 0; i < 8; i++) {
    graph = through_scratch(i, 1);
    executable = instantiate(graph, 0);
    MUST(cuGraphLaunch(executable, stream));
    MUST(cuGraphExecDestroy(executable));
    MUST(cuGraphDestroy(graph));
    VALUE(settled(result));
  }
  VALUE(available() + 1024 * MIB > before);
}

static void outliving_a_graph(void) {
  prepare();
  CUdeviceptr outside = holding(1, 64, stream);
  MUST(cuStreamBeginCapture_v2(stream, 0));
  CUdeviceptr address = holding(9, 64, stream);
  CUgraph graph = end_capture();
  CUgraphExec executable = instantiate(graph, 0);
  VALUE(launched(executable, address));
  SHOW(cuGraphLaunch(executable, stream));
  SHOW(cuMemFreeAsync(address, stream));
  VALUE(launched(executable, address));

  MUST(cuStreamBeginCapture_v2(stream, 0));
  MUST(cuMemcpyDtoDAsync_v2(result, address, 4, stream));
  SHOW(cuMemFreeAsync(address, stream));
  VALUE(launched(instantiate(end_capture(), 0), result));
  MUST(cuGraphExecDestroy(executable));

  executable = instantiate(graph, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
  VALUE(launched(executable, address));
  VALUE(launched(executable, address));
  MUST(cuGraphExecDestroy(executable));
  MUST(cuGraphDestroy(graph));
  VALUE(settled(address));
  SHOW(cuMemFree_v2(address));
  MUST(cuStreamBeginCapture_v2(stream, 0));
  SHOW(cuMemFreeAsync(outside, stream));
}

/* Two branches of one stream may run at once, so they cannot share memory. */
static void branches_of_a_capture(void) {
  prepare();
  MUST(cuStreamBeginCapture_v2(stream, 0));
  CUdeviceptr first = holding(1, MIB, stream);
  MUST(cuMemFreeAsync(first, stream));
  MUST(cuStreamUpdateCaptureDependencies(stream, NULL, 0, 1));
  VALUE(holding(2, MIB, stream) == first);
  MUST(cuGraphDestroy(end_capture()));
}

MAIN(SECTION(accounts), SECTION(reuse_in_a_stream), SECTION(no_early_reuse), SECTION(lifetimes), SECTION(scarce_memory),
     SECTION(scratch_in_a_graph), SECTION(outliving_a_graph), SECTION(branches_of_a_capture))
