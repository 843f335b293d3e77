/* Batches of copies, a stream's attributes, a context's events, the log, and the like. */
#include "gate.h"
#include "program.h"

static const CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};

static CUstream new_stream(void) {
  CUstream stream = NULL;
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

static void copy_batches(void) {
  start();
  CUstream stream = new_stream();
  CUdeviceptr data = zeroed(64), other = zeroed(64);
  unsigned *pinned = NULL, on_stack = 7, later = 8, result = 0;
  MUST(cuMemAllocHost_v2((void **)&pinned, 64));
  pinned[0] = 5, pinned[1] = 6;
  CUdeviceptr to[] = {data, data + 4, data + 8, data + 12};
  CUdeviceptr from[] = {(uintptr_t)pinned, (uintptr_t)&later, (uintptr_t)(pinned + 1), (uintptr_t)&on_stack};
  size_t sizes[] = {4, 4, 4, 4}, starts[] = {0, 2}, failed = 99;
  CUmemcpyAttributes attributes[] = {{CU_MEMCPY_SRC_ACCESS_ORDER_STREAM}, {CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL}};
  SHOW(cuMemcpyBatchAsync_v2(to, from, sizes, 4, attributes, starts, 2, stream));
  pinned[1] = on_stack = 0;
  MUST(cuStreamSynchronize(stream));
  for (int i = 0; i < 4; i++) printf("%u\n", word_at(data + 4 * i));

  /* Pageable memory is read in the stream's order too. */
  MUST(cuMemcpyDtoHAsync_v2(pinned + 2, data, 4, stream));
  MUST(cuMemcpyBatchAsync_v2((CUdeviceptr[]){(uintptr_t)&result}, &data, sizes, 1, attributes, starts, 1, stream));
  MUST(cuMemcpyBatchAsync_v2(&other, (CUdeviceptr[]){(uintptr_t)&result}, sizes, 1, attributes, starts, 1, stream));
  MUST(cuStreamSynchronize(stream));
  VALUE(word_at(other));

  SHOW(cuMemcpyBatchAsync_v2(to, from, sizes, 4, attributes, starts, 2, NULL));
  SHOW(cuMemcpyBatchAsync_v2(to, from, sizes, 0, attributes, starts, 2, stream));
  SHOW(cuMemcpyBatchAsync_v2(NULL, from, sizes, 4, attributes, starts, 2, stream));
  SHOW(cuMemcpyBatchAsync_v2(to, from, sizes, 4, attributes, starts, 0, stream));
  SHOW(cuMemcpyBatchAsync_v2(to, from, sizes, 2, attributes, starts, 2, stream));
  SHOW(cuMemcpyBatchAsync_v2(to, from, sizes, 4, attributes, starts + 1, 1, stream));
  SHOW(cuMemcpyBatchAsync_v2(to, from, sizes, 4, &(CUmemcpyAttributes){0}, starts, 1, stream));
  SHOW(cuMemcpyBatchAsync_v2(to, from, sizes, 4, &(CUmemcpyAttributes){1, .flags = 2}, starts, 1, stream));
  SHOW(cuMemcpyBatchAsync_v2(to, from, (size_t[]){0}, 1, attributes, starts, 1, stream));
  SHOW(cuMemcpyBatchAsync(to, from, sizes, 4, attributes, starts, 2, &failed, stream));
  VALUE(failed);
  MUST(cuStreamSynchronize(stream));
  pinned[0] = 50, to[2] = 0;
  SHOW(cuMemcpyBatchAsync(to, from, sizes, 4, attributes, starts, 2, &failed, stream));
  VALUE(failed);
  MUST(cuStreamSynchronize(stream));
  VALUE(word_at(data));
  MUST(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(cuMemcpyBatchAsync_v2(to, from, sizes, 1, attributes, starts, 1, stream));
  SHOW(cuStreamEndCapture(stream, &(CUgraph){0}));
}

static CUmemcpy3DOperand rows_at(const void *address, size_t length, size_t height) {
  return (CUmemcpy3DOperand){CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr = {(uintptr_t)address, length, height}};
}

static void box_batches(void) {
  start();
  CUstream stream = new_stream();
  CUarray array = NULL;
  MUST(cuArray3DCreate_v2(&array, &(CUDA_ARRAY3D_DESCRIPTOR){4, 4, 4, CU_AD_FORMAT_UNSIGNED_INT16, 1}));
  unsigned short in[64], out[8] = {0};
  char bytes[8] = {0};
  for (int i = 0; i < 64; i++) in[i] = (unsigned short)i;
  CUmemcpy3DOperand whole = {CU_MEMCPY_OPERAND_TYPE_ARRAY, .op.array = {array}}, part = whole;
  part.op.array.offset.x = 1, part.op.array.offset.y = 2, part.op.array.offset.z = 1;
  CUDA_MEMCPY3D_BATCH_OP first = {rows_at(in, 0, 0), whole, {4, 4, 4}, CU_MEMCPY_SRC_ACCESS_ORDER_ANY};
  CUDA_MEMCPY3D_BATCH_OP next[] = {{part, rows_at(out, 0, 0), {2, 2, 2}, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM},
                                   {rows_at(in, 8, 3), rows_at(bytes, 0, 0), {1, 2, 2}, 1}};
  SHOW(cuMemcpy3DBatchAsync_v2(1, &first, 0, stream));
  SHOW(cuMemcpy3DBatchAsync_v2(2, next, 0, stream));
  MUST(cuStreamSynchronize(stream));
  for (int i = 0; i < 8; i++) printf("%u %d\n", out[i], bytes[i]);
  size_t failed = 99;
  SHOW(cuMemcpy3DBatchAsync_v2(0, next, 0, stream));
  SHOW(cuMemcpy3DBatchAsync_v2(2, next, 1, stream));
  SHOW(cuMemcpy3DBatchAsync_v2(2, next, 0, NULL));
  next[1].extent.width = 9;
  SHOW(cuMemcpy3DBatchAsync(2, next, &failed, 0, stream));
  VALUE(failed);
  next[0].extent.depth = 0;
  SHOW(cuMemcpy3DBatchAsync_v2(1, next, 0, stream));
  next[0].extent.depth = 4;
  SHOW(cuMemcpy3DBatchAsync_v2(1, next, 0, stream));
}

static void prefetch_batches(void) {
  start();
  CUstream stream = new_stream();
  CUdeviceptr ranges[2], plain = zeroed(4096);
  size_t sizes[] = {4096, 4096}, starts[] = {0, 1};
  CUmemLocation places[] = {device, {CU_MEM_LOCATION_TYPE_HOST}};
  for (int i = 0; i < 2; i++) MUST(cuMemAllocManaged(&ranges[i], 4096, CU_MEM_ATTACH_GLOBAL));
  *(unsigned *)ranges[1] = 9;
  SHOW(cuMemPrefetchBatchAsync(ranges, sizes, 2, places, starts, 2, 0, stream));
  MUST(cuStreamSynchronize(stream));
  VALUE(word_at(ranges[1]));
  SHOW(cuMemDiscardBatchAsync(ranges, sizes, 2, 0, stream));
  SHOW(cuMemDiscardAndPrefetchBatchAsync(ranges, sizes, 2, places, starts, 1, 0, stream));
  SHOW(cuMemPrefetchBatchAsync(ranges, sizes, 2, places, starts, 2, 0, NULL));
  SHOW(cuMemPrefetchBatchAsync(ranges, sizes, 2, places, starts, 2, 1, stream));
  SHOW(cuMemPrefetchBatchAsync(ranges, sizes, 1, places, starts, 2, 0, stream));
  SHOW(cuMemPrefetchBatchAsync(&plain, sizes, 1, places, starts, 1, 0, stream));
  SHOW(cuMemDiscardBatchAsync(&plain, sizes, 1, 0, stream));
  SHOW(cuMemDiscardBatchAsync(ranges, sizes, 0, 0, stream));
  SHOW(cuMemDiscardBatchAsync(ranges, sizes, 2, 1, stream));
  SHOW(cuStreamSynchronize(stream));
}

static CUstreamAttrValue attribute_of(CUstream stream, CUlaunchAttributeID id) {
  CUstreamAttrValue value = {0};
  MUST(cuStreamGetAttribute(stream, id, &value));
  return value;
}

#define WINDOW CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
#define POLICY CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY
#define PRIORITY CU_LAUNCH_ATTRIBUTE_PRIORITY
#define DOMAIN CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
#define VALUE_OF(...) (&(CUstreamAttrValue){__VA_ARGS__})

static void stream_attributes(void) {
  start();
  CUstream stream = new_stream(), copy = new_stream(), urgent = NULL;
  void *data = (void *)zeroed(4096);
  int priority = 0;
  MUST(cuStreamCreateWithPriority(&urgent, 0, -1));
  VALUE(attribute_of(stream, WINDOW).accessPolicyWindow.num_bytes);
  VALUE(attribute_of(stream, POLICY).syncPolicy);
  VALUE(attribute_of(NULL, POLICY).syncPolicy);
  VALUE(attribute_of(stream, DOMAIN).memSyncDomain);
  VALUE(attribute_of(stream, CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP).memSyncDomainMap.default_);
  VALUE(attribute_of(urgent, PRIORITY).priority);
  SHOW(cuStreamSetAttribute(stream, WINDOW, VALUE_OF(.accessPolicyWindow = {data, 4096, 0.5F, 2, 1})));
  SHOW(cuStreamSetAttribute(stream, POLICY, VALUE_OF(.syncPolicy = 3)));
  SHOW(cuStreamSetAttribute(stream, DOMAIN, VALUE_OF(.memSyncDomain = 1)));
  SHOW(cuStreamSetAttribute(stream, PRIORITY, VALUE_OF(.priority = -1)));
  SHOW(cuStreamCopyAttributes(copy, stream));
  VALUE(attribute_of(copy, WINDOW).accessPolicyWindow.base_ptr == data);
  VALUE(attribute_of(copy, WINDOW).accessPolicyWindow.hitRatio * 100);
  VALUE(attribute_of(copy, POLICY).syncPolicy);
  VALUE(attribute_of(copy, DOMAIN).memSyncDomain);
  VALUE(attribute_of(copy, PRIORITY).priority);
  VALUE((cuStreamGetPriority(stream, &priority), priority));
  SHOW(cuStreamSetAttribute(stream, PRIORITY, VALUE_OF(.priority = 5)));
  VALUE(attribute_of(stream, PRIORITY).priority);
  SHOW(cuStreamSetAttribute(NULL, POLICY, VALUE_OF(.syncPolicy = 2)));
  SHOW(cuStreamSetAttribute(stream, WINDOW, VALUE_OF(.accessPolicyWindow = {data, 4096, 1.5F, 2, 1})));
  SHOW(cuStreamSetAttribute(stream, WINDOW, VALUE_OF(.accessPolicyWindow = {data, 4096, 0.5F, 2, 2})));
  SHOW(cuStreamSetAttribute(stream, WINDOW, VALUE_OF(.accessPolicyWindow = {data, 4096, 0.5F, 3, 1})));
  SHOW(cuStreamSetAttribute(stream, WINDOW, VALUE_OF(0)));
  SHOW(cuStreamSetAttribute(stream, POLICY, VALUE_OF(.syncPolicy = 0)));
  SHOW(cuStreamSetAttribute(stream, POLICY, VALUE_OF(.syncPolicy = 5)));
  SHOW(cuStreamSetAttribute(stream, DOMAIN, VALUE_OF(.memSyncDomain = 2)));
  SHOW(cuStreamSetAttribute(stream, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, VALUE_OF(0)));
  SHOW(cuStreamGetAttribute(stream, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, VALUE_OF(0)));
}

static void context_events(void) {
  start();
  CUstream first = new_stream(), second = new_stream();
  CUevent event = NULL, foreign = NULL;
  CUcontext other = NULL;
  MUST(cuEventCreate(&event, 0));
  MUST(cuCtxCreate_v2(&other, 0, 0));
  CUstream foreign_stream = new_stream();
  MUST(cuEventCreate(&foreign, 0));
  MUST(cuCtxPopCurrent_v2(NULL));
  close_gate(first);
  SHOW(cuCtxRecordEvent(context, event));
  SHOW(cuEventQuery(event));
  SHOW(cuCtxWaitEvent(other, event));
  MUST(cuEventRecord(foreign, foreign_stream));
  usleep(20000);
  SHOW(cuEventQuery(foreign));
  VALUE(open_gate());
  SHOW(cuEventSynchronize(foreign));
  SHOW(cuEventQuery(event));
  SHOW(cuCtxRecordEvent(context, foreign));
  SHOW(cuCtxRecordEvent(NULL, event));
  SHOW(cuCtxRecordEvent(context, NULL));
  SHOW(cuCtxWaitEvent(context, NULL));
  MUST(cuStreamBeginCapture_v2(second, CU_STREAM_CAPTURE_MODE_RELAXED));
  SHOW(cuCtxRecordEvent(context, event));
  SHOW(cuStreamEndCapture(second, &(CUgraph){0}));
}

static void ignore(void) {}

static void questions(void) {
  start();
  int supported = 9, count = 0;
  CUexecAffinityParam affinity = {0};
  CUgreenCtx green = (CUgreenCtx)1;
  CUatomicOperation operations[] = {0, 9, 99};
  unsigned capabilities[3] = {9, 9, 9};
  CUasyncCallbackHandle callback = NULL;
  MUST(cuDeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
  SHOW(cuDeviceGetExecAffinitySupport(&supported, CU_EXEC_AFFINITY_TYPE_SM_COUNT, 0));
  VALUE(supported);
  SHOW(cuDeviceGetExecAffinitySupport(&supported, 1, 0));
  SHOW(cuCtxGetExecAffinity(&affinity, CU_EXEC_AFFINITY_TYPE_SM_COUNT));
  VALUE((int)affinity.param.smCount.val == count);
  SHOW(cuCtxGetExecAffinity(&affinity, 1));
  SHOW(cuStreamGetGreenCtx(new_stream(), &green));
  VALUE(green == NULL);
  SHOW(cuDeviceGetHostAtomicCapabilities(capabilities, operations, 2, 0));
  VALUE(capabilities[0]);
  SHOW(cuDeviceGetHostAtomicCapabilities(capabilities, operations, 3, 0));
  SHOW(cuDeviceGetHostAtomicCapabilities(capabilities, operations, 0, 0));
  SHOW(cuDeviceGetP2PAtomicCapabilities(capabilities, operations, 2, 0, 0));
  SHOW(cuDeviceRegisterAsyncNotification(0, ignore, NULL, &callback));
  SHOW(cuDeviceUnregisterAsyncNotification(0, callback));
  SHOW(cuDeviceUnregisterAsyncNotification(0, NULL));
  SHOW(cuDeviceRegisterAsyncNotification(0, NULL, NULL, &callback));
  SHOW(cuProfilerInitialize("", "", 0));
}

static void count_message(void *count, int level, char *message, size_t length) {
  *(int *)count += level == CU_LOG_LEVEL_ERROR && length > 0 && message[0];
}

static void logs(void) {
  static char text[25600];
  CUlogIterator iterator = 0, begin = 0;
  SHOW(cuLogsCurrent(&iterator, 0));
  start_with_module();
  CUlogsCallbackHandle callback = NULL;
  int count = 0;
  size_t size = sizeof text;
  MUST(cuLogsCurrent(&iterator, 0));
  begin = iterator;
  SHOW(cuLogsDumpToMemory(&iterator, text, &size, 0));
  VALUE(size);
  SHOW(cuLogsRegisterCallback((CUlogsCallback)count_message, &count, &callback));
  VALUE(cuModuleLoadData(&module, "no module") != CUDA_SUCCESS);
  VALUE(count > 0);
  SHOW(cuLogsUnregisterCallback(callback));
  SHOW(cuLogsDumpToMemory(&(CUlogIterator){begin}, text, &(size_t){4}, 0));
  size = sizeof text;
  SHOW(cuLogsDumpToMemory(&iterator, text, &size, 0));
  VALUE(size > 0 && size == strlen(text) && text[size - 1] == '\n');
  MUST(cuLogsDumpToMemory(&iterator, text, (size = sizeof text, &size), 0));
  VALUE(size);
  SHOW(cuLogsDumpToFile(&begin, "/dev/null", 0));
  VALUE(begin == iterator);
  SHOW(cuLogsDumpToFile(NULL, "/dev/null/file", 0));
  SHOW(cuLogsDumpToMemory(NULL, NULL, &size, 0));
  SHOW(cuLogsCurrent(&iterator, 1));
  SHOW(cuLogsRegisterCallback(NULL, NULL, &callback));
  SHOW(cuLogsUnregisterCallback(NULL));
}

MAIN(SECTION(copy_batches), SECTION(box_batches), SECTION(prefetch_batches), SECTION(stream_attributes),
     SECTION(context_events), SECTION(questions), SECTION(logs))
