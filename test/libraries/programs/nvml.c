/* What a device is differs between machines, so this prints whether NVML agrees with the driver about it. */
#include "arrays.h"

#include "libraries/nvml/generated/api.inc"
#include "libraries/nvml/structs.h"

static void texts(void) {
  for (int i = 0; i <= 31; i++) printf("%d %s\n", i, nvmlErrorString(i));
  puts(nvmlErrorString(NVML_ERROR_UNKNOWN));
}

static void starting(void) {
  unsigned count = 0;
  int version = 0;
  char text[96];
  nvmlDevice_t device = NULL;
  STATUS(nvmlDeviceGetCount_v2(&count));
  STATUS(nvmlDeviceGetHandleByIndex_v2(0, &device));
  STATUS(nvmlSystemGetDriverVersion(text, sizeof text));
  STATUS(nvmlSystemGetNVMLVersion(text, sizeof text));
  STATUS(nvmlSystemGetCudaDriverVersion(&version));
  STATUS(nvmlShutdown());
  STATUS(nvmlInit_v2());
  STATUS(nvmlInitWithFlags(0));
  STATUS(nvmlShutdown());
  STATUS(nvmlDeviceGetCount(&count));
  STATUS(nvmlShutdown());
  STATUS(nvmlDeviceGetCount_v2(&count));
}

static int attribute(CUdevice_attribute name) {
  int value = 0;
  MUST(cuDeviceGetAttribute(&value, name, 0));
  return value;
}

static void devices(void) {
  OK(nvmlInit_v2());
  start();
  char text[96], expected[96];
  unsigned count = 0, index = 9;
  int major = 0, minor = 0, number = 0;
  nvmlDevice_t device = NULL, found = NULL;
  VALUE(!nvmlSystemGetDriverVersion(text, sizeof text) && sscanf(text, "%d.%d", &major, &minor) == 2 && major >= 580);
  VALUE(!nvmlSystemGetCudaDriverVersion_v2(&major) && !cuDriverGetVersion(&number) && major == number);
  VALUE(!nvmlDeviceGetCount_v2(&count) && !cuDeviceGetCount(&number) && (int)count == number);
  STATUS(nvmlDeviceGetHandleByIndex_v2(0, &device));
  VALUE((nvmlDeviceGetIndex(device, &index), index));
  VALUE(!nvmlDeviceGetName(device, text, 96) && !cuDeviceGetName(expected, 96, 0) && !strcmp(text, expected));
  OK(nvmlDeviceGetCudaComputeCapability(device, &major, &minor));
  VALUE(major == attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
  VALUE(minor == attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));

  CUuuid uuid;
  MUST(cuDeviceGetUuid_v2(&uuid, 0));
  strcpy(expected, "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx");
  for (int i = 0; i < 32; i++) *strchr(expected, 'x') = "0123456789abcdef"[uuid.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
  VALUE(!nvmlDeviceGetUUID(device, text, sizeof text) && !strcmp(text, expected));
  VALUE(!nvmlDeviceGetHandleByUUID(text, &found) && found == device);

  nvmlPciInfo_t pci = {0};
  STATUS(nvmlDeviceGetPciInfo_v3(device, &pci));
  VALUE(!cuDeviceGetPCIBusId(expected, sizeof expected, 0) && !strcmp(pci.busIdLegacy, expected));
  VALUE(!strncmp(pci.busId, "0000", 4) && !strcmp(pci.busId + 4, expected));
  VALUE((int)pci.bus == attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID));
  VALUE(!nvmlDeviceGetHandleByPciBusId_v2(pci.busId, &found) && found == device);

  nvmlMemory_t before, after;
  nvmlMemory_v2_t second = {.version = sizeof second | 2 << 24};
  STATUS(nvmlDeviceGetMemoryInfo(device, &before));
  zeroed(64 << 20);
  OK(nvmlDeviceGetMemoryInfo(device, &after));
  VALUE(after.total == after.free + after.used && after.used >= before.used + (64 << 20));
  VALUE(!nvmlDeviceGetMemoryInfo_v2(device, &second) && second.total == after.total);

  STATUS(nvmlDeviceGetMemoryInfo_v2(device, &(nvmlMemory_v2_t){0}));
  STATUS(nvmlDeviceGetHandleByIndex_v2(count, &found));
  STATUS(nvmlDeviceGetHandleByIndex_v2(0, NULL));
  STATUS(nvmlDeviceGetHandleByUUID("GPU-ffffffff-ffff-ffff-ffff-ffffffffffff", &found));
  STATUS(nvmlDeviceGetHandleByPciBusId_v2("00000000:FE:1F.0", &found));
  STATUS(nvmlDeviceGetCount_v2(NULL));
  STATUS(nvmlDeviceGetName(NULL, text, sizeof text));
  STATUS(nvmlDeviceGetName(device, NULL, 96));
  STATUS(nvmlDeviceGetName(device, text, 3));
  STATUS(nvmlDeviceGetUUID(device, text, 40));
  STATUS(nvmlSystemGetDriverVersion(text, 3));
  STATUS(nvmlDeviceGetMemoryInfo(device, NULL));
}

MAIN(SECTION(texts), SECTION(starting), SECTION(devices))
