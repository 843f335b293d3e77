/* Ordinary mistakes with the driver API, and the code that each gets. */
#include "program.h"

static int number;
static unsigned flags;
static size_t size;
static float milliseconds;
static const char *text;
static void *host;
static CUdeviceptr address;
static CUcontext other;
static CUstream stream;
static CUevent event;
static CUfunction function;
static CUgraph graph;
static char buffer[8192];

static void before_init(void) {
  CUdriverProcAddressQueryResult outcome = 0;
  SHOW(cuDeviceGetCount(&number));
  SHOW(cuCtxGetCurrent(&other));
  SHOW(cuMemAlloc_v2(&address, 4));
  SHOW(cuStreamSynchronize(NULL));
  SHOW(cuModuleLoadData(&module, ""));
  SHOW(cuDriverGetVersion(NULL));
  SHOW(cuGetErrorName(12345, &text));
  VALUE(text == NULL);
  SHOW(cuGetErrorString(12345, &text));
  SHOW(cuGetProcAddress_v2("cuNoSuchThing", &host, 12000, 0, &outcome));
  VALUE(outcome);
  VALUE(host == NULL);
  SHOW(cuGetProcAddress_v2("cuLibraryLoadData", &host, 11000, 0, &outcome));
  VALUE(outcome);
  SHOW(cuGetProcAddress_v2("cuMemAlloc_v2", &host, 12000, 0, &outcome));
  VALUE(outcome);
  SHOW(cuGetProcAddress_v2("cuMemAlloc", &host, 99000, 0, &outcome));
  SHOW(cuGetProcAddress_v2("cuMemAlloc", &host, 12000, 8, &outcome));

  SHOW(cuGetProcAddress("cuNoSuchThing", &host, 11030, 0));
  SHOW(cuGetExportTable((const void **)&host, &(CUuuid){"no such table..."}));
  SHOW(cuInit(1));
}

static void no_context(void) {
  MUST(cuInit(0));
  SHOW(cuMemAlloc_v2(&address, 4));
  SHOW(cuMemAllocManaged(&address, 4, CU_MEM_ATTACH_GLOBAL));
  SHOW(cuMemHostAlloc(&host, 4, 0));
  SHOW(cuMemFree_v2(0));
  SHOW(cuMemFree_v2(4096));
  SHOW(cuMemFreeHost(NULL));
  SHOW(cuMemGetInfo_v2(&size, &size));
  SHOW(cuMemcpyHtoD_v2(4096, buffer, 4));
  SHOW(cuMemsetD8_v2(4096, 0, 4));
  SHOW(cuStreamCreate(&stream, 0));
  SHOW(cuStreamSynchronize(NULL));
  SHOW(cuEventCreate(&event, 0));
  SHOW(cuModuleLoad(&module, kernels_path));
  SHOW(launch(NULL, 1, 1, NULL, NULL));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxGetDevice(&number));
  SHOW(cuCtxGetLimit(&size, CU_LIMIT_STACK_SIZE));
  SHOW(cuCtxGetApiVersion(NULL, &flags));
  SHOW(cuCtxPopCurrent_v2(&other));
  SHOW(cuCtxPushCurrent_v2(NULL));
  SHOW(cuCtxSetCurrent(NULL));
  SHOW(cuCtxDestroy_v2(NULL));
  SHOW(cuDevicePrimaryCtxRelease_v2(0));
  SHOW(cuDevicePrimaryCtxReset_v2(0));
  SHOW(cuGraphCreate(&graph, 0));
}

static void devices(void) {
  MUST(cuInit(0));
  SHOW(cuDeviceGet(&number, -1));
  SHOW(cuDeviceGet(&number, 99));
  SHOW(cuDeviceGet(NULL, 0));
  SHOW(cuDeviceGetCount(NULL));
  SHOW(cuDeviceGetName(NULL, 10, 0));

  SHOW(cuDeviceGetName(buffer, 10, 99));
  SHOW(cuDeviceGetAttribute(&number, 0, 0));
  SHOW(cuDeviceGetAttribute(&number, 9999, 0));
  SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 99));
  SHOW(cuDeviceGetAttribute(NULL, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
  SHOW(cuDeviceTotalMem_v2(&size, 99));
  SHOW(cuDeviceGetPCIBusId(buffer, 4, 0));
  SHOW(cuDeviceGetByPCIBusId(&number, "nonsense"));
  SHOW(cuDeviceGetByPCIBusId(&number, "0077:77:17.0"));
  SHOW(cuDeviceCanAccessPeer(&number, 0, 99));
  SHOW(cuDeviceGetP2PAttribute(&number, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 0));
  SHOW(cuDevicePrimaryCtxRetain(&other, 99));
  SHOW(cuDevicePrimaryCtxSetFlags_v2(0, 0x1000));
  SHOW(cuCtxCreate_v2(&other, 0, 99));
  SHOW(cuCtxCreate_v2(&other, 3, 0));
  SHOW(cuCtxCreate_v2(NULL, 0, 0));
}

static void contexts(void) {
  start();
  SHOW(cuCtxDestroy_v2(context));
  SHOW(cuCtxGetLimit(&size, 99));
  SHOW(cuCtxSetLimit(99, 1));
  SHOW(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1 << 30));
  SHOW(cuCtxSetCacheConfig(9));
  SHOW(cuCtxEnablePeerAccess(context, 0));
  SHOW(cuCtxDisablePeerAccess(context));
  SHOW(cuDevicePrimaryCtxSetFlags_v2(0, CU_CTX_SCHED_YIELD));
  address = zeroed(4);
  SHOW(cuDevicePrimaryCtxReset_v2(0));
  MUST(cuDevicePrimaryCtxGetState(0, &flags, &number));
  VALUE(number);
  VALUE(flags);
  MUST(cuCtxGetCurrent(&other));
  VALUE(other == context);
  SHOW(cuMemAlloc_v2(&(CUdeviceptr){0}, 4));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxGetDevice(&number));
  SHOW(cuCtxGetFlags(&flags));
  SHOW(cuCtxGetApiVersion(context, &flags));
  SHOW(cuCtxSetCurrent(context));
  MUST(cuDevicePrimaryCtxRetain(&other, 0));
  VALUE(other == context);
  SHOW(cuMemFree_v2(address));
  SHOW(cuDevicePrimaryCtxRelease_v2(0));
  MUST(cuDevicePrimaryCtxGetState(0, &flags, &number));
  VALUE(number);
  SHOW(cuDevicePrimaryCtxRelease_v2(0));
  SHOW(cuDevicePrimaryCtxRelease_v2(0));
  SHOW(cuMemAlloc_v2(&address, 4));

  MUST(cuCtxCreate_v2(&other, 0, 0));
  MUST(cuCtxPushCurrent_v2(other));
  SHOW(cuCtxDestroy_v2(other));
  SHOW(cuMemAlloc_v2(&address, 4));
}

static void memory(void) {
  start();
  SHOW(cuMemAlloc_v2(&address, 0));
  SHOW(cuMemAlloc_v2(NULL, 4));
  SHOW(cuMemAlloc_v2(&address, (size_t)1 << 50));
  SHOW(cuMemAllocPitch_v2(&address, &size, 0, 4, 4));
  SHOW(cuMemAllocPitch_v2(&address, &size, 4, 4, 3));
  SHOW(cuMemAllocManaged(&address, 0, CU_MEM_ATTACH_GLOBAL));
  SHOW(cuMemAllocManaged(&address, 4, 0));
  SHOW(cuMemHostAlloc(&host, 0, 0));
  SHOW(cuMemAllocHost_v2(&host, 0));
  SHOW(cuMemHostAlloc(&host, 4, 0x100));
  SHOW(cuMemGetInfo_v2(NULL, NULL));
  SHOW(cuMemFree_v2(0));
  SHOW(cuMemFree_v2((uintptr_t)buffer));
  SHOW(cuMemFreeHost(NULL));
  SHOW(cuMemFreeHost(buffer));

  address = zeroed(1024);
  SHOW(cuMemFree_v2(address + 16));
  SHOW(cuMemFreeHost((void *)address));
  SHOW(cuMemGetAddressRange_v2(NULL, &size, (uintptr_t)buffer));
  SHOW(cuPointerGetAttribute(&number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (uintptr_t)buffer));
  SHOW(cuPointerGetAttribute(&host, CU_POINTER_ATTRIBUTE_HOST_POINTER, address));
  SHOW(cuPointerGetAttribute(&host, 999, address));
  SHOW(cuMemPrefetchAsync(address, 16, 0, NULL));
  SHOW(cuMemAdvise(address, 16, 1, 0));
  SHOW(cuMemFree_v2(address));
  SHOW(cuMemFree_v2(address));

  MUST(cuMemHostAlloc(&host, 64, 0));
  SHOW(cuMemHostRegister_v2(host, 64, 0));
  SHOW(cuMemHostUnregister(host));
  SHOW(cuMemFree_v2((uintptr_t)host));
  SHOW(cuMemFreeHost(host));
  SHOW(cuMemFreeHost(host));
  SHOW(cuMemHostGetDevicePointer_v2(&address, buffer, 0));
  SHOW(cuMemHostGetFlags(&flags, buffer));
  SHOW(cuMemHostUnregister(buffer));
  SHOW(cuMemHostRegister_v2(NULL, 64, 0));
  SHOW(cuMemHostRegister_v2(buffer, 0, 0));
  SHOW(cuMemHostRegister_v2(buffer, 4096, 0));
  SHOW(cuMemHostRegister_v2(buffer + 64, 64, 0));
  SHOW(cuMemHostUnregister(buffer + 64));
  SHOW(cuMemFreeHost(buffer));
  SHOW(cuMemHostUnregister(buffer));

  SHOW(cuMemAllocAsync(&address, 0, NULL));
  SHOW(cuMemFreeAsync(0, NULL));
  SHOW(cuMemFreeAsync((uintptr_t)buffer, NULL));
  CUmemoryPool pool = NULL;
  MUST(cuDeviceGetDefaultMemPool(&pool, 0));
  SHOW(cuMemPoolDestroy(pool));
  SHOW(cuMemPoolTrimTo(NULL, 0));
}

static void copies(void) {
  start();
  address = zeroed(1024);
  SHOW(cuMemcpyHtoD_v2(address, buffer, 0));
  SHOW(cuMemcpyHtoD_v2(0, NULL, 0));
  SHOW(cuMemcpyHtoD_v2(0, buffer, 4));
  SHOW(cuMemcpyHtoD_v2(address, NULL, 4));
  SHOW(cuMemcpyHtoD_v2(address, buffer, 1025));
  SHOW(cuMemcpyHtoD_v2((uintptr_t)buffer, buffer + 16, 4));
  SHOW(cuMemcpyDtoH_v2(buffer, address + 1020, 8));
  SHOW(cuMemcpyDtoH_v2(NULL, address, 4));
  SHOW(cuMemcpyDtoD_v2(address, (uintptr_t)buffer, 4));
  SHOW(cuMemcpy((uintptr_t)buffer, (uintptr_t)buffer + 16, 4));
  SHOW(cuMemsetD8_v2(0, 0, 0));
  SHOW(cuMemsetD8_v2(0, 0, 4));
  SHOW(cuMemsetD8_v2(address, 0, 1025));
  SHOW(cuMemsetD8_v2((uintptr_t)buffer, 0, 4));
  SHOW(cuMemsetD32_v2(address + 2, 0, 1));
  SHOW(cuMemsetD16_v2(address + 1, 0, 1));
  SHOW(cuMemsetD2D8_v2(address, 8, 0, 16, 2));
  SHOW(cuMemsetD2D8_v2(address, 512, 0, 16, 3));
  CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                        .srcHost = buffer,
                        .srcPitch = 64,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .dstDevice = address,
                        .dstPitch = 32,
                        .WidthInBytes = 64,
                        .Height = 2};
  SHOW(cuMemcpy2D_v2(&rows));
  rows.dstPitch = 1024;
  SHOW(cuMemcpy2D_v2(&rows));
  rows.Height = 0;
  SHOW(cuMemcpy2D_v2(&rows));
  rows.Height = 1;
  rows.dstMemoryType = 0;
  SHOW(cuMemcpy2D_v2(&rows));
  SHOW(cuMemcpy2D_v2(NULL));
}

static void virtual_memory(void) {
  start();
  CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                    .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle physical = 0;
  MUST(cuMemGetAllocationGranularity(&size, &properties, 0));
  SHOW(cuMemCreate(&physical, size + 1, &properties, 0));
  SHOW(cuMemCreate(&physical, 0, &properties, 0));
  SHOW(cuMemAddressReserve(&address, 0, 0, 0, 0));
  SHOW(cuMemAddressReserve(&address, size + 1, 0, 0, 0));
  MUST(cuMemCreate(&physical, size, &properties, 0));
  MUST(cuMemAddressReserve(&address, 2 * size, 0, 0, 0));
  SHOW(cuMemSetAccess(address, size, &access, 1));
  SHOW(cuMemMap((uintptr_t)buffer, size, 0, physical, 0));
  SHOW(cuMemMap(address, 2 * size, 0, physical, 0));
  SHOW(cuMemMap(address, size, 0, physical, 0));
  SHOW(cuMemMap(address, size, 0, physical, 0));
  SHOW(cuMemFree_v2(address));
  SHOW(cuMemAddressFree(address, 2 * size));
  SHOW(cuMemUnmap(address, size / 2));
  SHOW(cuMemUnmap(address, size));
  SHOW(cuMemAddressFree(address, size));
  SHOW(cuMemAddressFree(address, 2 * size));
  SHOW(cuMemRelease(physical));
  SHOW(cuMemRelease(0));
}

static void streams_and_events(void) {
  start();
  CUevent untimed = NULL, unrecorded = NULL;
  SHOW(cuStreamCreate(NULL, 0));
  SHOW(cuStreamCreate(&stream, 8));
  SHOW(cuStreamDestroy_v2(NULL));
  SHOW(cuStreamDestroy_v2(CU_STREAM_PER_THREAD));
  SHOW(cuStreamGetFlags(NULL, NULL));
  SHOW(cuStreamWaitEvent(NULL, NULL, 0));
  SHOW(cuStreamAddCallback(NULL, NULL, NULL, 0));
  SHOW(cuLaunchHostFunc(NULL, NULL, NULL));
  SHOW(cuEventCreate(NULL, 0));
  SHOW(cuEventCreate(&event, 0x100));
  SHOW(cuEventCreate(&event, CU_EVENT_INTERPROCESS));
  SHOW(cuEventRecord(NULL, NULL));
  SHOW(cuEventQuery(NULL));
  SHOW(cuEventSynchronize(NULL));
  SHOW(cuEventDestroy_v2(NULL));
  MUST(cuEventCreate(&event, 0));
  MUST(cuEventCreate(&unrecorded, 0));
  MUST(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
  MUST(cuEventRecord(event, NULL));
  MUST(cuEventRecord(untimed, NULL));
  MUST(cuCtxSynchronize());
  SHOW(cuEventQuery(unrecorded));
  SHOW(cuEventSynchronize(unrecorded));
  SHOW(cuStreamWaitEvent(NULL, unrecorded, 0));
  SHOW(cuStreamWaitEvent(NULL, event, 8));
  SHOW(cuEventRecordWithFlags(event, NULL, CU_EVENT_RECORD_EXTERNAL));
  SHOW(cuEventElapsedTime(&milliseconds, event, unrecorded));
  SHOW(cuEventElapsedTime(&milliseconds, event, untimed));
  SHOW(cuEventElapsedTime(NULL, event, event));
  MUST(cuCtxCreate_v2(&other, 0, 0));
  SHOW(cuEventRecord(event, NULL));
  SHOW(cuStreamWaitEvent(NULL, event, 0));
}

static void modules(void) {
  start_with_module();
  CUmodule failed = NULL;
  CUlibrary library = NULL;
  CUkernel found = NULL;
  SHOW(cuModuleLoad(&failed, "/no/such/file.ptx"));
  SHOW(cuModuleLoad(&failed, NULL));
  SHOW(cuModuleLoadData(&failed, NULL));
  SHOW(cuModuleLoadData(NULL, read_text(kernels_path)));
  SHOW(cuModuleLoadData(&failed, "this is not a module"));
  SHOW(cuModuleLoadData(&failed, ""));
  SHOW(cuModuleLoadDataEx(&failed, read_text(kernels_path), 1, (CUjit_option[]){999}, (void *[]){NULL}));
  SHOW(cuModuleGetFunction(&function, module, "absent"));
  SHOW(cuModuleGetFunction(&function, module, "counter"));
  SHOW(cuModuleGetFunction(&function, module, NULL));
  SHOW(cuModuleGetFunction(NULL, module, "add"));
  SHOW(cuModuleGetFunction(&function, NULL, "add"));
  SHOW(cuModuleGetGlobal_v2(&address, &size, module, "absent"));
  SHOW(cuModuleGetGlobal_v2(&address, &size, module, "add"));
  SHOW(cuModuleGetGlobal_v2(NULL, NULL, module, "counter"));
  SHOW(cuModuleUnload(NULL));
  MUST(cuModuleGetGlobal_v2(&address, &size, module, "counter"));
  SHOW(cuMemFree_v2(address));

  function = kernel("with_shared");
  SHOW(cuFuncGetAttribute(&number, 999, function));
  SHOW(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, NULL));
  SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 4));
  SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20));
  SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, -1));
  SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 101));
  SHOW(cuFuncSetCacheConfig(function, 9));
  SHOW(cuFuncGetName(&text, NULL));
  SHOW(cuFuncGetParamInfo(function, 1, &size, &size));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, function, 0, 0));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, NULL, 32, 0));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, function, 2048, 0));
  VALUE(number);
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, function, 32, 60000));
  VALUE(number);

  SHOW(cuLibraryLoadData(&library, NULL, NULL, NULL, 0, NULL, NULL, 0));
  SHOW(cuLibraryLoadData(&library, "this is not a module", NULL, NULL, 0, NULL, NULL, 0));
  SHOW(cuLibraryLoadFromFile(&library, "/no/such/file.ptx", NULL, NULL, 0, NULL, NULL, 0));
  SHOW(cuLibraryUnload(NULL));
  SHOW(cuLibraryGetKernel(&found, NULL, "add"));
  SHOW(cuKernelGetFunction(&function, NULL));
  MUST(cuLibraryLoadFromFile(&library, kernels_path, NULL, NULL, 0, NULL, NULL, 0));
  SHOW(cuLibraryGetKernel(&found, library, "absent"));
  SHOW(cuLibraryGetManaged(&address, &size, library, "counter"));
  MUST(cuLibraryGetModule(&failed, library));
  SHOW(cuModuleUnload(failed));
  MUST(cuLibraryLoadData(&library, "this is not a module", NULL, NULL, 0, NULL, NULL, 0));
  SHOW(cuLibraryGetKernel(&found, library, "add"));

  MUST(cuModuleUnload(module));
  SHOW(launch(function, 1, 1, NULL, (void *[]){&address}));
  SHOW(cuModuleGetFunction(&function, module, "add"));
  SHOW(cuModuleUnload(module));
}

static void launches(void) {
  start_with_module();
  address = zeroed(4096);
  void *params[] = {&address, &number};
  CUfunction add = kernel("add"), small = kernel("at_most_64"), exact = kernel("exactly_8_by_4");
  SHOW(launch(NULL, 1, 1, NULL, params));
  SHOW(launch(add, 0, 1, NULL, params));
  SHOW(launch(add, 1, 0, NULL, params));
  SHOW(launch(add, 1, 1025, NULL, params));
  SHOW(launch(add, 0x80000000, 1, NULL, params));
  SHOW(launch(add, 1, 1, NULL, NULL));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 64, 32, 1, 0, NULL, params, NULL));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 65, 0, NULL, params, NULL));
  SHOW(cuLaunchKernel(add, 1, 65536, 1, 1, 1, 1, 0, NULL, params, NULL));
  SHOW(cuLaunchKernel(add, 1, 1, 65536, 1, 1, 1, 0, NULL, params, NULL));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 49152, NULL, params, NULL));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 49153, NULL, params, NULL));
  SHOW(cuLaunchKernel(kernel("with_shared"), 1, 1, 1, 1, 1, 1, 49152, NULL, params, NULL));
  SHOW(launch(small, 1, 64, NULL, NULL));
  SHOW(launch(small, 1, 65, NULL, NULL));
  SHOW(cuLaunchKernel(small, 1, 1, 1, 8, 8, 1, 0, NULL, NULL, NULL));
  SHOW(cuLaunchKernel(exact, 1, 1, 1, 8, 4, 1, 0, NULL, NULL, NULL));
  SHOW(cuLaunchKernel(exact, 1, 1, 1, 4, 8, 1, 0, NULL, NULL, NULL));
  SHOW(cuLaunchKernel(exact, 1, 1, 1, 8, 2, 1, 0, NULL, NULL, NULL));
  SHOW(cuLaunchCooperativeKernel(add, 1 << 20, 1, 1, 256, 1, 1, 0, NULL, params));
  SHOW(cuLaunchKernelEx(NULL, add, params, NULL));

  memcpy(buffer, &address, sizeof address);
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  size = 12;
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, NULL, params, extra));
  static const size_t sizes[] = {8, 12, 16, 64};
  for (int i = 0; i < 4; i++) {
    VALUE(size = sizes[i]);
    SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
  }
  extra[2] = (void *)7;
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
  SHOW(cuCtxSynchronize());
  MUST(cuCtxCreate_v2(&other, 0, 0));
  SHOW(launch(small, 1, 1, NULL, NULL));
}

static void captures(void) {
  start();
  MUST(cuStreamCreate(&stream, 0));
  SHOW(cuStreamBeginCapture_v2(NULL, 0));
  SHOW(cuStreamBeginCapture_v2(stream, 9));
  SHOW(cuStreamEndCapture(stream, &graph));
  SHOW(cuGraphCreate(&graph, 1));
  SHOW(cuGraphDestroy(NULL));
  SHOW(cuGraphLaunch(NULL, stream));
  MUST(cuStreamBeginCapture_v2(stream, 0));
  SHOW(cuStreamBeginCapture_v2(stream, 0));
  SHOW(cuStreamSynchronize(stream));
  SHOW(cuStreamIsCapturing(stream, &number));
  VALUE(number);
  SHOW(cuStreamEndCapture(stream, &graph));
  VALUE(graph == NULL);
  MUST(cuStreamBeginCapture_v2(stream, 0));
  SHOW(cuMemAlloc_v2(&address, 4));
  SHOW(cuStreamEndCapture(stream, &graph));
  SHOW(cuStreamSynchronize(stream));
}

static void after_a_trap(void) {
  start_with_module();
  address = zeroed(4);
  function = kernel("at_most_64");
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuEventCreate(&event, 0));
  SHOW(launch(kernel("traps"), 2, 64, NULL, NULL));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxSynchronize());
  SHOW(cuStreamQuery(stream));
  SHOW(cuEventRecord(event, stream));
  SHOW(launch(function, 1, 1, NULL, NULL));
  SHOW(cuMemcpyDtoH_v2(buffer, address, 4));
  SHOW(cuMemAlloc_v2(&(CUdeviceptr){0}, 4));
  SHOW(cuMemFree_v2(address));
  SHOW(cuEventDestroy_v2(event));
  SHOW(cuStreamDestroy_v2(stream));
  SHOW(cuModuleUnload(module));
  SHOW(cuCtxGetDevice(&number));
  SHOW(cuDeviceGetCount(&number));
  SHOW(cuDevicePrimaryCtxReset_v2(0));
}

static void resources(void) {
  CUdevResource all = {0};
  start();
  MUST(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
  SHOW(cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM));
  VALUE(all.type == CU_DEV_RESOURCE_TYPE_SM && all.sm.smCount == (unsigned)number);
  all.sm.smCount = 0;
  SHOW(cuCtxGetDevResource(context, &all, CU_DEV_RESOURCE_TYPE_SM));
  VALUE(all.sm.smCount == (unsigned)number);
  SHOW(cuDeviceGetDevResource(99, &all, CU_DEV_RESOURCE_TYPE_SM));
  SHOW(cuDeviceGetDevResource(0, NULL, CU_DEV_RESOURCE_TYPE_SM));
  SHOW(cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_INVALID));
  SHOW(cuDeviceGetDevResource(0, &all, 77));
}

static CUdeviceptr kept;

/* libgomp learns from the error that it is in a callback, and frees its memory later. */
static void call_driver(void *stream) {
  CUcontext current = NULL;
  CUdeviceptr address = 0;
  CUevent event = NULL;
  size_t size = 0;
  SHOW(cuInit(0));
  SHOW(cuDriverGetVersion(&number));
  SHOW(cuCtxGetCurrent(&current));
  VALUE(current == context);
  SHOW(cuMemGetAddressRange_v2(&address, &size, kept));
  SHOW(cuCtxSetCurrent(context));
  SHOW(cuCtxPushCurrent_v2(context));
  SHOW(cuCtxGetDevice(&number));
  SHOW(cuMemAlloc_v2(&address, 16));
  SHOW(cuMemFree_v2(kept));
  SHOW(cuEventCreate(&event, 0));
  SHOW(cuStreamGetFlags(stream, &flags));
  SHOW(cuCtxSynchronize());
}

static void call_driver_back(CUstream stream, CUresult status, void *data) {
  (void)status, (void)data;
  call_driver(stream);
}

static void in_callbacks(void) {
  CUstream stream = NULL;
  start();
  kept = zeroed(16);
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuStreamAddCallback(stream, (CUstreamCallback)call_driver_back, NULL, 0));
  MUST(cuStreamSynchronize(stream));
  MUST(cuLaunchHostFunc(stream, (CUhostFn)call_driver, stream));
  MUST(cuStreamSynchronize(stream));
  SHOW(cuMemFree_v2(kept));
}

MAIN(SECTION(before_init), SECTION(no_context), SECTION(devices), SECTION(contexts), SECTION(memory), SECTION(copies),
     SECTION(virtual_memory), SECTION(streams_and_events), SECTION(modules), SECTION(launches), SECTION(captures),
     SECTION(after_a_trap), SECTION(resources), SECTION(in_callbacks))
