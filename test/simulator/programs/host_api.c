/* host_api OBJECT SCENARIO, on two devices. With no arguments it lists the scenarios. */
#include "check.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

static hipModule_t module;
static hipFunction_t append_kernel, await_flag;
static hipStream_t stream, other;
static hipEvent_t event;
static uint32_t *pinned, *device;

static hipError_t append(uint8_t digit, void *number, hipStream_t on) {
  return hipModuleLaunchKernel(append_kernel, 1, 1, 1, 1, 1, 1, 0, on, (void *[]){&digit, &number}, NULL);
}

static void append_nine(void *number) { *(uint32_t *)number = *(uint32_t *)number * 10 + 9; }

static uint32_t fetch(const void *address) {
  uint32_t value;
  OK(hipMemcpy(&value, address, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

static void devices(void) {
  int value;
  hipDeviceProp_tR0600 properties;
  OK(hipGetDeviceCount(&value));
  CHECK(value == 2);
  OK(hipGetDevicePropertiesR0600(&properties, 1));
  CHECK(strcmp(properties.gcnArchName, "gfx1010:xnack-") == 0);
  OK(hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, 0));
  CHECK(value == 32);
  EXPECT(hipSetDevice(2), hipErrorInvalidDevice);
  EXPECT(hipDeviceSetLimit(hipLimitStackSize, 128 << 10), hipErrorInvalidValue);
  OK(hipSetDevice(1));
  EXPECT(append(1, pinned, NULL), hipErrorInvalidDevice);
}

static void work_waits_for_a_synchronisation(void) {
  OK(append(1, pinned, stream));
  OK(hipLaunchHostFunc(stream, append_nine, pinned));
  usleep(50000);
  CHECK(*pinned == 0);
  EXPECT(hipStreamQuery(stream), hipErrorNotReady);
  while (hipStreamQuery(stream) == hipErrorNotReady) usleep(100);
  CHECK(*pinned == 19);
}

static void host_and_kernel_may_poll_each_other(void) {
  volatile uint32_t *flags = pinned;
  OK(append(1, pinned + 2, stream));
  OK(hipModuleLaunchKernel(await_flag, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&pinned}, NULL));
  while (!flags[2]) usleep(1000);
  flags[0] = 5;
  OK(hipStreamSynchronize(stream));
  CHECK(flags[1] == 5);
}

static void kernels_of_two_streams_run_together(void) {
  OK(hipModuleLaunchKernel(await_flag, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&device}, NULL));
  OK(append(3, device, other));
  OK(hipDeviceSynchronize());
  CHECK(fetch(device + 1) == 3);
}

static void stream_order(void) {
  OK(append(1, pinned, stream));
  OK(append(2, pinned, NULL));
  OK(append(3, pinned, stream));
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event, 0));
  OK(append(4, pinned, other));
  OK(hipStreamSynchronize(NULL));
  CHECK(*pinned == 123);
  OK(hipStreamDestroy(stream));
  EXPECT(hipStreamQuery(stream), hipErrorContextIsDestroyed);
  OK(hipStreamSynchronize(other));
  CHECK(*pinned == 1234);
}

static void nap(hipStream_t on, hipError_t status, void *expected) {
  CHECK(on == expected && status == hipSuccess);
  usleep(20000);
}

static void event_timing(void) {
  hipEvent_t end;
  float milliseconds;
  OK(hipEventCreate(&end));
  EXPECT(hipEventElapsedTime(&milliseconds, event, end), hipErrorInvalidHandle);
  OK(hipEventRecord(event, stream));
  OK(hipStreamAddCallback(stream, nap, stream, 0));
  OK(hipEventRecord(end, stream));
  EXPECT(hipEventElapsedTime(&milliseconds, event, end), hipErrorNotReady);
  OK(hipEventSynchronize(end));
  OK(hipEventElapsedTime(&milliseconds, event, end));
  CHECK(milliseconds >= 20);
  OK(hipEventDestroy(end));
  EXPECT(hipEventQuery(end), hipErrorInvalidHandle);
}

static void host_cannot_read_device_memory(void) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  CHECK(write(ends[1], pinned, 4) == 4);
  CHECK(write(ends[1], device, 4) == -1);
}

static void modules_and_launches(void) {
  void *counter;
  size_t size;
  OK(hipModuleGetGlobal(&counter, &size, module, "counter"));
  EXPECT(hipModuleGetFunction(&(hipFunction_t){0}, module, "counter"), hipErrorNotFound);
  struct {
    uint8_t digit;
    void *number;
  } arguments = {6, pinned};
  size_t length = sizeof arguments - 1;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &length,
                   HIP_LAUNCH_PARAM_END};
  EXPECT(hipModuleLaunchKernel(append_kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra), hipErrorInvalidValue);
  length++;
  EXPECT(hipModuleLaunchKernel(append_kernel, 1U << 31, 1, 1, 2, 1, 1, 0, NULL, NULL, extra),
         hipErrorInvalidConfiguration);
  EXPECT(hipModuleLaunchKernel(append_kernel, 1, 1, 1, 33, 32, 1, 0, NULL, NULL, extra), hipErrorInvalidValue);
  OK(hipModuleLaunchKernel(append_kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
  CHECK(size == 4 && fetch(counter) == 8 && *pinned == 6);
  extra[4] = NULL;
  EXPECT(hipModuleLaunchKernel(append_kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra), hipErrorInvalidValue);

  int blocks;
  OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, await_flag, 256, 20000));
  CHECK(blocks == 3);
  OK(hipModuleLaunchCooperativeKernel(await_flag, 48, 1, 1, 256, 1, 1, 20000, NULL, (void *[]){&pinned}));
  EXPECT(hipModuleLaunchCooperativeKernel(await_flag, 49, 1, 1, 256, 1, 1, 20000, NULL, (void *[]){&pinned}),
         hipErrorCooperativeLaunchTooLarge);
  OK(hipModuleUnload(module));
  EXPECT(append(1, pinned, NULL), hipErrorInvalidHandle);
  OK(hipDeviceSynchronize());
  CHECK(pinned[1] == 6);
}

static void copies_and_fills(void) {
  char text[] = "abcdefghijkl", back[9] = {0};
  OK(hipMemcpyAsync(device, text, 12, hipMemcpyHostToDevice, stream));
  text[5] = '?';
  OK(hipMemsetD16Async(device + 2, 'x' | 'y' << 8, 1, stream));
  OK(hipMemset2DAsync((char *)device + 2, 4, '-', 1, 2, stream));
  OK(hipMemcpy2DAsync(back, 3, (char *)device + 1, 4, 2, 3, hipMemcpyDeviceToHost, stream));
  CHECK(memcmp(back, "b-\0f-\0yk", 9) == 0);

  hipMemcpy3DParms box = {.srcPos = {1, 1, 1},
                          .srcPtr = {device, 2, 2, 2},
                          .dstPtr = {back, 1, 1, 1},
                          .extent = {1, 1, 2},
                          .kind = hipMemcpyDefault};
  OK(hipMemcpy3D(&box));
  CHECK(memcmp(back, "hl", 2) == 0);
  EXPECT(hipMemcpy(pinned, device + 1, 64, hipMemcpyDefault), hipErrorInvalidValue);
  EXPECT(hipMemcpy(back, text, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT(hipMemsetD32Async(device, 0, 17, NULL), hipErrorInvalidValue);
}

static void kinds_of_memory(void) {
  uint32_t own[2] = {4, 0}, *managed;
  size_t before, after;
  hipPointerAttribute_t attributes;
  OK(hipMallocManaged((void **)&managed, 8, hipMemAttachGlobal));
  OK(hipHostRegister(own, sizeof own, 0));
  EXPECT(hipHostRegister(own + 1, 4, 0), hipErrorHostMemoryAlreadyRegistered);
  *managed = 3;
  OK(append(1, managed, NULL));
  OK(append(2, own, NULL));
  OK(hipHostUnregister(own));
  CHECK(*managed == 31 && *own == 42);
  OK(hipPointerGetAttributes(&attributes, managed + 1));
  CHECK(attributes.type == hipMemoryTypeManaged);
  OK(hipPointerGetAttributes(&attributes, own));
  CHECK(attributes.type == hipMemoryTypeUnregistered);

  int location;
  OK(hipMemAdvise(managed, 8, hipMemAdviseSetPreferredLocation, 1));
  OK(hipMemRangeGetAttribute(&location, sizeof location, hipMemRangeAttributePreferredLocation, managed, 8));
  CHECK(location == 1);
  OK(hipMemGetInfo(&before, NULL));
  EXPECT(hipMalloc(&(void *){0}, before + 1), hipErrorOutOfMemory);
  OK(hipFree(device));
  OK(hipMemGetInfo(&after, NULL));
  CHECK(after == before + 64);
  EXPECT(hipFree(device), hipErrorInvalidValue);
}

static char *map_twice(void) {
  char *range;
  hipMemGenericAllocationHandle_t memory;
  OK(hipMemAddressReserve((void **)&range, 4 * MIB, 0, NULL, 0));
  OK(hipMemCreate(&memory, MIB,
                  &(hipMemAllocationProp){hipMemAllocationTypePinned, .location = {hipMemLocationTypeDevice, 0}}, 0));
  OK(hipMemMap(range, MIB, 0, memory, 0));
  EXPECT(hipMemMap(range, MIB, 0, memory, 0), hipErrorInvalidValue);
  OK(hipMemMap(range + MIB, MIB, 0, memory, 0));
  OK(hipMemRelease(memory));
  return range;
}

static void virtual_memory(void) {
  char *range = map_twice();
  OK(hipMemSetAccess(range, 2 * MIB, &(hipMemAccessDesc){{hipMemLocationTypeDevice, 0}, hipMemAccessFlagsProtReadWrite},
                     1));
  EXPECT(hipMemcpy(range + MIB - 4, (uint32_t[]){1, 2}, 8, hipMemcpyHostToDevice), hipErrorInvalidValue);
  OK(hipMemcpy(range + MIB - 4, (uint32_t[]){1}, 4, hipMemcpyHostToDevice));
  OK(hipMemcpy(range + MIB, (uint32_t[]){2}, 4, hipMemcpyHostToDevice));
  OK(append(5, range, NULL));
  CHECK(fetch(range + MIB) == 25 && fetch(range + 2 * MIB - 4) == 1);
  EXPECT(hipMemAddressFree(range, 4 * MIB), hipErrorInvalidValue);
  OK(hipMemUnmap(range, 2 * MIB));
  OK(hipMemAddressFree(range, 4 * MIB));
}

static void *memory_of_peer(void) {
  void *memory;
  OK(hipSetDevice(1));
  OK(hipMalloc(&memory, 4));
  OK(hipMemcpy(memory, &(uint32_t){1}, 4, hipMemcpyHostToDevice));
  OK(hipSetDevice(0));
  return memory;
}

static void peer_access(void) {
  void *memory = memory_of_peer();
  OK(hipDeviceEnablePeerAccess(1, 0));
  EXPECT(hipDeviceEnablePeerAccess(1, 0), hipErrorPeerAccessAlreadyEnabled);
  OK(append(2, memory, NULL));
  CHECK(fetch(memory) == 12);
}

static hipGraph_t capture_fork_and_join(uint8_t digit) {
  hipGraph_t graph;
  void *temporary = device;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipMemcpyAsync(temporary, pinned, 4, hipMemcpyDefault, stream));
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event, 0));
  OK(append(digit, temporary, other));
  OK(hipEventRecord(event, other));
  OK(hipStreamWaitEvent(stream, event, 0));
  OK(hipMemcpyAsync(pinned, temporary, 4, hipMemcpyDefault, stream));
  OK(hipStreamEndCapture(stream, &graph));
  return graph;
}

static void capture_and_launch(void) {
  hipGraph_t graph = capture_fork_and_join(1);
  hipGraphExec_t executable;
  OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
  OK(hipGraphDestroy(graph));
  OK(hipGraphLaunch(executable, stream));
  OK(hipStreamSynchronize(stream));
  OK(hipGraphLaunch(executable, other));
  OK(hipStreamSynchronize(other));
  OK(hipGraphExecDestroy(executable));
  CHECK(*pinned == 11);
}

static void explicit_graph(void) {
  hipGraph_t graph, child;
  hipGraphNode_t kernel, fill, call, nested;
  hipGraphExec_t executable;
  uint8_t digit = 1;
  hipKernelNodeParams launch = {{1, 1, 1}, NULL, append_kernel, {1, 1, 1}, (void *[]){&digit, &pinned}, 0};
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphCreate(&child, 0));
  OK(hipGraphAddHostNode(&call, child, NULL, 0, &(hipHostNodeParams){append_nine, pinned}));
  OK(hipGraphAddMemsetNode(&fill, graph, NULL, 0, &(hipMemsetParams){pinned, 4, 1, 0, 5, 1}));
  OK(hipGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  EXPECT(hipGraphAddEmptyNode(&nested, graph, &call, 1), hipErrorInvalidValue);
  OK(hipGraphAddChildGraphNode(&nested, graph, &kernel, 1, child));
  OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
  digit = 2;
  OK(hipGraphExecKernelNodeSetParams(executable, kernel, &launch));
  OK(hipGraphLaunch(executable, stream));
  OK(hipStreamSynchronize(stream));
  CHECK(*pinned == 529);
}

#define SPOILS_CAPTURE(call, error)                                                                                    \
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));                                                       \
  OK(hipEventRecord(event, stream));                                                                                   \
  EXPECT(call, error);                                                                                                 \
  EXPECT(append(1, pinned, stream), hipErrorStreamCaptureInvalidated);                                                 \
  EXPECT(hipStreamEndCapture(stream, &(hipGraph_t){0}), hipErrorStreamCaptureInvalidated);                             \
  EXPECT(append(1, pinned, stream), hipErrorStreamCaptureInvalidated)

static void *end_capture_elsewhere(void *graph) {
  EXPECT(hipStreamEndCapture(stream, graph), hipErrorStreamCaptureWrongThread);
  return NULL;
}

static void capture_rules(void) {
  hipGraph_t graph;
  pthread_t thread;
  SPOILS_CAPTURE(hipMalloc(&(void *){0}, 4), hipErrorStreamCaptureUnsupported);
  SPOILS_CAPTURE(hipMemcpy(pinned, device, 4, hipMemcpyDefault), hipErrorStreamCaptureImplicit);
  SPOILS_CAPTURE(append(1, pinned, NULL), hipErrorStreamCaptureImplicit);
  SPOILS_CAPTURE(hipStreamSynchronize(stream), hipErrorStreamCaptureUnsupported);
  SPOILS_CAPTURE(hipDeviceSynchronize(), hipErrorStreamCaptureUnsupported);
  SPOILS_CAPTURE(hipEventQuery(event), hipErrorCapturedEvent);
  EXPECT(hipStreamBeginCapture(NULL, hipStreamCaptureModeGlobal), hipErrorStreamCaptureUnsupported);

  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipThreadExchangeStreamCaptureMode(&(hipStreamCaptureMode){hipStreamCaptureModeRelaxed}));
  OK(hipFree(device));
  OK(hipEventRecord(event, stream));
  OK(hipStreamWaitEvent(other, event, 0));
  OK(append(1, pinned, other));
  CHECK(pthread_create(&thread, NULL, end_capture_elsewhere, &graph) == 0 && pthread_join(thread, NULL) == 0);
  EXPECT(hipStreamEndCapture(other, &graph), hipErrorStreamCaptureUnmatched);
  EXPECT(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureUnjoined);
  OK(append(2, pinned, stream)); /* It is still captured. */
  OK(hipDeviceSynchronize());
  CHECK(*pinned == 0);
}

static void exit_with_work_in_flight(void) {
  OK(hipModuleLaunchKernel(await_flag, 4, 1, 1, 64, 1, 1, 0, stream, (void *[]){&device}, NULL));
  EXPECT(hipStreamQuery(stream), hipErrorNotReady);
}

static void touch(void *memory) {
  OK(append(1, memory, stream));
  OK(hipDeviceSynchronize());
}

static void fatal_pageable_memory(void) { touch(&(uint32_t){0}); }
static void fatal_peer_without_access(void) { touch(memory_of_peer()); }
static void fatal_mapping_without_access(void) { touch(map_twice()); }

static void fatal_use_after_free(void) {
  OK(hipFree(device));
  touch(device);
}

#define SCENARIO(name) {#name, name}
static const struct {
  const char *name;
  void (*run)(void);
} SCENARIOS[] = {
    SCENARIO(devices),
    SCENARIO(work_waits_for_a_synchronisation),
    SCENARIO(host_and_kernel_may_poll_each_other),
    SCENARIO(kernels_of_two_streams_run_together),
    SCENARIO(stream_order),
    SCENARIO(event_timing),
    SCENARIO(host_cannot_read_device_memory),
    SCENARIO(modules_and_launches),
    SCENARIO(copies_and_fills),
    SCENARIO(kinds_of_memory),
    SCENARIO(virtual_memory),
    SCENARIO(peer_access),
    SCENARIO(capture_and_launch),
    SCENARIO(explicit_graph),
    SCENARIO(capture_rules),
    SCENARIO(exit_with_work_in_flight),
    SCENARIO(fatal_pageable_memory),
    SCENARIO(fatal_peer_without_access),
    SCENARIO(fatal_mapping_without_access),
    SCENARIO(fatal_use_after_free),
};

static void set_up(const char *object) {
  module = load_module(object);
  OK(hipModuleGetFunction(&append_kernel, module, "append"));
  OK(hipModuleGetFunction(&await_flag, module, "await_flag"));
  OK(hipStreamCreate(&stream));
  OK(hipStreamCreateWithFlags(&other, hipStreamNonBlocking));
  OK(hipEventCreate(&event));
  OK(hipHostMalloc((void **)&pinned, 64, 0));
  OK(hipMalloc((void **)&device, 64));
  memset(pinned, 0, 64);
  OK(hipMemcpy(device, pinned, 64, hipMemcpyHostToDevice));
}

int main(int argc, char **argv) {
  for (size_t i = 0; i < sizeof SCENARIOS / sizeof *SCENARIOS; i++) {
    if (argc > 2 && strcmp(argv[2], SCENARIOS[i].name) != 0) continue;
    if (argc > 2) {
      set_up(argv[1]);
      SCENARIOS[i].run();
    }
    puts(SCENARIOS[i].name);
  }
}
