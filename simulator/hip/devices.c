#include "hip/stream.h"

#include <stdio.h>
#include <stdlib.h>

enum { VERSION_PER_MAJOR = 10000000, VERSION_PER_MINOR = 100000, BUILD_NUMBER = 42134 };
enum { MAX_STACK = (128 << 10) - 16, MAX_GRID_YZ = 65536 };

hipError_t hipInit(unsigned flags) {
  ENTER();
  return flags ? hipErrorInvalidValue : hipSuccess;
}

static int runtime_version(void) {
  const char *release = getenv("ZLUDA_SIMULATE_HIP");
  if (!release || !*release) release = "6.3";
  char *dot = NULL, *end = NULL;
  long major = strtol(release, &dot, 10), minor = *dot == '.' ? strtol(dot + 1, &end, 10) : -1;
  if (major < 1 || major > 99 || minor < 0 || minor > 99 || end == dot + 1 || *end)
    fatal("ZLUDA_SIMULATE_HIP is \"%s\"; give a release such as 6.3", release);
  return (int)(major * VERSION_PER_MAJOR + minor * VERSION_PER_MINOR + BUILD_NUMBER);
}

bool release_is_before(int major, int minor) {
  return runtime_version() < major * VERSION_PER_MAJOR + minor * VERSION_PER_MINOR;
}

hipError_t hipRuntimeGetVersion(int *version) {
  REQUIRE(version, hipErrorInvalidValue);
  *version = runtime_version();
  return hipSuccess;
}

hipError_t hipDriverGetVersion(int *version) { return hipRuntimeGetVersion(version); }

const char *hipGetErrorName(hipError_t error) {
#define NAME_CASE(name, value)                                                                                         \
  case name: return #name;
  switch (error) { HIP_ERRORS(NAME_CASE) }
  return "hipErrorUnknown";
}

const char *hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }

uint64_t zludaSimulatorInstructionCount(void) { return executed_instructions(); }

hipError_t hipGetDeviceCount(int *count) {
  REQUIRE(count, hipErrorInvalidValue);
  *count = 0;
  ENTER();
  *count = device_count();
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  ENTER();
  REQUIRE(device_at(device), hipErrorInvalidDevice);
  select_device(device);
  return hipSuccess;
}

hipError_t hipGetDevice(int *device) {
  ENTER();
  REQUIRE(device, hipErrorInvalidValue);
  *device = current_device()->index;
  return hipSuccess;
}

static bool is_integrated(const Target *target) {
  return strstr("gfx902 gfx90c gfx1013 gfx1033 gfx1035 gfx1036 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153", target->name);
}

/* HIP's UUID is the serial number in hexadecimal. An integrated GPU has none, nor has a card of RDNA 1. */
static hipUUID uuid_of(const Device *device) {
  hipUUID uuid = {"XX"};
  if (is_integrated(device->target) || after(device->target->name, "gfx101")) return uuid;
  memcpy(uuid.bytes, "simulated-gpu-0", sizeof uuid.bytes);
  uuid.bytes[15] = "0123456789abcdef"[device->slot];
  return uuid;
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device) {
  ENTER();
  REQUIRE(properties, hipErrorInvalidValue);
  REQUIRE(device_at(device), hipErrorInvalidDevice);
  const Target *target = device_at(device)->target;
  /* The name ends with a digit each for the minor version and the stepping, which may be a letter. */
  int version = (int)strtol(target->name + strlen("gfx"), NULL, 16);
  *properties = (hipDeviceProp_tR0600){
      .totalGlobalMem = DEVICE_MEMORY,
      .sharedMemPerBlock = target->generation->block_lds,
      .regsPerBlock = 65536,
      .warpSize = (int)wave_size(target->generation),
      .memPitch = INT32_MAX,
      .maxThreadsPerBlock = MAX_BLOCK_THREADS,
      .maxThreadsDim = {MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_THREADS},
      .maxGridSize = {INT32_MAX, MAX_GRID_YZ, MAX_GRID_YZ},
      .clockRate = SHADER_KHZ,
      .totalConstMem = INT32_MAX,
      .major = (version >> 12) * 10 + (version >> 8 & 15),
      .minor = version >> 4 & 15,
      .multiProcessorCount = (int)multiprocessor_count(),
      .canMapHostMemory = 1,
      .concurrentKernels = 1,
      .integrated = is_integrated(target) && !release_is_before(6, 2),
      .uuid = uuid_of(device_at(device)),
      .pciBusID = device_at(device)->slot + 1,
      .asyncEngineCount = 2,
      .unifiedAddressing = 1,
      .memoryClockRate = 1000000,
      .memoryBusWidth = 128,
      .l2CacheSize = 2 << 20,
      .maxThreadsPerMultiProcessor = THREADS_PER_MULTIPROCESSOR,
      .streamPrioritiesSupported = 1,
      .sharedMemPerMultiprocessor = target->generation->block_lds,
      .regsPerMultiprocessor = 65536,
      .managedMemory = 1,
      .concurrentManagedAccess = 1,
      .canUseHostPointerForRegisteredMem = 1,
      .cooperativeLaunch = 1,
      .hostRegisterSupported = 1,
      .maxSharedMemoryPerMultiProcessor = target->generation->block_lds,
      .clockInstructionRate = 1000000,
  };
  (void)snprintf(properties->name, sizeof properties->name, "Simulated %s", target->name);
  (void)snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s%s", target->name, target->features);
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
  REQUIRE(value, hipErrorInvalidValue);
  hipDeviceProp_tR0600 all;
  TRY(hipGetDevicePropertiesR0600(&all, device));
#define ANSWER(name, answer)                                                                                           \
  case hipDeviceAttribute##name: *value = (int)(answer); return hipSuccess
  switch (attribute) {
    ANSWER(EccEnabled, all.ECCEnabled);
    ANSWER(AsyncEngineCount, all.asyncEngineCount);
    ANSWER(CanMapHostMemory, all.canMapHostMemory);
    ANSWER(CanUseHostPointerForRegisteredMem, all.canUseHostPointerForRegisteredMem);
    ANSWER(ClockRate, all.clockRate);
    ANSWER(ComputeMode, all.computeMode);
    ANSWER(ConcurrentKernels, all.concurrentKernels);
    ANSWER(ConcurrentManagedAccess, all.concurrentManagedAccess);
    ANSWER(CooperativeLaunch, all.cooperativeLaunch);
    ANSWER(Integrated, all.integrated);
    ANSWER(KernelExecTimeout, all.kernelExecTimeoutEnabled);
    ANSWER(L2CacheSize, all.l2CacheSize);
    ANSWER(ComputeCapabilityMajor, all.major);
    ANSWER(ComputeCapabilityMinor, all.minor);
    ANSWER(ManagedMemory, all.managedMemory);
    ANSWER(MaxBlockDimX, all.maxThreadsDim[0]);
    ANSWER(MaxBlockDimY, all.maxThreadsDim[1]);
    ANSWER(MaxBlockDimZ, all.maxThreadsDim[2]);
    ANSWER(MaxGridDimX, all.maxGridSize[0]);
    ANSWER(MaxGridDimY, all.maxGridSize[1]);
    ANSWER(MaxGridDimZ, all.maxGridSize[2]);
    ANSWER(MaxThreadsPerBlock, all.maxThreadsPerBlock);
    ANSWER(MaxThreadsPerMultiProcessor, all.maxThreadsPerMultiProcessor);
    ANSWER(MaxPitch, all.memPitch);
    ANSWER(MemoryBusWidth, all.memoryBusWidth);
    ANSWER(MemoryClockRate, all.memoryClockRate);
    ANSWER(MultiprocessorCount, all.multiProcessorCount);
    ANSWER(PciBusId, all.pciBusID);
    ANSWER(PciDeviceId, all.pciDeviceID);
    ANSWER(PciDomainID, all.pciDomainID);
    ANSWER(MaxRegistersPerBlock, all.regsPerBlock);
    ANSWER(MaxRegistersPerMultiprocessor, all.regsPerMultiprocessor);
    ANSWER(MaxSharedMemoryPerBlock, all.sharedMemPerBlock);
    ANSWER(SharedMemPerMultiprocessor, all.sharedMemPerMultiprocessor);
    ANSWER(StreamPrioritiesSupported, all.streamPrioritiesSupported);
    ANSWER(TotalConstantMemory, all.totalConstMem);
    ANSWER(UnifiedAddressing, all.unifiedAddressing);
    ANSWER(WarpSize, all.warpSize);
    ANSWER(MemoryPoolsSupported, all.memoryPoolsSupported);
    ANSWER(VirtualMemoryManagementSupported, 1);
    ANSWER(HostRegisterSupported, all.hostRegisterSupported);
    ANSWER(ClockInstructionRate, all.clockInstructionRate);
    ANSWER(MaxSharedMemoryPerMultiprocessor, all.maxSharedMemoryPerMultiProcessor);
    ANSWER(WallClockRate, device_at(device)->target->generation->realtime_khz);
  default: explain("device attribute %d is not simulated", attribute); return hipErrorInvalidValue;
  }
}

hipError_t hipDeviceGetName(char *name, int size, int device) {
  REQUIRE(name && size > 0, hipErrorInvalidValue);
  hipDeviceProp_tR0600 all;
  TRY(hipGetDevicePropertiesR0600(&all, device));
  (void)snprintf(name, (size_t)size, "%s", all.name);
  return hipSuccess;
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, int device) {
  REQUIRE(uuid, hipErrorInvalidValue);
  hipDeviceProp_tR0600 all;
  TRY(hipGetDevicePropertiesR0600(&all, device));
  *uuid = all.uuid;
  return hipSuccess;
}

hipError_t hipDeviceTotalMem(size_t *bytes, int device) {
  ENTER();
  REQUIRE(bytes, hipErrorInvalidValue);
  REQUIRE(device_at(device), hipErrorInvalidDevice);
  *bytes = DEVICE_MEMORY;
  return hipSuccess;
}

hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t value) {
  ENTER();
  REQUIRE(limit <= hipLimitMallocHeapSize, hipErrorInvalidValue);
  REQUIRE(limit != hipLimitPrintfFifoSize, hipErrorUnsupportedLimit);
  REQUIRE(value <= (limit == hipLimitStackSize ? MAX_STACK : DEVICE_MEMORY), hipErrorInvalidValue);
  if (limit == hipLimitStackSize)
    current_device()->stack_limit = round_up(value, 16);
  else
    current_device()->heap_limit = value;
  return hipSuccess;
}

hipError_t hipDeviceGetLimit(size_t *value, enum hipLimit_t limit) {
  ENTER();
  REQUIRE(value && limit <= hipLimitMallocHeapSize, hipErrorInvalidValue);
  REQUIRE(limit != hipLimitPrintfFifoSize, hipErrorUnsupportedLimit);
  *value = limit == hipLimitStackSize ? current_device()->stack_limit : current_device()->heap_limit;
  return hipSuccess;
}

hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) {
  ENTER();
  REQUIRE(can, hipErrorInvalidValue);
  REQUIRE(device_at(device) && device_at(peer), hipErrorInvalidDevice);
  *can = device != peer;
  return hipSuccess;
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  ENTER();
  Device *device = current_device();
  REQUIRE(!flags, hipErrorInvalidValue);
  REQUIRE(device_at(peer) && peer != device->index, hipErrorInvalidDevice);
  REQUIRE(!(device->peers >> peer & 1), hipErrorPeerAccessAlreadyEnabled);
  device->peers |= 1U << peer;
  return hipSuccess;
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
  ENTER();
  Device *device = current_device();
  REQUIRE(device_at(peer) && peer != device->index, hipErrorInvalidDevice);
  REQUIRE(device->peers >> peer & 1, hipErrorPeerAccessNotEnabled);
  device->peers &= ~(1U << peer);
  return hipSuccess;
}
