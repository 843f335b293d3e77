/* A device looks like one of compute capability 8.6, with the AMD GPU's own sizes and speeds. */
#include "driver/device/caller.h"
#include "driver/device/chips.h"
#include "driver/device/device.h"
#include "driver/memory/virtual_memory.h"
#include "support/applications.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define AT(name) [CU_DEVICE_ATTRIBUTE_##name]

/* What is not listed is zero, which for a feature means that it is absent. */
static const int fixed[ATTRIBUTE_COUNT] = {
    AT(COMPUTE_CAPABILITY_MAJOR) = 8,
    AT(COMPUTE_CAPABILITY_MINOR) = 6,
    AT(WARP_SIZE) = WARP_SIZE,
    AT(MAX_THREADS_PER_BLOCK) = MAX_BLOCK_THREADS,
    AT(MAX_BLOCK_DIM_X) = MAX_BLOCK_THREADS,
    AT(MAX_BLOCK_DIM_Y) = MAX_BLOCK_THREADS,
    AT(MAX_BLOCK_DIM_Z) = MAX_BLOCK_Z,
    AT(MAX_GRID_DIM_X) = INT_MAX,
    AT(MAX_GRID_DIM_Y) = MAX_GRID_YZ,
    AT(MAX_GRID_DIM_Z) = MAX_GRID_YZ,
    AT(MAX_BLOCKS_PER_MULTIPROCESSOR) = MAX_BLOCKS_PER_MULTIPROCESSOR,
    AT(MAX_REGISTERS_PER_BLOCK) = 65536,
    AT(MAX_REGISTERS_PER_MULTIPROCESSOR) = 65536,
    AT(TOTAL_CONSTANT_MEMORY) = 65536,
    AT(MAX_PITCH) = INT_MAX,
    AT(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO) = 32,
    AT(GPU_OVERLAP) = 1,
    AT(ASYNC_ENGINE_COUNT) = 2,
    AT(CONCURRENT_KERNELS) = 1,
    AT(COMPUTE_PREEMPTION_SUPPORTED) = 1,
    AT(STREAM_PRIORITIES_SUPPORTED) = 1,
    AT(GLOBAL_L1_CACHE_SUPPORTED) = 1,
    AT(LOCAL_L1_CACHE_SUPPORTED) = 1,
    AT(UNIFIED_ADDRESSING) = 1,
    AT(CAN_MAP_HOST_MEMORY) = 1,
    AT(HOST_REGISTER_SUPPORTED) = 1,
    /* Where the GPU cannot migrate pages, HIP serves managed memory from the host. */
    AT(MANAGED_MEMORY) = 1,
    AT(MEMORY_POOLS_SUPPORTED) = 1,
    AT(MEMPOOL_SUPPORTED_HANDLE_TYPES) = SHAREABLE_HANDLE_TYPES,
    AT(IPC_EVENT_SUPPORTED) = 1,
    AT(CAN_USE_64_BIT_STREAM_MEM_OPS) = 1,
    AT(CAN_USE_STREAM_WAIT_VALUE_NOR) = 1,
    AT(MEM_SYNC_DOMAIN_COUNT) = 1,
    AT(NUMA_ID) = -1,
    AT(HOST_NUMA_ID) = -1,

    AT(TEXTURE_ALIGNMENT) = 512,
    AT(TEXTURE_PITCH_ALIGNMENT) = 32,
    AT(SURFACE_ALIGNMENT) = 512,
    AT(MAXIMUM_TEXTURE1D_WIDTH) = 131072,
    AT(MAXIMUM_TEXTURE1D_LINEAR_WIDTH) = 1 << 28,
    AT(MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH) = 32768,
    AT(MAXIMUM_TEXTURE1D_LAYERED_WIDTH) = 32768,
    AT(MAXIMUM_TEXTURE1D_LAYERED_LAYERS) = 2048,
    AT(MAXIMUM_TEXTURE2D_WIDTH) = 131072,
    AT(MAXIMUM_TEXTURE2D_HEIGHT) = 65536,
    AT(MAXIMUM_TEXTURE2D_LINEAR_WIDTH) = 131072,
    AT(MAXIMUM_TEXTURE2D_LINEAR_HEIGHT) = 65000,
    AT(MAXIMUM_TEXTURE2D_LINEAR_PITCH) = 2097120,
    AT(MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH) = 32768,
    AT(MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT) = 32768,
    AT(MAXIMUM_TEXTURE2D_GATHER_WIDTH) = 32768,
    AT(MAXIMUM_TEXTURE2D_GATHER_HEIGHT) = 32768,
    AT(MAXIMUM_TEXTURE2D_LAYERED_WIDTH) = 32768,
    AT(MAXIMUM_TEXTURE2D_LAYERED_HEIGHT) = 32768,
    AT(MAXIMUM_TEXTURE2D_LAYERED_LAYERS) = 2048,
    AT(MAXIMUM_TEXTURE3D_WIDTH) = 16384,
    AT(MAXIMUM_TEXTURE3D_HEIGHT) = 16384,
    AT(MAXIMUM_TEXTURE3D_DEPTH) = 16384,
    AT(MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE) = 8192,
    AT(MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE) = 8192,
    AT(MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE) = 32768,
    AT(MAXIMUM_TEXTURECUBEMAP_WIDTH) = 32768,
    AT(MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH) = 32768,
    AT(MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS) = 2046,
    AT(MAXIMUM_SURFACE1D_WIDTH) = 32768,
    AT(MAXIMUM_SURFACE1D_LAYERED_WIDTH) = 32768,
    AT(MAXIMUM_SURFACE1D_LAYERED_LAYERS) = 2048,
    AT(MAXIMUM_SURFACE2D_WIDTH) = 131072,
    AT(MAXIMUM_SURFACE2D_HEIGHT) = 65536,
    AT(MAXIMUM_SURFACE2D_LAYERED_WIDTH) = 32768,
    AT(MAXIMUM_SURFACE2D_LAYERED_HEIGHT) = 32768,
    AT(MAXIMUM_SURFACE2D_LAYERED_LAYERS) = 2048,
    AT(MAXIMUM_SURFACE3D_WIDTH) = 16384,
    AT(MAXIMUM_SURFACE3D_HEIGHT) = 16384,
    AT(MAXIMUM_SURFACE3D_DEPTH) = 16384,
    AT(MAXIMUM_SURFACECUBEMAP_WIDTH) = 32768,
    AT(MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH) = 32768,
    AT(MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS) = 2046,
};

static const struct {
  CUdevice_attribute cuda;
  hipDeviceAttribute_t hip;
} from_hip_attribute[] = {
    {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, hipDeviceAttributeClockRate},
    {CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, hipDeviceAttributeConcurrentManagedAccess},
    {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, hipDeviceAttributeCooperativeLaunch},
    {CU_DEVICE_ATTRIBUTE_ECC_ENABLED, hipDeviceAttributeEccEnabled},
    {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, hipDeviceAttributeMemoryBusWidth},
    {CU_DEVICE_ATTRIBUTE_INTEGRATED, hipDeviceAttributeIntegrated},
    {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, hipDeviceAttributeL2CacheSize},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, hipDeviceAttributeMaxSharedMemoryPerBlock},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, hipDeviceAttributeMaxSharedMemoryPerBlock},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, hipDeviceAttributeMaxThreadsPerMultiProcessor},
    {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, hipDeviceAttributeMemoryClockRate},
    {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, hipDeviceAttributeMultiprocessorCount},
    {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, hipDeviceAttributePciBusId},
    {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, hipDeviceAttributePciDeviceId},
    {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, hipDeviceAttributePciDomainID},
    {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, hipDeviceAttributeVirtualMemoryManagementSupported},
};

static void override_compute_capability(Device *device) {
  const char *wanted = setting("ZLUDA_OVERRIDE_COMPUTE_CAPABILITY");
  char program[PATH_SIZE];
  if (!wanted && path_of_executable(program)) wanted = capability_for(program);
  if (!wanted) return;
  char *end = NULL;
  long major = strtol(wanted, &end, 10);
  bool has_minor = end[0] == '.' && end[1] >= '0' && end[1] <= '9' && !end[2];
  if (has_minor && major > 0 && major < 100) {
    ATTRIBUTE(device, COMPUTE_CAPABILITY_MAJOR) = (int)major;
    ATTRIBUTE(device, COMPUTE_CAPABILITY_MINOR) = end[1] - '0';
  } else if (device->hip_ordinal == 0) {
    log_line("ignoring ZLUDA_OVERRIDE_COMPUTE_CAPABILITY=%s, which is not of the form 8.6", wanted);
  }
}

/* On RDNA a multiprocessor is a workgroup processor, whose two compute units share our blocks. */
static void describe_workgroup_processors(Device *device) {
  /* Under GPU_ENABLE_WGP_MODE=0, HIP describes the units instead. */
  if (ATTRIBUTE(device, MAX_THREADS_PER_MULTIPROCESSOR) < 2 * MAX_BLOCK_THREADS) {
    ATTRIBUTE(device, MAX_THREADS_PER_MULTIPROCESSOR) *= 2;
    ATTRIBUTE(device, MULTIPROCESSOR_COUNT) /= 2;
  }
  ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) *= 2;
}

/* RDNA and CDNA 4 have more than compute capability 8.6 allows, and NVIDIA's cuda_occupancy.h refuses such a device. */
static void limit_shared_memory(Device *device) {
  size_t block = (size_t)ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  size_t multiprocessor = (size_t)ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_BLOCK) = (int)smaller(block, DEFAULT_SHARED_LIMIT);
  ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) = (int)smaller(block, 99 << 10);
  ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) = (int)smaller(multiprocessor, 100 << 10);
}

void device_read_attributes(Device *device) {
  memcpy(device->attributes, fixed, sizeof fixed);
  for (size_t i = 0; i < COUNT_OF(from_hip_attribute); i++) {
    /* An attribute that this HIP does not know stays zero. */
    int value = 0;
    if (hip.hipDeviceGetAttribute(&value, from_hip_attribute[i].hip, device->hip_ordinal) != hipSuccess) continue;
    device->attributes[from_hip_attribute[i].cuda] = value;
  }
  if (!hip_has_usable_virtual_memory()) ATTRIBUTE(device, VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) = 0;
  ATTRIBUTE(device, HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED) =
      SHAREABLE_HANDLE_TYPES && ATTRIBUTE(device, VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED);
  ATTRIBUTE(device, MULTI_GPU_BOARD_GROUP_ID) = device->hip_ordinal;
  /* Before 6.2, HIP calls no GPU integrated. */
  ATTRIBUTE(device, INTEGRATED) |= chip_is_integrated(device->target);
  if (chip_is_rdna(device->target)) describe_workgroup_processors(device);
  limit_shared_memory(device);
  override_compute_capability(device);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(value && attribute > 0 && attribute < ATTRIBUTE_COUNT);
  *value = device->attributes[attribute];
  /* The capabilities that particular libraries get have the usual major. */
  bool may_differ =
      attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR && !setting("ZLUDA_OVERRIDE_COMPUTE_CAPABILITY");
  const char *special = may_differ ? capability_for_caller(__builtin_return_address(0)) : NULL;
  if (special) *value = strchr(special, '.')[1] - '0';
  return CUDA_SUCCESS;
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice ordinal) {
  TRY(cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, ordinal));
  return cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, ordinal);
}

CUresult cuDeviceGetProperties(CUdevprop *properties, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(properties);
  *properties = (CUdevprop){
      .maxThreadsPerBlock = MAX_BLOCK_THREADS,
      .maxThreadsDim = {MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_Z},
      .maxGridSize = {INT_MAX, MAX_GRID_YZ, MAX_GRID_YZ},
      .sharedMemPerBlock = ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_BLOCK),
      .totalConstantMemory = ATTRIBUTE(device, TOTAL_CONSTANT_MEMORY),
      .SIMDWidth = WARP_SIZE,
      .memPitch = ATTRIBUTE(device, MAX_PITCH),
      .regsPerBlock = ATTRIBUTE(device, MAX_REGISTERS_PER_BLOCK),
      .clockRate = ATTRIBUTE(device, CLOCK_RATE),
      .textureAlign = ATTRIBUTE(device, TEXTURE_ALIGNMENT),
  };
  return CUDA_SUCCESS;
}
