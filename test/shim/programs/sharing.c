/* Memory and events that two processes share. They take turns, so their lines come in one order. */
#include "gate.h"
#include "program.h"

#include <sys/socket.h>
#include <sys/wait.h>

#define MIB ((size_t)1 << 20)

static int channel;

/* True in the child. Both go on with a context. */
static bool split(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) exit(1);
  bool is_child = fork() == 0;
  channel = ends[is_child];
  close(ends[!is_child]);
  start_with_module();
  return is_child;
}

static void join(void) {
  int status = 0;
  wait(&status);
  VALUE(status);
}

#define SEND(value) (write(channel, &(value), sizeof(value)) == sizeof(value) ? (void)0 : exit(2))
#define RECEIVE(value) (read(channel, &(value), sizeof(value)) == sizeof(value) ? (void)0 : exit(2))

static char token;
static void pass_turn(void) { SEND(token); }
static void await_turn(void) { RECEIVE(token); }

/* Sends the descriptor, or if it is negative receives one. */
static int carry_descriptor(int descriptor) {
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
  struct msghdr message = {
      .msg_iov = &(struct iovec){&token, 1}, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  struct cmsghdr *header = CMSG_FIRSTHDR(&message);
  *header = (struct cmsghdr){CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
  memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  if ((descriptor < 0 ? recvmsg(channel, &message, 0) : sendmsg(channel, &message, 0)) != 1) exit(2);
  memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
  return descriptor;
}

static void add(CUdeviceptr data, unsigned amount, CUstream stream) {
  MUST(launch(kernel("add"), 1, 32, stream, (void *[]){&data, &amount}));
}

static uint64_t pointer_attribute(CUpointer_attribute attribute, CUdeviceptr address) {
  uint64_t value = 0;
  MUST(cuPointerGetAttribute(&value, attribute, address));
  return value;
}

static int attribute(CUdevice_attribute name) {
  int value = 0;
  MUST(cuDeviceGetAttribute(&value, name, 0));
  return value;
}

static void support(void) {
  start();
  VALUE(attribute(CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED));
  VALUE(attribute(CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED));
  VALUE(attribute(CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES) & CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
}

static void use_memory(void) {
  CUipcMemHandle handles[3];
  CUdeviceptr small = 0, again = 0, large = 0, inner = 0, base = 0;
  size_t size = 0;
  RECEIVE(handles);
  SHOW(cuIpcOpenMemHandle_v2(&small, handles[0], CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  SHOW(cuIpcOpenMemHandle_v2(&again, handles[0], CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  SHOW(cuIpcOpenMemHandle_v2(&large, handles[1], CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  SHOW(cuIpcOpenMemHandle_v2(&inner, handles[2], CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  VALUE(again == small);
  VALUE(inner - large);
  MUST(cuMemGetAddressRange_v2(&base, &size, large + 100));
  VALUE(base == large && size == 4 * MIB);
  MUST(cuMemGetAddressRange_v2(&base, &size, small));
  VALUE(size);
  VALUE(pointer_attribute(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, large));
  VALUE(pointer_attribute(CU_POINTER_ATTRIBUTE_CONTEXT, large) == (uintptr_t)context);
  VALUE(pointer_attribute(CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE, large));
  VALUE(word_at(small));
  add(small, 10, NULL);
  add(large + 3 * MIB, 20, NULL);
  MUST(cuCtxSynchronize());
  SHOW(cuIpcGetMemHandle(&handles[2], large));
  SHOW(cuIpcCloseMemHandle(small));
  VALUE(word_at(small));
  SHOW(cuIpcCloseMemHandle(small));
  SHOW(cuIpcCloseMemHandle(small));
  SHOW(cuIpcCloseMemHandle(large));
  SHOW(cuIpcCloseMemHandle(large));
  SHOW(cuIpcOpenMemHandle_v2(&small, handles[0], 2));
  SHOW(cuIpcOpenMemHandle_v2(NULL, handles[0], CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  SHOW(cuIpcOpenMemHandle_v2(&small, handles[0], 0));
  SHOW(cuIpcOpenMemHandle_v2(&small, handles[0], CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  VALUE(word_at(small));
  MUST(cuDevicePrimaryCtxReset_v2(0));
  start();
  SHOW(cuIpcOpenMemHandle_v2(&small, handles[0], CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  VALUE(word_at(small));
  SHOW(cuIpcCloseMemHandle(small));
}

static void memory(void) {
  if (split()) return use_memory();
  CUdeviceptr neighbour = zeroed(1000), small = zeroed(1000), large = zeroed(4 * MIB);
  CUipcMemHandle handles[3];
  add(small, 1, NULL);
  SHOW(cuIpcGetMemHandle(&handles[0], small));
  SHOW(cuIpcGetMemHandle(&handles[1], large));
  SHOW(cuIpcGetMemHandle(&handles[2], large + MIB));
  VALUE(pointer_attribute(CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE, large));
  add(large + 3 * MIB, 2, NULL);
  MUST(cuCtxSynchronize());
  SEND(handles);
  join();
  VALUE(word_at(neighbour));
  VALUE(word_at(small));
  VALUE(word_at(large + 3 * MIB));
  SHOW(cuMemFree_v2(small));
}

static void use_event(void) {
  CUipcMemHandle memory_handle;
  CUipcEventHandle handle;
  CUevent event = NULL;
  CUstream stream = NULL;
  CUdeviceptr data = 0;
  RECEIVE(memory_handle);
  RECEIVE(handle);
  MUST(cuIpcOpenMemHandle_v2(&data, memory_handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  kernel("add");
  SHOW(cuIpcOpenEventHandle(&event, handle));
  SHOW(cuEventQuery(event));
  SHOW(cuEventSynchronize(event));
  SHOW(cuIpcGetEventHandle(&handle, event));
  pass_turn();

  await_turn();
  SHOW(cuEventQuery(event));
  SHOW(cuStreamWaitEvent(stream, event, 0));
  add(data, 5, stream);
  SHOW(cuStreamQuery(stream));
  SHOW(cuEventRecord(event, stream));
  pass_turn();

  await_turn();
  SHOW(cuEventElapsedTime_v2(&(float){0}, event, event));
  for (int i = 0; i < 600; i++) MUST(cuEventRecord(event, stream));
  add(data, 1000, stream);
  MUST(cuEventRecord(event, stream));
  pass_turn();
  await_turn();
  SHOW(cuEventDestroy_v2(event));
}

static void events(void) {
  if (split()) return use_event();
  CUipcMemHandle memory_handle;
  CUipcEventHandle handle;
  CUevent event = NULL;
  CUstream stream = NULL;
  CUdeviceptr data = zeroed(128);
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  MUST(cuEventCreate(&event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
  MUST(cuIpcGetMemHandle(&memory_handle, data));
  SHOW(cuIpcGetEventHandle(&handle, event));
  SEND(memory_handle);
  SEND(handle);

  await_turn();
  close_gate(stream);
  MUST(cuMemsetD32Async(data, 100, 1, stream));
  MUST(cuEventRecord(event, stream));
  pass_turn();

  await_turn();
  SHOW(cuEventQuery(event));
  VALUE(open_gate());
  SHOW(cuEventSynchronize(event));
  VALUE(word_at(data));
  pass_turn();

  await_turn();
  MUST(cuStreamWaitEvent(NULL, event, 0));
  VALUE(word_at(data));
  pass_turn();
  join();
  SHOW(cuEventDestroy_v2(event));
}

/* As PyTorch does. */
static void event_recorded_before_export(void) {
  CUipcEventHandle handle;
  CUevent event = NULL;
  if (split()) {
    pass_turn();
    RECEIVE(handle);
    MUST(cuIpcOpenEventHandle(&event, handle));
    SHOW(cuEventQuery(event));
    pass_turn();
    MUST(cuEventSynchronize(event));
    await_turn();
    SHOW(cuEventQuery(event));
    return;
  }
  await_turn();
  MUST(cuEventCreate(&event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
  close_gate(NULL);
  MUST(cuEventRecord(event, NULL));
  MUST(cuIpcGetEventHandle(&handle, event));
  SEND(handle);
  await_turn();
  VALUE(open_gate());
  pass_turn();
  join();
}

static void run_event_node(CUevent event,
                           CUresult (*add_node)(CUgraphNode *, CUgraph, const CUgraphNode *, size_t, CUevent)) {
  CUgraph graph = NULL;
  CUgraphExec executable = NULL;
  MUST(cuGraphCreate(&graph, 0));
  MUST(add_node(&(CUgraphNode){0}, graph, NULL, 0, event));
  MUST(cuGraphInstantiateWithFlags(&executable, graph, 0));
  MUST(cuGraphLaunch(executable, NULL));
}

static void event_in_graphs(void) {
  CUipcEventHandle handle;
  CUevent event = NULL;
  if (split()) {
    pass_turn();
    RECEIVE(handle);
    MUST(cuIpcOpenEventHandle(&event, handle));
    run_event_node(event, cuGraphAddEventWaitNode);
    SHOW(cuStreamQuery(NULL));
    pass_turn();
    MUST(cuStreamSynchronize(NULL));
    await_turn();
    SHOW(cuEventQuery(event));
    return;
  }
  await_turn();
  MUST(cuEventCreate(&event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
  MUST(cuIpcGetEventHandle(&handle, event));
  close_gate(NULL);
  run_event_node(event, cuGraphAddEventRecordNode);
  SEND(handle);
  await_turn();
  VALUE(open_gate());
  pass_turn();
  join();
}

static void mistakes(void) {
  start();
  CUipcMemHandle handle = {0};
  CUipcEventHandle event_handle = {0};
  CUdeviceptr device = zeroed(64), managed = 0, pooled = 0, opened = 0;
  void *pinned = NULL;
  CUevent plain = NULL, event = NULL;
  MUST(cuMemAllocManaged(&managed, 64, CU_MEM_ATTACH_GLOBAL));
  MUST(cuMemAllocAsync(&pooled, 64, NULL));
  MUST(cuMemAllocHost_v2(&pinned, 64));
  MUST(cuEventCreate(&plain, CU_EVENT_DISABLE_TIMING));
  MUST(cuEventCreate(&event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
  SHOW(cuIpcOpenMemHandle_v2(&opened, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  SHOW(cuIpcGetMemHandle(NULL, device));
  SHOW(cuIpcGetMemHandle(&handle, 0));
  SHOW(cuIpcGetMemHandle(&handle, (uintptr_t)&handle));
  SHOW(cuIpcGetMemHandle(&handle, managed));
  SHOW(cuIpcGetMemHandle(&handle, pooled));
  SHOW(cuIpcGetMemHandle(&handle, (uintptr_t)pinned));
  MUST(cuIpcGetMemHandle(&handle, device));
  SHOW(cuIpcOpenMemHandle_v2(&opened, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  SHOW(cuIpcCloseMemHandle(device));
  SHOW(cuIpcCloseMemHandle(0));
  SHOW(cuIpcOpenEventHandle(&(CUevent){0}, event_handle));
  SHOW(cuIpcGetEventHandle(&event_handle, plain));
  SHOW(cuIpcGetEventHandle(&event_handle, NULL));
  SHOW(cuIpcGetEventHandle(NULL, event));
  MUST(cuIpcGetEventHandle(&event_handle, event));
  SHOW(cuIpcOpenEventHandle(NULL, event_handle));
  SHOW(cuIpcOpenEventHandle(&(CUevent){0}, event_handle));
}

#define DESCRIPTOR CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
static const CUmemAccessDesc read_write = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};

static CUresult create_physical(CUmemGenericAllocationHandle *physical, CUmemAllocationHandleType types) {
  return cuMemCreate(physical, 4 * MIB,
                     &(CUmemAllocationProp){CU_MEM_ALLOCATION_TYPE_PINNED, types, read_write.location}, 0);
}

static CUdeviceptr mapped(CUmemGenericAllocationHandle physical) {
  CUdeviceptr address = 0;
  MUST(cuMemAddressReserve(&address, 4 * MIB, 0, 0, 0));
  MUST(cuMemMap(address, 4 * MIB, 0, physical, 0));
  MUST(cuMemSetAccess(address, 4 * MIB, &read_write, 1));
  return address;
}

static void use_physical_memory(void) {
  CUmemGenericAllocationHandle physical = 0;
  CUmemAllocationProp properties;
  int descriptor = carry_descriptor(-1);
  SHOW(cuMemImportFromShareableHandle(&physical, (void *)(intptr_t)descriptor, DESCRIPTOR));
  close(descriptor);
  MUST(cuMemGetAllocationPropertiesFromHandle(&properties, physical));
  printf("%d %d %d\n", properties.type, properties.location.type, properties.location.id);
  CUdeviceptr address = mapped(physical);
  MUST(cuMemRelease(physical));
  add(address + 3 * MIB, 30, NULL);
  MUST(cuCtxSynchronize());
  pass_turn();
  await_turn();
  VALUE(word_at(address + 3 * MIB));
  SHOW(cuMemUnmap(address, 4 * MIB));
}

static void physical_memory(void) {
  if (split()) return use_physical_memory();
  CUmemGenericAllocationHandle physical = 0;
  int descriptor = -1;
  MUST(create_physical(&physical, DESCRIPTOR));
  CUdeviceptr address = mapped(physical);
  VALUE(pointer_attribute(CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES, address));
  MUST(cuMemsetD32_v2(address + 3 * MIB, 3, 32));
  MUST(cuCtxSynchronize());
  SHOW(cuMemExportToShareableHandle(&descriptor, physical, DESCRIPTOR, 0));
  carry_descriptor(descriptor);
  close(descriptor);
  await_turn();
  VALUE(word_at(address + 3 * MIB));
  /* It lives on in the other process. */
  MUST(cuMemUnmap(address, 4 * MIB));
  MUST(cuMemRelease(physical));
  pass_turn();
  join();
}

static void physical_mistakes(void) {
  start();
  CUmemGenericAllocationHandle plain = 0, physical = 0, imported = 0;
  int descriptor = -1;
  MUST(create_physical(&plain, 0));
  MUST(create_physical(&physical, DESCRIPTOR));
  SHOW(create_physical(&imported, CU_MEM_HANDLE_TYPE_WIN32));
  SHOW(cuMemExportToShareableHandle(&descriptor, plain, DESCRIPTOR, 0));
  SHOW(cuMemExportToShareableHandle(NULL, physical, DESCRIPTOR, 0));
  SHOW(cuMemExportToShareableHandle(&descriptor, physical, 0, 0));
  SHOW(cuMemExportToShareableHandle(&descriptor, physical, DESCRIPTOR, 1));
  MUST(cuMemExportToShareableHandle(&descriptor, physical, DESCRIPTOR, 0));
  SHOW(cuMemImportFromShareableHandle(NULL, (void *)(intptr_t)descriptor, DESCRIPTOR));
  SHOW(cuMemImportFromShareableHandle(&imported, (void *)(intptr_t)descriptor, 0));
  SHOW(cuMemImportFromShareableHandle(&imported, (void *)999, DESCRIPTOR));
  SHOW(cuMemImportFromShareableHandle(&imported, (void *)(intptr_t)descriptor, DESCRIPTOR));
  MUST(cuMemsetD32_v2(mapped(physical), 77, 1));
  VALUE(word_at(mapped(imported)));
}

static CUresult create_pool(CUmemoryPool *pool, CUmemAllocationHandleType types) {
  return cuMemPoolCreate(pool, &(CUmemPoolProps){CU_MEM_ALLOCATION_TYPE_PINNED, types, read_write.location});
}

static CUmemAccess_flags access_to(CUmemoryPool pool) {
  CUmemAccess_flags flags = 99;
  MUST(cuMemPoolGetAccess(&flags, pool, &(CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, 0}));
  return flags;
}

static void use_pool(void) {
  CUmemoryPool pool = NULL;
  CUmemPoolPtrExportData exported[2];
  CUdeviceptr first = 0, second = 0, other = 0;
  int descriptor = carry_descriptor(-1);
  RECEIVE(exported);
  SHOW(cuMemPoolImportFromShareableHandle(&pool, (void *)(intptr_t)descriptor, DESCRIPTOR, 0));
  close(descriptor);
  VALUE(access_to(pool));
  MUST(cuMemPoolSetAccess(pool, &read_write, 1));
  VALUE(access_to(pool));
  SHOW(cuMemPoolImportPointer(&first, pool, &exported[0]));
  SHOW(cuMemPoolImportPointer(&second, pool, &exported[1]));
  VALUE(pointer_attribute(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, first) == (uintptr_t)pool);
  add(first, 40, NULL);
  add(second + 2 * MIB, 50, NULL);
  SHOW(cuMemAllocFromPoolAsync(&other, 64, pool, NULL));
  SHOW(cuDeviceSetMemPool(0, pool));
  SHOW(cuMemFreeAsync(first, NULL));
  MUST(cuCtxSynchronize());
  SHOW(cuMemFree_v2(second));
  SHOW(cuMemPoolDestroy(pool));
}

static void pools(void) {
  if (split()) return use_pool();
  CUmemoryPool pool = NULL;
  CUmemPoolPtrExportData exported[2];
  CUdeviceptr first = 0, second = 0;
  int descriptor = -1;
  MUST(create_pool(&pool, DESCRIPTOR));
  VALUE(access_to(pool));
  MUST(cuMemAllocFromPoolAsync(&first, 128, pool, NULL));
  MUST(cuMemAllocFromPoolAsync(&second, 3 * MIB, pool, NULL));
  MUST(cuMemsetD32_v2(first, 4, 32));
  MUST(cuMemsetD32_v2(second + 2 * MIB, 5, 32));
  MUST(cuCtxSynchronize());
  VALUE(pointer_attribute(CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES, first));
  SHOW(cuMemPoolExportToShareableHandle(&descriptor, pool, DESCRIPTOR, 0));
  SHOW(cuMemPoolExportPointer(&exported[0], first));
  SHOW(cuMemPoolExportPointer(&exported[1], second));
  carry_descriptor(descriptor);
  SEND(exported);
  join();
  VALUE(word_at(first));
  VALUE(word_at(second + 2 * MIB));
  SHOW(cuMemFreeAsync(first, NULL));
}

static void use_two_pools(void) {
  CUmemoryPool imported[2];
  CUmemPoolPtrExportData exported[2];
  CUdeviceptr address = 0;
  for (int i = 0; i < 2; i++) {
    MUST(cuMemPoolImportFromShareableHandle(&imported[i], (void *)(intptr_t)carry_descriptor(-1), DESCRIPTOR, 0));
    MUST(cuMemPoolSetAccess(imported[i], &read_write, 1));
  }
  RECEIVE(exported);
  for (int i = 0; i < 2; i++) {
    SHOW(cuMemPoolImportPointer(&address, imported[i], &exported[1 - i]));
    SHOW(cuMemPoolImportPointer(&address, imported[i], &exported[i]));
    VALUE(word_at(address));
  }
}

/* A pool takes only its own pointers. */
static void two_pools(void) {
  if (split()) return use_two_pools();
  CUmemPoolPtrExportData exported[2];
  for (int i = 0; i < 2; i++) {
    CUmemoryPool pool = NULL;
    CUdeviceptr address = 0;
    int descriptor = -1;
    MUST(create_pool(&pool, DESCRIPTOR));
    MUST(cuMemAllocFromPoolAsync(&address, 128, pool, NULL));
    MUST(cuMemsetD32_v2(address, 7 + i, 32));
    MUST(cuCtxSynchronize());
    MUST(cuMemPoolExportToShareableHandle(&descriptor, pool, DESCRIPTOR, 0));
    MUST(cuMemPoolExportPointer(&exported[i], address));
    carry_descriptor(descriptor);
  }
  SEND(exported);
  join();
}

static void pool_mistakes(void) {
  start();
  CUmemoryPool plain = NULL, pool = NULL, imported = NULL;
  CUmemPoolPtrExportData exported;
  CUdeviceptr of_plain = 0, address = 0;
  int descriptor = -1;
  MUST(create_pool(&plain, 0));
  MUST(create_pool(&pool, DESCRIPTOR));
  MUST(cuMemAllocFromPoolAsync(&of_plain, 64, plain, NULL));
  MUST(cuMemAllocFromPoolAsync(&address, 64, pool, NULL));
  SHOW(create_pool(&imported, CU_MEM_HANDLE_TYPE_WIN32));
  SHOW(cuMemPoolExportToShareableHandle(&descriptor, plain, DESCRIPTOR, 0));
  SHOW(cuMemPoolExportToShareableHandle(&descriptor, pool, 0, 0));
  SHOW(cuMemPoolExportToShareableHandle(&descriptor, pool, DESCRIPTOR, 1));
  SHOW(cuMemPoolExportToShareableHandle(NULL, pool, DESCRIPTOR, 0));
  MUST(cuMemPoolExportToShareableHandle(&descriptor, pool, DESCRIPTOR, 0));
  SHOW(cuMemPoolExportPointer(&exported, of_plain));
  SHOW(cuMemPoolExportPointer(&exported, zeroed(64)));
  SHOW(cuMemPoolExportPointer(NULL, address));
  MUST(cuMemPoolExportPointer(&exported, address));
  SHOW(cuMemPoolImportPointer(&address, plain, &exported));
  SHOW(cuMemPoolImportFromShareableHandle(&imported, (void *)999, DESCRIPTOR, 0));
  SHOW(cuMemPoolImportFromShareableHandle(&imported, (void *)(intptr_t)descriptor, DESCRIPTOR, 1));
  SHOW(cuMemPoolImportFromShareableHandle(&imported, (void *)(intptr_t)descriptor, DESCRIPTOR, 0));
  SHOW(cuMemPoolGetAccess(NULL, pool, &(CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, 0}));
  SHOW(cuMemPoolGetAccess(&(CUmemAccess_flags){0}, pool, &(CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, 99}));
}

MAIN(SECTION(support), SECTION(memory), SECTION(events), SECTION(event_recorded_before_export),
     SECTION(event_in_graphs), SECTION(mistakes), SECTION(physical_memory), SECTION(physical_mistakes), SECTION(pools),
     SECTION(two_pools), SECTION(pool_mistakes))
