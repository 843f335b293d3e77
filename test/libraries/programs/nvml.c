/* What a device is differs between machines, so this prints whether NVML agrees with the driver about it. */
#include "arrays.h"

#include "libraries/nvml/generated/api.inc"
#include "libraries/nvml/structs.h"

#include <sys/wait.h>
#include <unistd.h>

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

static nvmlDevice_t first_device(void) {
  nvmlDevice_t device = NULL;
  OK(nvmlInit_v2());
  OK(nvmlDeviceGetHandleByIndex_v2(0, &device));
  return device;
}

static void sensors(void) {
  unsigned value = 0, limit = 0, least = 0, most = 0;
  STATUS(nvmlDeviceGetPowerUsage(NULL, &value));
  nvmlDevice_t device = first_device();
  nvmlUtilization_t load;
  nvmlTemperature_t temperature = {sizeof temperature | 1 << 24};
  VALUE(!nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &value) && value > 10 && value < 100);
  VALUE(!nvmlDeviceGetTemperatureV(device, &temperature) && abs(temperature.temperature - (int)value) < 5);
  OK(nvmlDeviceGetTemperatureThreshold(device, NVML_TEMPERATURE_THRESHOLD_SLOWDOWN, &least));
  OK(nvmlDeviceGetTemperatureThreshold(device, NVML_TEMPERATURE_THRESHOLD_SHUTDOWN, &most));
  VALUE(value < least && least <= most && most < 130);
  VALUE(!nvmlDeviceGetUtilizationRates(device, &load) && load.gpu <= 100 && load.memory <= 100);
  OK(nvmlDeviceGetPowerManagementLimit(device, &limit));
  OK(nvmlDeviceGetPowerManagementLimitConstraints(device, &least, &most));
  VALUE(least <= limit && limit <= most && most < 2000000);
  VALUE(!nvmlDeviceGetPowerUsage(device, &value) && value > 1000 && value < limit);
  VALUE(!nvmlDeviceGetEnforcedPowerLimit(device, &value) && value == limit);
  VALUE(!nvmlDeviceGetPowerManagementDefaultLimit(device, &value) && value <= most);
  for (int clock = NVML_CLOCK_GRAPHICS; clock <= NVML_CLOCK_MEM; clock++) {
    OK(nvmlDeviceGetMaxClockInfo(device, clock, &most));
    VALUE(!nvmlDeviceGetClockInfo(device, clock, &value) && value <= most && most > 500 && most < 20000);
    VALUE(!nvmlDeviceGetClock(device, clock, NVML_CLOCK_ID_CURRENT, &value) && value <= most);
  }
  STATUS(nvmlDeviceGetTemperature(device, 7, &value));
  STATUS(nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, NULL));
  STATUS(nvmlDeviceGetTemperatureV(device, &(nvmlTemperature_t){0}));
  STATUS(nvmlDeviceGetTemperatureThreshold(device, 99, &value));
  STATUS(nvmlDeviceGetUtilizationRates(device, NULL));
  STATUS(nvmlDeviceGetClockInfo(device, 4, &value));
  STATUS(nvmlDeviceGetClock(device, NVML_CLOCK_SM, 9, &value));
  STATUS(nvmlDeviceGetFanSpeed(device, NULL));
  STATUS(nvmlDeviceGetFanSpeed_v2(device, 9, &value));
  STATUS(nvmlDeviceGetFanSpeedRPM(device, NULL));
  STATUS(nvmlDeviceGetNumFans(device, &value));
  STATUS(nvmlDeviceGetNumFans(device, NULL));
  STATUS(nvmlDeviceGetPowerUsage(device, NULL));
  STATUS(nvmlDeviceGetPowerManagementLimitConstraints(device, &least, NULL));
  STATUS(nvmlDeviceGetMaxClockInfo(device, 4, &value));
  STATUS(nvmlDeviceGetClockInfo(device, NVML_CLOCK_VIDEO, &value));
  temperature.sensorType = 7;
  STATUS(nvmlDeviceGetTemperatureV(device, &temperature));
}

/* Python's frameworks count devices in this way so that they can still fork. */
static void without_cuda(void) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  char name[96];
  nvmlMemory_t memory;
  nvmlDevice_t device = first_device();
  OK(nvmlDeviceGetName(device, name, sizeof name));
  VALUE(!nvmlDeviceGetMemoryInfo(device, &memory) && memory.free > memory.total / 2);
  OK(nvmlDeviceGetPowerUsage(device, &(unsigned){0}));
  SHOW(cuDeviceGetCount(&(int){0}));
  setenv("CUDA_VISIBLE_DEVICES", "0", 1);
  if (fork() == 0) {
    start();
    VALUE(word_at(zeroed(4)));
  } else {
    wait(NULL);
  }
}

MAIN(SECTION(texts), SECTION(starting), SECTION(devices), SECTION(sensors), SECTION(without_cuda))
