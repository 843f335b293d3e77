#pragma once

#include "driver/driver.h"
#include "store/manifest.h"

#define ATTRIBUTE_COUNT (CU_DEVICE_ATTRIBUTE_ATOMIC_REDUCTION_SUPPORTED + 1)
#define ATTRIBUTE(device, name) ((device)->attributes[CU_DEVICE_ATTRIBUTE_##name])

#define WARP_SIZE 32
#define MAX_BLOCK_Z 64
#define MAX_GRID_YZ 65535
/* As many as a workgroup processor has barriers. On GFX9, its waves run out first. */
#define MAX_BLOCKS_PER_MULTIPROCESSOR 32
/* As on NVIDIA's GPUs, a kernel gets more shared memory than this only by opting in with a function attribute. */
#define DEFAULT_SHARED_LIMIT 49152

typedef struct {
  /* CUDA's number for it, and HIP's. Only the second may be given to HIP. */
  int ordinal, hip_ordinal;
  /* What CUDA_VISIBLE_DEVICES and NVML call it; negative if NVML does not list it. */
  int index;
  char target[32];
  CUuuid uuid;
  int attributes[ATTRIBUTE_COUNT];
  struct Context *primary;
  /* Whether it has had an active context. */
  atomic_bool is_used;
  /* Made for the first cuCtxWaitEvent. Every stream waits for what this one has waited for. */
  _Atomic hipStream_t barrier;
  /* Made for the first cooperative launch. */
  hipStream_t cooperative_stream;
  hipEvent_t cooperative_event;
  _Atomic CUmemoryPool default_pool, current_pool;
} Device;

/* All that HIP found. Those that programs see come first, by ordinal. */
extern Device *devices;
extern int device_count, found_count;

CUresult devices_discover(void);
void device_read_attributes(Device *device);
CUresult device_name(const Device *device, char *name, size_t size);

/* Gives an ordinal to each device that programs are to see, and moves it there. Logs why if there is none. */
CUresult devices_put_in_order(Device *found, int count, int *visible);

static inline uint64_t device_pci_address(const Device *device) {
  return (uint64_t)ATTRIBUTE(device, PCI_DOMAIN_ID) << 16 | ATTRIBUTE(device, PCI_BUS_ID) << 8 |
         ATTRIBUTE(device, PCI_DEVICE_ID);
}

static inline bool is_device(CUdevice ordinal) { return ordinal >= 0 && ordinal < device_count; }

/* Between CUDA's number for a device and HIP's. Both pass on a negative one, such as CU_DEVICE_CPU. A device of HIP's
   that programs do not see is CU_DEVICE_INVALID. */
static inline int ordinal_to_hip(CUdevice ordinal) { return ordinal < 0 ? ordinal : devices[ordinal].hip_ordinal; }
CUdevice ordinal_from_hip(int hip_ordinal);

static inline CUresult enter_device(CUdevice ordinal, Device **device) {
  TRY(enter_driver());
  if (!is_device(ordinal)) return CUDA_ERROR_INVALID_DEVICE;
  *device = &devices[ordinal];
  return CUDA_SUCCESS;
}

/* Makes it the device of this thread's HIP calls. */
static inline CUresult device_use(const Device *device) {
  if (this_thread.hip_device == device->hip_ordinal + 1) return CUDA_SUCCESS;
  TRY(HIP(hipSetDevice, device->hip_ordinal));
  this_thread.hip_device = device->hip_ordinal + 1;
  return CUDA_SUCCESS;
}
