/* A device's handle is its index, plus one. As in NVIDIA's NVML, CUDA_VISIBLE_DEVICES neither hides nor moves it. */
#include "libraries/nvml/nvml.h"
#include "support/sysfs.h"

#include <stdio.h>

#define UUID_SIZE 41

nvmlReturn_t enter_device(nvmlDevice_t handle, const Gpu **gpu) {
  TRY(enter_nvml());
  REQUIRE((uintptr_t)handle - 1 < known.count);
  *gpu = &known.gpus[(uintptr_t)handle - 1];
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetCount_v2(unsigned *count) {
  TRY(enter_nvml());
  REQUIRE(count);
  *count = known.count;
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *found) {
  nvmlDevice_t handle = (nvmlDevice_t)((uintptr_t)index + 1);
  ENTER_DEVICE(found);
  *found = handle;
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetHandleByPciBusId_v2(const char *id, nvmlDevice_t *found) {
  TRY(enter_nvml());
  REQUIRE(id && found);
  PciAddress wanted;
  REQUIRE(pci_address_parse(id, &wanted));
  for (unsigned index = 0; index < known.count; index++) {
    if (memcmp(&known.gpus[index].address, &wanted, sizeof wanted) == 0)
      return do_nvmlDeviceGetHandleByIndex_v2(index, found);
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t do_nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *found) {
  TRY(enter_nvml());
  REQUIRE(uuid && found);
  nvmlDevice_t handle = NULL;
  char own[UUID_SIZE];
  for (unsigned index = 0; do_nvmlDeviceGetHandleByIndex_v2(index, &handle) == NVML_SUCCESS; index++) {
    TRY(do_nvmlDeviceGetUUID(handle, own, sizeof own));
    if (strcmp(own, uuid) == 0) return do_nvmlDeviceGetHandleByIndex_v2(index, found);
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t do_nvmlDeviceGetIndex(nvmlDevice_t handle, unsigned *index) {
  ENTER_DEVICE(index);
  *index = (unsigned)((uintptr_t)handle - 1);
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetName(nvmlDevice_t handle, char *name, unsigned size) {
  ENTER_DEVICE(name);
  return give_text(name, size, gpu->name);
}

nvmlReturn_t do_nvmlDeviceGetUUID(nvmlDevice_t handle, char *uuid, unsigned size) {
  ENTER_DEVICE(uuid);
  CUuuid own = gpu->uuid;
  char text[UUID_SIZE] = "GPU";
  for (size_t i = 0, length = strlen(text); i < sizeof own.bytes; i++) {
    bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    length += snprintf(text + length, sizeof text - length, starts_group ? "-%02x" : "%02x", (uint8_t)own.bytes[i]);
  }
  return give_text(uuid, size, text);
}

nvmlReturn_t do_nvmlDeviceGetCudaComputeCapability(nvmlDevice_t handle, int *major, int *minor) {
  ENTER_DEVICE(major && minor);
  *major = gpu->major;
  *minor = gpu->minor;
  return NVML_SUCCESS;
}

/* HIP does not tell a card's PCI identifiers, and Linux does. Zero where the file is missing. */
static unsigned read_identifier(const char *folder, const char *name) {
  long long number = 0;
  return sysfs_read_number(folder, name, &number) ? (unsigned)number : 0;
}

nvmlReturn_t do_nvmlDeviceGetPciInfo_v3(nvmlDevice_t handle, nvmlPciInfo_t *pci) {
  ENTER_DEVICE(pci);
  *pci = (nvmlPciInfo_t){
      .domain = gpu->address.domain, .bus = gpu->address.bus, .device = gpu->address.slot, .pciDeviceId = AMD_VENDOR};
  snprintf(pci->busIdLegacy, sizeof pci->busIdLegacy, "%04X:%02X:%02X.0", (uint16_t)pci->domain, (uint8_t)pci->bus,
           (uint8_t)pci->device);
  snprintf(pci->busId, sizeof pci->busId, "%08X:%02X:%02X.0", pci->domain, pci->bus, pci->device);
  char folder[PATH_SIZE];
  if (!gpu_folder(gpu, folder)) return NVML_SUCCESS;
  pci->pciDeviceId |= read_identifier(folder, "device") << 16;
  pci->pciSubSystemId = read_identifier(folder, "subsystem_device") << 16 | read_identifier(folder, "subsystem_vendor");
  return NVML_SUCCESS;
}

/* The struct of the earlier versions ends before the longer busId. */
nvmlReturn_t do_nvmlDeviceGetPciInfo_v2(nvmlDevice_t handle, nvmlPciInfo_t *pci) {
  nvmlPciInfo_t whole;
  TRY(do_nvmlDeviceGetPciInfo_v3(handle, &whole));
  REQUIRE(pci);
  memcpy(pci, &whole, offsetof(nvmlPciInfo_t, busId));
  return NVML_SUCCESS;
}

/* The files of an integrated GPU tell only of the little that the firmware has set aside for it. */
static bool measure_by_files(const Gpu *gpu, GpuMemory *memory) {
  char folder[PATH_SIZE];
  long long total = 0, used = 0;
  if (gpu->is_integrated || !gpu_folder(gpu, folder) || !sysfs_read_number(folder, "mem_info_vram_total", &total) ||
      !sysfs_read_number(folder, "mem_info_vram_used", &used))
    return false;
  *memory = (GpuMemory){.free = used < total ? total - used : 0, .total = total};
  return true;
}

static bool measure_by_hip(const Gpu *gpu, GpuMemory *memory) {
  GpuList *list = malloc(sizeof *list);
  *memory = list && gpus_list(&gpu->uuid, list) ? list->memory : (GpuMemory){0};
  free(list);
  return memory->total > 0;
}

nvmlReturn_t do_nvmlDeviceGetMemoryInfo(nvmlDevice_t handle, nvmlMemory_t *memory) {
  ENTER_DEVICE(memory);
  GpuMemory own;
  REQUIRE_OR(NVML_ERROR_UNKNOWN, measure_by_files(gpu, &own) || measure_by_hip(gpu, &own));
  *memory = (nvmlMemory_t){own.total, own.free, own.total - own.free};
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t handle, nvmlMemory_v2_t *memory) {
  nvmlMemory_t plain;
  TRY(do_nvmlDeviceGetMemoryInfo(handle, &plain));
  REQUIRE(memory);
  REQUIRE_OR(NVML_ERROR_FUNCTION_NOT_FOUND, memory->version == STRUCT_VERSION(*memory, 2));
  *memory = (nvmlMemory_v2_t){memory->version, plain.total, 0, plain.free, plain.used};
  return NVML_SUCCESS;
}

/* The first versions differ only for devices that the user may not open, which HIP does not list. */
nvmlReturn_t do_nvmlDeviceGetCount(unsigned *count) { return do_nvmlDeviceGetCount_v2(count); }

nvmlReturn_t do_nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *found) {
  return do_nvmlDeviceGetHandleByIndex_v2(index, found);
}

nvmlReturn_t do_nvmlDeviceGetHandleByPciBusId(const char *id, nvmlDevice_t *found) {
  return do_nvmlDeviceGetHandleByPciBusId_v2(id, found);
}

nvmlReturn_t do_nvmlDeviceGetPciInfo(nvmlDevice_t handle, nvmlPciInfo_t *pci) {
  return do_nvmlDeviceGetPciInfo_v2(handle, pci);
}
