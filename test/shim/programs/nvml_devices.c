/* A line for each of NVML's devices: its PCI bus, and the ordinal that CUDA has for it, or -1. */
#include "libraries/nvml/structs.h"
#include "program.h"

typedef struct nvmlDevice_st *nvmlDevice_t;
int nvmlInit_v2(void);
int nvmlDeviceGetCount_v2(unsigned *count);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device);
int nvmlDeviceGetHandleByPciBusId_v2(const char *id, nvmlDevice_t *device);
int nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, struct nvmlPciInfo_t *pci);
int nvmlDeviceGetMemoryInfo(nvmlDevice_t device, struct nvmlMemory_t *memory);

/* The line ends with whether the device has the memory that was allocated on CUDA's first. */
static void list(void) {
  start();
  CUdeviceptr taken = 0;
  unsigned count = 0;
  MUST(cuMemAlloc_v2(&taken, 1 << 20));
  MUST(nvmlInit_v2());
  MUST(nvmlDeviceGetCount_v2(&count));
  for (unsigned index = 0; index < count; index++) {
    nvmlDevice_t device = NULL, found = NULL;
    struct nvmlPciInfo_t pci;
    struct nvmlMemory_t memory;
    CUdevice ordinal = -1;
    MUST(nvmlDeviceGetHandleByIndex_v2(index, &device));
    MUST(nvmlDeviceGetPciInfo_v3(device, &pci));
    MUST(nvmlDeviceGetHandleByPciBusId_v2(pci.busId, &found));
    MUST(nvmlDeviceGetMemoryInfo(found, &memory));
    cuDeviceGetByPCIBusId(&ordinal, pci.busId);
    printf("%u %d %s\n", pci.bus, ordinal, memory.used ? "used" : "idle");
  }
}

MAIN(SECTION(list))
