/* A device's handle is its index, plus one. As in NVIDIA's NVML, CUDA_VISIBLE_DEVICES neither hides nor moves it. */
#include "libraries/nvml/nvml.h"
#include "support/text.h"

#include <stdio.h>

#define UUID_SIZE 41
#define AMD_VENDOR 0x1002

static nvmlReturn_t enter_device(nvmlDevice_t handle, GpuDescription *gpu) {
  TRY(enter_nvml());
  REQUIRE((uintptr_t)handle - 1 < UINT32_MAX);
  CUresult status = driver.zluda_describe_gpu((unsigned)((uintptr_t)handle - 1), gpu);
  REQUIRE(status != CUDA_ERROR_INVALID_DEVICE);
  return status == CUDA_SUCCESS ? NVML_SUCCESS : NVML_ERROR_UNKNOWN;
}

#define ENTER_DEVICE(outputs)                                                                                          \
  GpuDescription gpu;                                                                                                  \
  TRY(enter_device(handle, &gpu));                                                                                     \
  REQUIRE(outputs)

#define ATTRIBUTE(name) gpu.attributes[CU_DEVICE_ATTRIBUTE_##name]

nvmlReturn_t do_nvmlDeviceGetCount_v2(unsigned *count) {
  TRY(enter_nvml());
  REQUIRE(count);
  GpuDescription gpu;
  CUresult status = CUDA_SUCCESS;
  for (*count = 0; (status = driver.zluda_describe_gpu(*count, &gpu)) == CUDA_SUCCESS;) ++*count;
  return status == CUDA_ERROR_INVALID_DEVICE ? NVML_SUCCESS : NVML_ERROR_UNKNOWN;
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
  GpuDescription gpu;
  for (unsigned index = 0; driver.zluda_describe_gpu(index, &gpu) == CUDA_SUCCESS; index++) {
    if (ATTRIBUTE(PCI_DOMAIN_ID) == wanted.domain && ATTRIBUTE(PCI_BUS_ID) == wanted.bus &&
        ATTRIBUTE(PCI_DEVICE_ID) == wanted.slot)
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
  return give_text(name, size, gpu.name);
}

nvmlReturn_t do_nvmlDeviceGetUUID(nvmlDevice_t handle, char *uuid, unsigned size) {
  ENTER_DEVICE(uuid);
  CUuuid own = gpu.uuid;
  char text[UUID_SIZE] = "GPU";
  for (size_t i = 0, length = strlen(text); i < sizeof own.bytes; i++) {
    bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    length += snprintf(text + length, sizeof text - length, starts_group ? "-%02x" : "%02x", (uint8_t)own.bytes[i]);
  }
  return give_text(uuid, size, text);
}

nvmlReturn_t do_nvmlDeviceGetCudaComputeCapability(nvmlDevice_t handle, int *major, int *minor) {
  ENTER_DEVICE(major && minor);
  *major = ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR);
  *minor = ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
  return NVML_SUCCESS;
}

/* HIP does not tell a card's PCI identifiers, and Linux does. Zero where the file is missing. */
static unsigned read_identifier(const nvmlPciInfo_t *pci, const char *name) {
  char path[PATH_SIZE], text[16] = "";
  format_path(path, "/sys/bus/pci/devices/%04x:%02x:%02x.0/%s", pci->domain, pci->bus, pci->device, name);
  FILE *file = fopen(path, "r");
  bool is_read = file && fgets(text, sizeof text, file);
  if (file) fclose(file);
  return is_read ? (unsigned)strtoul(text, NULL, 16) : 0;
}

nvmlReturn_t do_nvmlDeviceGetPciInfo_v3(nvmlDevice_t handle, nvmlPciInfo_t *pci) {
  ENTER_DEVICE(pci);
  *pci = (nvmlPciInfo_t){.domain = ATTRIBUTE(PCI_DOMAIN_ID),
                         .bus = ATTRIBUTE(PCI_BUS_ID),
                         .device = ATTRIBUTE(PCI_DEVICE_ID),
                         .pciDeviceId = AMD_VENDOR};
  snprintf(pci->busIdLegacy, sizeof pci->busIdLegacy, "%04X:%02X:%02X.0", (uint16_t)pci->domain, (uint8_t)pci->bus,
           (uint8_t)pci->device);
  snprintf(pci->busId, sizeof pci->busId, "%08X:%02X:%02X.0", pci->domain, pci->bus, pci->device);
  if (read_identifier(pci, "vendor") != AMD_VENDOR) return NVML_SUCCESS;
  pci->pciDeviceId |= read_identifier(pci, "device") << 16;
  pci->pciSubSystemId = read_identifier(pci, "subsystem_device") << 16 | read_identifier(pci, "subsystem_vendor");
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

nvmlReturn_t do_nvmlDeviceGetMemoryInfo(nvmlDevice_t handle, nvmlMemory_t *memory) {
  ENTER_DEVICE(memory);
  size_t free_size = 0, total = 0;
  TRY(DRIVER(zluda_device_memory, gpu.device, &free_size, &total));
  *memory = (nvmlMemory_t){total, free_size, total - free_size};
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t handle, nvmlMemory_v2_t *memory) {
  nvmlMemory_t plain;
  TRY(do_nvmlDeviceGetMemoryInfo(handle, &plain));
  REQUIRE(memory);
  REQUIRE_OR(NVML_ERROR_FUNCTION_NOT_FOUND, memory->version == (sizeof *memory | 2 << 24));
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
