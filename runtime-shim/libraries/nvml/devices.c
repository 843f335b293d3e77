/* A device's handle is its ordinal in the driver, plus one. */
#include "libraries/nvml/nvml.h"

#include <stdio.h>

#define UUID_SIZE 41
#define AMD_VENDOR 0x1002

static nvmlReturn_t enter_device(nvmlDevice_t handle, CUdevice *device) {
  unsigned count = 0;
  TRY(do_nvmlDeviceGetCount_v2(&count));
  REQUIRE((uintptr_t)handle - 1 < count);
  *device = (CUdevice)((uintptr_t)handle - 1);
  return NVML_SUCCESS;
}

#define ENTER_DEVICE(outputs)                                                                                          \
  CUdevice device = 0;                                                                                                 \
  TRY(enter_device(handle, &device));                                                                                  \
  REQUIRE(outputs)

static int attribute(CUdevice device, CUdevice_attribute name) {
  int value = 0;
  driver.cuDeviceGetAttribute(&value, name, device);
  return value;
}

nvmlReturn_t do_nvmlDeviceGetCount_v2(unsigned *count) {
  TRY(enter_nvml());
  REQUIRE(count);
  return DRIVER(cuDeviceGetCount, (int *)count);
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
  CUdevice device = 0;
  CUresult status = driver.cuDeviceGetByPCIBusId(&device, id);
  if (status == CUDA_SUCCESS) return do_nvmlDeviceGetHandleByIndex_v2(device, found);
  return status == CUDA_ERROR_INVALID_DEVICE ? NVML_ERROR_NOT_FOUND : INVALID_VALUE;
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
  *index = device;
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetName(nvmlDevice_t handle, char *name, unsigned size) {
  ENTER_DEVICE(name);
  char own[256];
  TRY(DRIVER(cuDeviceGetName, own, sizeof own, device));
  return give_text(name, size, own);
}

nvmlReturn_t do_nvmlDeviceGetUUID(nvmlDevice_t handle, char *uuid, unsigned size) {
  ENTER_DEVICE(uuid);
  CUuuid own;
  TRY(DRIVER(cuDeviceGetUuid_v2, &own, device));
  char text[UUID_SIZE] = "GPU";
  for (size_t i = 0, length = strlen(text); i < sizeof own.bytes; i++) {
    bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    length += snprintf(text + length, sizeof text - length, starts_group ? "-%02x" : "%02x", (uint8_t)own.bytes[i]);
  }
  return give_text(uuid, size, text);
}

nvmlReturn_t do_nvmlDeviceGetCudaComputeCapability(nvmlDevice_t handle, int *major, int *minor) {
  ENTER_DEVICE(major && minor);
  *major = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  *minor = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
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
  *pci = (nvmlPciInfo_t){.domain = attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                         .bus = attribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                         .device = attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID),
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
  TRY(DRIVER(zluda_device_memory, device, &free_size, &total));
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
