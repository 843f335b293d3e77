/* The driver API used correctly, printing only what any GPU must agree on. */
#include "program.h"

#include <pthread.h>

static void print_words(const char *label, CUdeviceptr address, size_t count) {
  printf("%s:", label);
  for (size_t i = 0; i < count; i++) printf(" %x", word_at(address + 4 * i));
  printf("\n");
}

static unsigned digest(const unsigned char *bytes, size_t size) {
  unsigned hash = 0;
  for (size_t i = 0; i < size; i++) hash = hash * 31 + bytes[i];
  return hash;
}

static void add(CUdeviceptr data, unsigned amount, CUstream stream) {
  MUST(launch(kernel("add"), 2, 2, stream, (void *[]){&data, &amount}));
}

static void entry_points(void) {
  static const struct {
    const char *name;
    int version, flags;
  } requests[] = {{"cuMemAlloc", 2000, 0},        {"cuMemAlloc", 3020, 0},       {"cuMemAlloc", 13000, 2},
                  {"cuMemcpyHtoD", 3020, 2},      {"cuMemcpyHtoD", 7000, 2},     {"cuMemcpyHtoD", 12000, 1},
                  {"cuLaunchKernel", 4000, 0},    {"cuLaunchKernel", 4000, 2},   {"cuLaunchKernel", 7000, 2},
                  {"cuCtxCreate", 11030, 0},      {"cuCtxCreate", 11040, 0},     {"cuCtxCreate", 13000, 0},
                  {"cuGetProcAddress", 11080, 0}, {"cuGetProcAddress", 12000, 0}};
  void *found[sizeof requests / sizeof *requests];
  for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
    CUdriverProcAddressQueryResult outcome = 0;
    MUST(cuGetProcAddress_v2(requests[i].name, &found[i], requests[i].version, requests[i].flags, &outcome));
    size_t first = 0;
    while (found[first] != found[i]) first++;
    printf("%s %d flags %d: outcome %d, function %zu\n", requests[i].name, requests[i].version, requests[i].flags,
           outcome, first);
  }
}

static void contexts(void) {
  start();
  CUcontext first = NULL, second = NULL, current = NULL;
  unsigned flags = 0, version = 0;
  size_t stack = 0;
  MUST(cuCtxCreate_v2(&first, CU_CTX_SCHED_YIELD, 0));
  MUST(cuCtxGetFlags(&flags));
  VALUE(flags);
  CUdeviceptr address = zeroed(4);
  MUST(cuCtxCreate_v4(&second, NULL, 0, 0));
  MUST(cuPointerGetAttribute(&current, CU_POINTER_ATTRIBUTE_CONTEXT, address));
  VALUE(current == first);
  MUST(cuCtxPopCurrent_v2(&current));
  VALUE(current == second);
  MUST(cuCtxDestroy_v2(first));
  MUST(cuCtxGetCurrent(&current));
  VALUE(current == context);
  SHOW(cuPointerGetAttribute(&current, CU_POINTER_ATTRIBUTE_CONTEXT, address));
  MUST(cuCtxGetApiVersion(second, &version));
  VALUE(version);
  MUST(cuCtxGetFlags(&flags));
  VALUE(flags);
  MUST(cuCtxGetLimit(&stack, CU_LIMIT_STACK_SIZE));
  VALUE(stack);
  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2001));
  MUST(cuCtxGetLimit(&stack, CU_LIMIT_STACK_SIZE));
  VALUE(stack);
  char id[32];
  CUdevice device = -1;
  MUST(cuDeviceGetPCIBusId(id, sizeof id, 0));
  MUST(cuDeviceGetByPCIBusId(&device, id));
  VALUE(device);
}

static void variables(void) {
  start_with_module();
  CUdeviceptr counter = 0, zeros = 0, managed = 0, out = zeroed(4);
  size_t size = 0;
  MUST(cuModuleGetGlobal_v2(&counter, &size, module, "counter"));
  MUST(cuModuleGetGlobal_v2(&managed, NULL, module, "shared_with_host"));
  MUST(cuModuleGetGlobal_v2(&zeros, &size, module, "zeros"));
  VALUE(size);
  VALUE(zeros % 256);
  VALUE(word_at(zeros + size - 4));
  VALUE(word_at(counter));
  *(unsigned *)managed += 100;
  MUST(launch(kernel("count"), 1, 1, NULL, NULL));
  MUST(launch(kernel("read_counter"), 1, 1, NULL, (void *[]){&out}));
  VALUE(word_at(out));
  VALUE(word_at(counter));
  VALUE(*(unsigned *)managed);

  CUmodule second = NULL;
  MUST(cuModuleLoadData(&second, read_text(kernels_path)));
  MUST(cuModuleGetGlobal_v2(&counter, NULL, second, "counter"));
  VALUE(word_at(counter));
  MUST(launch(kernel("count"), 1, 1, NULL, NULL));
  MUST(cuModuleUnload(module));
  MUST(cuCtxSynchronize());
}

static void arguments(void) {
  start_with_module();
  CUdeviceptr out = zeroed(16);
  CUfunction mixed = kernel("mixed");
  struct {
    unsigned char byte;
    CUdeviceptr out;
    unsigned short half;
    _Alignas(16) unsigned block[8];
  } packed = {0xab, out, 0xcdef, {[7] = 0x12345678}};
  void *params[] = {&packed.byte, &packed.out, &packed.half, packed.block};
  MUST(cuLaunchKernel(mixed, 1, 1, 1, 1, 1, 1, 64, NULL, params, NULL));
  print_words("pointers", out, 4);
  packed.byte = 1;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_SIZE, &(size_t){sizeof packed}, CU_LAUNCH_PARAM_BUFFER_POINTER, &packed,
                   CU_LAUNCH_PARAM_END};
  MUST(cuFuncSetAttribute(mixed, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65536));
  MUST(cuLaunchKernel(mixed, 1, 1, 1, 1, 1, 1, 65536, NULL, NULL, extra));
  print_words("buffer", out, 4);
  CUlaunchAttribute attributes[] = {{.id = CU_LAUNCH_ATTRIBUTE_PRIORITY},
                                    {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {1}}};
  MUST(cuLaunchKernelEx(&(CUlaunchConfig){2, 1, 1, 1, 1, 1, 32, NULL, attributes, 2}, mixed, params, NULL));
  print_words("cooperative", out, 4);
  for (size_t i = 0, offset = 0, size = 0; cuFuncGetParamInfo(mixed, i, &offset, &size) == CUDA_SUCCESS; i++) {
    printf("parameter %zu: %zu bytes at %zu\n", i, size, offset);
  }

  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 8192));
  MUST(launch(kernel("recurse"), 1, 1, NULL, (void *[]){&out, &(unsigned){100}}));
  VALUE(word_at(out));
}

static int attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  MUST(cuFuncGetAttribute(&value, which, function));
  return value;
}

static void functions(void) {
  start_with_module();
  CUfunction shared = kernel("with_shared");
  VALUE(attribute(shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
  VALUE(attribute(shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
  VALUE(attribute(shared, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  VALUE(attribute(shared, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES));
  VALUE(attribute(shared, CU_FUNC_ATTRIBUTE_PTX_VERSION));
  VALUE(attribute(shared, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT));
  VALUE(attribute(kernel("at_most_64"), CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));

  VALUE(kernel("with_shared") == shared);
  int grid = 0, block = 0, blocks = 0;
  unsigned count = 0;
  MUST(cuOccupancyMaxPotentialBlockSize(&grid, &block, kernel("at_most_64"), NULL, 0, 0));
  VALUE(block);
  MUST(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, shared, 1024, 0));
  VALUE(blocks);
  MUST(cuModuleGetFunctionCount(&count, module));
  VALUE(count);
  const char *name = NULL;
  MUST(cuFuncGetName(&name, shared));
  puts(name);
}

static void libraries(void) {
  MUST(cuInit(0));
  CUlibrary library = NULL;
  CUkernel count = NULL;
  MUST(cuLibraryLoadData(&library, read_text(kernels_path), NULL, NULL, 0, NULL, NULL, 0));
  MUST(cuLibraryGetKernel(&count, library, "count"));
  MUST(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 50000, count, 0));
  CUcontext contexts[2];
  CUdeviceptr address = 0;
  for (int i = 0; i < 2; i++) MUST(cuCtxCreate_v2(&contexts[i], 0, 0));
  for (int i = 0; i < 3; i++) {
    MUST(cuCtxSetCurrent(contexts[i % 2]));
    MUST(launch((CUfunction)count, 1, 1, NULL, NULL));
    MUST(cuLibraryGetGlobal(&address, NULL, library, "counter"));
    VALUE(word_at(address));
  }
  MUST(cuLibraryGetManaged(&address, NULL, library, "shared_with_host"));
  VALUE(*(unsigned *)address);
  CUfunction function = NULL;
  MUST(cuKernelGetFunction(&function, count));
  VALUE(attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
  MUST(cuLibraryGetModule(&module, library));
  VALUE(kernel("count") == function);
  MUST(cuCtxDestroy_v2(contexts[1]));
  MUST(cuLibraryUnload(library));
}

static void linking(void) {
  start();
  char errors[64] = "untouched";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_OPTIMIZATION_LEVEL};
  void *values[] = {errors, (void *)sizeof errors, (void *)3};
  CUlinkState link = NULL;
  void *image = NULL;
  size_t size = 0;
  MUST(cuLinkCreate_v2(3, options, values, &link));
  MUST(cuLinkAddFile_v2(link, CU_JIT_INPUT_PTX, kernels_path, 0, NULL, NULL));
  MUST(cuLinkComplete(link, &image, &size));
  MUST(cuModuleLoadData(&module, image));
  MUST(cuLinkDestroy(link));
  VALUE(strlen(errors));
  CUdeviceptr data = zeroed(16);
  add(data, 5, NULL);
  print_words("linked", data, 4);
}

static void pitched(void) {
  start();
  enum { WIDTH = 20, HEIGHT = 6, DEPTH = 4 };
  unsigned char source[DEPTH][HEIGHT][WIDTH], back[DEPTH][HEIGHT][WIDTH] = {0};
  for (size_t i = 0; i < sizeof source; i++) ((unsigned char *)source)[i] = (unsigned char)(i * 7);
  CUdeviceptr volume = 0;
  size_t pitch = 0;
  MUST(cuMemAllocPitch_v2(&volume, &pitch, WIDTH, HEIGHT * DEPTH, 4));
  VALUE(pitch);
  MUST(cuMemsetD2D8_v2(volume, pitch, 1, WIDTH, HEIGHT * DEPTH));
  MUST(cuMemsetD2D16_v2(volume, pitch, 0x0203, 3, 2));
  MUST(cuMemsetD2D32Async(volume + 2 * pitch, pitch, 0x04050607, 2, 2, NULL));
  MUST(cuMemsetD16_v2(volume + 4 * pitch + 2, 0x0809, 3));
  MUST(cuMemsetD32Async(volume + 5 * pitch, 0x0a0b0c0d, 2, NULL));
  CUDA_MEMCPY3D in = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                      .srcHost = source,
                      .srcPitch = WIDTH,
                      .srcHeight = HEIGHT,
                      .srcXInBytes = 2,
                      .srcY = 1,
                      .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                      .dstDevice = volume,
                      .dstPitch = pitch,
                      .dstHeight = HEIGHT,
                      .dstXInBytes = 5,
                      .dstY = 2,
                      .dstZ = 1,
                      .WidthInBytes = 9,
                      .Height = 3,
                      .Depth = 2};
  MUST(cuMemcpy3DAsync_v2(&in, NULL));
  memset(source, 0, sizeof source);
  CUDA_MEMCPY2D out = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                       .srcDevice = volume,
                       .srcPitch = pitch,
                       .dstMemoryType = CU_MEMORYTYPE_HOST,
                       .dstHost = back,
                       .dstPitch = WIDTH,
                       .WidthInBytes = WIDTH,
                       .Height = HEIGHT * DEPTH};
  MUST(cuMemcpy2D_v2(&out));
  for (int z = 0; z < DEPTH; z++) VALUE(digest(&back[z][0][0], sizeof back[z]));
}

static void describe(const char *label, CUdeviceptr address) {
  unsigned type = 99, is_managed = 0;
  int ordinal = 99;
  CUcontext owner = NULL;
  CUdeviceptr on_device = 1, on_host = 1;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_CONTEXT,
                                      CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER};
  MUST(cuPointerGetAttributes(6, attributes, (void *[]){&type, &is_managed, &ordinal, &owner, &on_device, &on_host},
                              address));
  printf("%s: type %u, managed %u, device %d, context %d, on device %d, on host %d\n", label, type, is_managed, ordinal,
         owner == context, on_device != 0, on_host == address);
}

static void memory_kinds(void) {
  start_with_module();
  static _Alignas(4096) unsigned registered[1024];
  unsigned *pinned = NULL, flags = 0;
  CUdeviceptr plain = zeroed(1000), managed = 0, pooled = 0, alias = 0, base = 0;
  size_t size = 0;
  describe("pageable", (uintptr_t)registered);
  MUST(cuMemHostAlloc((void **)&pinned, 16, CU_MEMHOSTALLOC_PORTABLE));
  MUST(cuMemHostRegister_v2(registered, sizeof registered, 0));
  MUST(cuMemAllocManaged(&managed, 16, CU_MEM_ATTACH_GLOBAL));
  MUST(cuMemAllocAsync(&pooled, 16, NULL));
  describe("plain", plain + 8);
  describe("pinned", (uintptr_t)pinned);
  describe("registered", (uintptr_t)registered);
  describe("managed", managed);
  describe("pooled", pooled);
  MUST(cuMemGetAddressRange_v2(&base, &size, plain + 999));
  VALUE(base == plain);
  VALUE(size);
  MUST(cuMemHostGetFlags(&flags, pinned));
  VALUE(flags);

  memcpy(pinned, (unsigned[]){1, 2, 3, 4}, 16);
  add((uintptr_t)pinned, 10, NULL);
  MUST(cuMemcpyAsync(pooled, (uintptr_t)pinned, 16, NULL));
  add(pooled, 100, NULL);
  MUST(cuMemAdvise(managed, 16, 3, 0));
  MUST(cuMemPrefetchAsync(managed, 16, 0, NULL));
  MUST(cuMemcpyDtoDAsync_v2(managed, pooled, 16, NULL));
  MUST(cuMemFreeAsync(pooled, NULL));
  add(managed, 1000, NULL);
  MUST(cuMemcpy((uintptr_t)(registered + 4), managed, 16));
  MUST(cuMemHostGetDevicePointer_v2(&alias, registered + 4, 0));
  add(alias, 10000, NULL);
  MUST(cuCtxSynchronize());
  VALUE(pinned[3]);
  VALUE(((unsigned *)managed)[3]);
  VALUE(registered[7]);
  MUST(cuMemHostUnregister(registered));
  MUST(cuMemFreeHost(pinned));
  MUST(cuMemFree_v2(managed));
}

static void pools(void) {
  start_with_module();
  CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                               .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemoryPool pool = NULL, found = NULL;
  CUdeviceptr data = 0;
  enum { RELEASE_THRESHOLD = 4 };
  uint64_t threshold = 0;
  MUST(cuMemPoolCreate(&pool, &properties));
  MUST(cuMemPoolSetAttribute(pool, RELEASE_THRESHOLD, &(uint64_t){1 << 20}));
  MUST(cuMemPoolGetAttribute(pool, RELEASE_THRESHOLD, &threshold));
  VALUE(threshold);
  MUST(cuDeviceSetMemPool(0, pool));
  MUST(cuMemAllocAsync(&data, 16, NULL));
  MUST(cuPointerGetAttribute(&found, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, data));
  VALUE(found == pool);
  MUST(cuMemsetD32Async(data, 7, 4, NULL));
  add(data, 1, NULL);
  print_words("pooled", data, 4);
  MUST(cuMemFree_v2(data));
  MUST(cuMemPoolDestroy(pool));
  MUST(cuDeviceGetMemPool(&found, 0));
  MUST(cuDeviceGetDefaultMemPool(&pool, 0));
  VALUE(found == pool);
}

/* A buffer that grows, as llama.cpp's does: each piece is released once mapped, and all are unmapped at once. */
static void virtual_memory(void) {
  start_with_module();
  CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                    .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  size_t unit = 0;
  CUdeviceptr base = 0;
  MUST(cuMemGetAllocationGranularity(&unit, &properties, 1));
  MUST(cuMemAddressReserve(&base, 8 * unit, 0, 0, 0));
  for (size_t i = 0; i < 2; i++) {
    CUmemGenericAllocationHandle physical = 0;
    MUST(cuMemCreate(&physical, unit, &properties, 0));
    MUST(cuMemMap(base + i * unit, unit, 0, physical, 0));
    MUST(cuMemRelease(physical));
  }
  MUST(cuMemSetAccess(base, 2 * unit, &(CUmemAccessDesc){properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
  unsigned long long access = 0;
  MUST(cuMemGetAccess(&access, &properties.location, base + unit));
  VALUE(access);
  describe("mapped", base);
  CUdeviceptr seam = base + unit - 8;
  MUST(cuMemsetD32_v2(seam - 4, 9, 6));
  MUST(cuMemcpyHtoD_v2(seam, (unsigned[]){1, 2, 3, 4}, 16));
  add(seam, 16, NULL);
  print_words("across two mappings", seam - 4, 6);
  MUST(cuMemUnmap(base, 2 * unit));
  MUST(cuMemAddressFree(base, 8 * unit));
}

static void say(void *text) { puts(text); }

static void say_status(CUstream stream, CUresult status, void *expected) {
  printf("callback: its stream %d, %s\n", stream == expected, name_of(status));
}

static void streams(void) {
  start_with_module();
  CUstream first = NULL, second = NULL;
  CUevent begun = NULL, done = NULL;
  CUdeviceptr data = zeroed(16), copy = zeroed(16);
  int priority = 1, least = 1, greatest = 0;
  float milliseconds = -1;
  MUST(cuCtxGetStreamPriorityRange(&least, &greatest));
  MUST(cuStreamCreateWithPriority(&first, CU_STREAM_NON_BLOCKING, -100));
  MUST(cuStreamGetPriority(first, &priority));
  VALUE(least);
  VALUE(priority == greatest);
  MUST(cuStreamCreate(&second, CU_STREAM_NON_BLOCKING));
  MUST(cuEventCreate(&begun, 0));
  MUST(cuEventCreate(&done, CU_EVENT_BLOCKING_SYNC));
  MUST(cuEventRecord(begun, first));
  add(data, 3, first);
  MUST(cuLaunchHostFunc(first, (CUhostFn)say, "host function"));
  MUST(cuEventRecord(done, first));
  MUST(cuStreamWaitEvent(second, done, 0));
  MUST(cuMemcpyDtoDAsync_v2(copy, data, 16, second));
  MUST(cuStreamAddCallback(second, (CUstreamCallback)say_status, second, 0));
  MUST(cuStreamSynchronize(second));
  print_words("after the event", copy, 4);
  MUST(cuEventElapsedTime(&milliseconds, begun, done));
  VALUE(milliseconds >= 0);
  add(data, 1, first);
  MUST(cuStreamDestroy_v2(first));
  MUST(cuCtxSynchronize());
  print_words("after its stream is gone", data, 4);

  unsigned long long legacy = 0, null = 0, own = 0, null_per_thread = 0;
  MUST(cuStreamGetId(CU_STREAM_LEGACY, &legacy));
  MUST(cuStreamGetId(NULL, &null));
  MUST(cuStreamGetId(CU_STREAM_PER_THREAD, &own));
  MUST(cuStreamGetId_ptsz(NULL, &null_per_thread));
  VALUE(null == legacy && null_per_thread == own && own != legacy);
}

static void captured_graphs(void) {
  start_with_module();
  CUstream stream = NULL, side = NULL;
  CUevent forked = NULL, joined = NULL;
  CUgraph graph = NULL;
  CUgraphExec exec = NULL;
  CUdeviceptr data = zeroed(16), other = zeroed(16);
  CUlibrary library = NULL;
  CUkernel count = NULL;
  MUST(cuLibraryLoadFromFile(&library, kernels_path, NULL, NULL, 0, NULL, NULL, 0));
  MUST(cuLibraryGetKernel(&count, library, "count"));
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuStreamCreate(&side, 0));
  MUST(cuEventCreate(&forked, 0));
  MUST(cuEventCreate(&joined, 0));
  for (unsigned amount = 1; amount <= 16; amount *= 16) {
    MUST(cuStreamBeginCapture_v2(stream, 0));
    MUST(cuEventRecord(forked, stream));
    MUST(cuStreamWaitEvent(side, forked, 0));
    MUST(cuMemsetD32Async(other, 0x1234, 4, side));
    MUST(cuEventRecord(joined, side));
    add(data, amount, stream);
    /* Its module is loaded here, in the middle of the capture. */
    MUST(launch((CUfunction)count, 1, 1, stream, NULL));
    MUST(cuStreamWaitEvent(stream, joined, 0));
    MUST(cuLaunchHostFunc(stream, (CUhostFn)say, "graph ran"));
    MUST(cuStreamEndCapture(stream, &graph));
    print_words("captured", data, 4);
    CUgraphExecUpdateResultInfo update = {0};
    MUST(exec ? cuGraphExecUpdate_v2(exec, graph, &update) : cuGraphInstantiateWithFlags(&exec, graph, 0));
    size_t nodes = 0;
    MUST(cuGraphGetNodes(graph, NULL, &nodes));
    VALUE(nodes);
    MUST(cuGraphDestroy(graph));
    for (int i = 0; i < 2; i++) MUST(cuGraphLaunch(exec, stream));
    MUST(cuStreamSynchronize(stream));
  }
  print_words("data", data, 4);
  print_words("other", other, 4);
  MUST(cuLibraryGetGlobal(&other, NULL, library, "counter"));
  VALUE(word_at(other));
  MUST(cuGraphExecDestroy(exec));
}

static void built_graphs(void) {
  start_with_module();
  CUgraph graph = NULL;
  CUgraphExec exec = NULL;
  CUgraphNode fill = NULL, run = NULL, copy = NULL, call = NULL;
  CUdeviceptr data = zeroed(16);
  unsigned amount = 5, *result = NULL;
  MUST(cuMemAllocHost_v2((void **)&result, 16));
  CUDA_KERNEL_NODE_PARAMS adding = {kernel("add"), 1, 1, 1, 4, 1, 1, .kernelParams = (void *[]){&data, &amount}}, seen;
  CUDA_MEMCPY3D out = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                       .srcDevice = data,
                       .dstMemoryType = CU_MEMORYTYPE_HOST,
                       .dstHost = result,
                       .WidthInBytes = 16,
                       .Height = 1,
                       .Depth = 1};
  MUST(cuGraphCreate(&graph, 0));
  MUST(cuGraphAddMemsetNode(&fill, graph, NULL, 0, &(CUDA_MEMSET_NODE_PARAMS){data, 0, 100, 4, 4, 1}, context));
  MUST(cuGraphAddKernelNode_v2(&run, graph, &fill, 1, &adding));
  MUST(cuGraphAddMemcpyNode(&copy, graph, NULL, 0, &out, context));
  MUST(cuGraphAddDependencies(graph, &run, &copy, 1));
  MUST(cuGraphAddHostNode(&call, graph, &copy, 1, &(CUDA_HOST_NODE_PARAMS){(CUhostFn)say, "host node"}));
  amount = 6;
  MUST(cuGraphInstantiateWithFlags(&exec, graph, 0));
  MUST(cuGraphLaunch(exec, NULL));
  MUST(cuStreamSynchronize(NULL));
  VALUE(result[3]);

  MUST(cuGraphKernelNodeGetParams_v2(run, &seen));
  VALUE(seen.func == adding.func && seen.blockDimX == 4 && *(CUdeviceptr *)seen.kernelParams[0] == data);
  VALUE(*(unsigned *)seen.kernelParams[1]);
  SHOW(cuGraphKernelNodeGetParams_v2(fill, &seen));
  MUST(cuGraphExecKernelNodeSetParams_v2(exec, run, &adding));
  MUST(cuGraphExecMemsetNodeSetParams(exec, fill, &(CUDA_MEMSET_NODE_PARAMS){data, 0, 200, 4, 4, 1}, context));
  MUST(cuGraphLaunch(exec, NULL));
  MUST(cuStreamSynchronize(NULL));
  VALUE(result[3]);

  CUgraphNodeType type = 0;
  CUgraphExecUpdateResultInfo update = {0};
  MUST(cuGraphNodeGetType(call, &type));
  VALUE(type);
  MUST(cuGraphDestroyNode(call));
  SHOW(cuGraphExecUpdate_v2(exec, graph, &update));
  VALUE(update.result);
  MUST(cuGraphExecDestroy(exec));
  MUST(cuGraphDestroy(graph));
}

enum { THREADS = 4, ROUNDS = 10 };

static void *work(void *shared_kernel) {
  MUST(cuCtxSetCurrent(context));
  uintptr_t total = 0;
  for (unsigned round = 0; round < ROUNDS; round++) {
    CUmodule own = NULL;
    CUfunction function = NULL;
    CUevent event = NULL;
    CUdeviceptr data = 0;
    unsigned result = 0;
    MUST(cuModuleLoad(&own, kernels_path));
    MUST(cuModuleGetFunction(&function, own, "add"));
    MUST(cuEventCreate(&event, 0));
    MUST(cuMemAlloc_v2(&data, 4));
    MUST(cuMemsetD32_v2_ptds(data, 1, 1));
    MUST(launch(function, 1, 1, CU_STREAM_PER_THREAD, (void *[]){&data, &round}));
    MUST(cuLaunchKernel_ptsz(shared_kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&data, &round}, NULL));
    MUST(cuEventRecord_ptsz(event, NULL));
    MUST(cuMemcpyDtoH_v2_ptds(&result, data, 4));
    MUST(cuEventDestroy_v2(event));
    MUST(cuMemFree_v2(data));
    MUST(cuModuleUnload(own));
    total += result;
  }
  return (void *)total;
}

static void threads(void) {
  start();
  CUlibrary library = NULL;
  CUkernel shared = NULL;
  MUST(cuLibraryLoadFromFile(&library, kernels_path, NULL, NULL, 0, NULL, NULL, 0));
  MUST(cuLibraryGetKernel(&shared, library, "add"));
  pthread_t workers[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&workers[i], NULL, work, shared);
  for (int i = 0; i < THREADS; i++) {
    void *total = NULL;
    pthread_join(workers[i], &total);
    VALUE((uintptr_t)total);
  }
}

static void clean_up_late(void) { VALUE(cuCtxSynchronize() == CUDA_ERROR_DEINITIALIZED); }

static void exit_with_work_in_flight(void) {
  atexit(clean_up_late);
  start_with_module();
  CUdeviceptr data = zeroed(16);
  for (int i = 0; i < 100; i++) add(data, 1, NULL);
  puts("leaving");
}

MAIN(SECTION(entry_points), SECTION(contexts), SECTION(variables), SECTION(arguments), SECTION(functions),
     SECTION(libraries), SECTION(linking), SECTION(pitched), SECTION(memory_kinds), SECTION(pools),
     SECTION(virtual_memory), SECTION(streams), SECTION(captured_graphs), SECTION(built_graphs), SECTION(threads),
     SECTION(exit_with_work_in_flight))
