#include "driver/context/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LUID_SIZE 8

Device *devices;
int device_count, found_count;

/* On Linux, HIP gives "XX" for every GPU that has no serial number. Its PCI address then tells it from the others. */
static CUresult read_uuid(Device *device) {
  hipUUID own = {{0}};
  TRY(HIP(hipDeviceGetUuid, &own, device->hip_ordinal));
  memcpy(device->uuid.bytes, own.bytes, sizeof own.bytes);
  uint64_t address = device_pci_address(device);
  if (memcmp(own.bytes, "XX", sizeof "XX") == 0) memcpy(device->uuid.bytes + sizeof "XX", &address, sizeof address);
  return CUDA_SUCCESS;
}

CUresult devices_discover(void) {
  int count = 0;
  if (hip.hipGetDeviceCount(&count) != hipSuccess || count <= 0) {
    log_line("%s finds no AMD GPU; " NO_GPU_ADVICE ", or with no AMD GPU run: zluda --simulate gfx1100 -- PROGRAM",
             hip.path);
    return CUDA_ERROR_NO_DEVICE;
  }
  devices = calloc((size_t)count, sizeof *devices);
  if (!devices) return CUDA_ERROR_OUT_OF_MEMORY;
  for (int i = 0; i < count; i++) {
    Device *device = &devices[i];
    device->ordinal = device->index = CU_DEVICE_INVALID;
    device->hip_ordinal = i;
    TRY(hip_target_name(i, device->target, sizeof device->target));
    device_read_attributes(device);
    TRY(read_uuid(device));
  }
  found_count = count;
  int visible = 0;
  TRY(devices_put_in_order(devices, count, &visible));
  for (int i = 0; i < visible; i++) TRY(context_new(&devices[i], &devices[i].primary));
  device_count = visible;
  return CUDA_SUCCESS;
}

/* For the precompiler, after a cuInit that need not have worked: each of HIP's devices, in HIP's order. */
EXPORT const char *zluda_hip_device_target(int hip_ordinal) {
  for (int i = 0; i < found_count; i++) {
    if (devices[i].hip_ordinal == hip_ordinal) return devices[i].target;
  }
  return NULL;
}

CUdevice ordinal_from_hip(int hip_ordinal) {
  for (CUdevice ordinal = 0; ordinal < device_count; ordinal++) {
    if (devices[ordinal].hip_ordinal == hip_ordinal) return ordinal;
  }
  return hip_ordinal < 0 ? hip_ordinal : CU_DEVICE_INVALID;
}

CUresult cuDeviceGetCount(int *count) {
  TRY(enter_driver());
  REQUIRE(count);
  *count = device_count;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *handle, int ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(handle);
  *handle = ordinal;
  return CUDA_SUCCESS;
}

CUresult device_name(const Device *device, char *name, size_t size) {
  char own[256] = "";
  TRY(HIP(hipDeviceGetName, own, sizeof own - 1, device->hip_ordinal));
  snprintf(name, size, "%.240s [ZLUDA]", own[0] ? own : device->target);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(name && size > 0);
  return device_name(device, name, (size_t)size);
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(uuid);
  *uuid = device->uuid;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice ordinal) { return cuDeviceGetUuid_v2(uuid, ordinal); }

/* The LUID is Direct3D's identifier for the adapter. */
CUresult cuDeviceGetLuid(char *luid, unsigned *node_mask, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(luid && node_mask);
  if (!HAS_DIRECT3D) return CUDA_ERROR_NOT_SUPPORTED;
  _Alignas(8) char properties[HIP6_PROPERTIES_SIZE] = {0};
  TRY(HIP(hipGetDevicePropertiesR0600, (void *)properties, device->hip_ordinal));
  memcpy(luid, properties + HIP6_LUID_OFFSET, LUID_SIZE);
  memcpy(node_mask, properties + HIP6_NODE_MASK_OFFSET, sizeof *node_mask);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(bytes);
  return HIP(hipDeviceTotalMem, bytes, device->hip_ordinal);
}

CUresult cuDeviceGetPCIBusId(char *id, int size, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(id && size > 0);
  int length = snprintf(id, (size_t)size, "%04X:%02X:%02X.0", ATTRIBUTE(device, PCI_DOMAIN_ID),
                        ATTRIBUTE(device, PCI_BUS_ID), ATTRIBUTE(device, PCI_DEVICE_ID));
  return length < size ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetByPCIBusId(CUdevice *ordinal, const char *id) {
  TRY(enter_driver());
  REQUIRE(ordinal && id);
  PciAddress wanted;
  REQUIRE(pci_address_parse(id, &wanted));
  for (const Device *device = devices; device < devices + device_count; device++) {
    if (ATTRIBUTE(device, PCI_DOMAIN_ID) != wanted.domain || ATTRIBUTE(device, PCI_BUS_ID) != wanted.bus) continue;
    if (ATTRIBUTE(device, PCI_DEVICE_ID) != wanted.slot) continue;
    *ordinal = device->ordinal;
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_INVALID_DEVICE;
}
