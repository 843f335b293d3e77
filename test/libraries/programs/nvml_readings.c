/* Prints what NVML reads of each GPU, as `name value`, with a failure as its negated status. */
#include "arrays.h"
#include "libraries/nvml/generated/api.inc"
#include "libraries/nvml/structs.h"

#define READ(name, call, result)                                                                                       \
  do {                                                                                                                 \
    nvmlReturn_t status = call;                                                                                        \
    printf("%s %lld\n", name, status ? -status : (long long)(result));                                                 \
  } while (0)

static void read_device(nvmlDevice_t device) {
  unsigned value = 0, other = 0;
  nvmlUtilization_t load;
  nvmlMemory_t memory;
  nvmlPciInfo_t pci;
  nvmlFanSpeedInfo_t fan = {sizeof fan | 1 << 24};
  READ("temperature", nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &value), value);
  READ("slowdown", nvmlDeviceGetTemperatureThreshold(device, NVML_TEMPERATURE_THRESHOLD_SLOWDOWN, &value), value);
  READ("shutdown", nvmlDeviceGetTemperatureThreshold(device, NVML_TEMPERATURE_THRESHOLD_SHUTDOWN, &value), value);
  READ("load", nvmlDeviceGetUtilizationRates(device, &load), load.gpu);
  READ("memoryLoad", nvmlDeviceGetUtilizationRates(device, &load), load.memory);
  READ("power", nvmlDeviceGetPowerUsage(device, &value), value);
  READ("limit", nvmlDeviceGetEnforcedPowerLimit(device, &value), value);
  READ("highestLimit", nvmlDeviceGetPowerManagementLimitConstraints(device, &other, &value), value);
  READ("clock", nvmlDeviceGetClockInfo(device, NVML_CLOCK_SM, &value), value);
  READ("highestClock", nvmlDeviceGetMaxClockInfo(device, NVML_CLOCK_SM, &value), value);
  READ("memoryClock", nvmlDeviceGetClockInfo(device, NVML_CLOCK_MEM, &value), value);
  READ("fans", nvmlDeviceGetNumFans(device, &value), value);
  READ("fan", nvmlDeviceGetFanSpeed_v2(device, 0, &value), value);
  READ("rpm", nvmlDeviceGetFanSpeedRPM(device, &fan), fan.speed);
  READ("free", nvmlDeviceGetMemoryInfo(device, &memory), memory.free);
  READ("identifier", nvmlDeviceGetPciInfo_v3(device, &pci), pci.pciDeviceId);
}

/* An empty line follows each GPU. The last line says whether HIP has been loaded. */
static void readings(void) {
  nvmlDevice_t device = NULL;
  OK(nvmlInit_v2());
  for (unsigned index = 0; nvmlDeviceGetHandleByIndex_v2(index, &device) == NVML_SUCCESS; index++) {
    read_device(device);
    puts("");
  }
  puts(strstr(read_text("/proc/self/maps"), "libamdhip64") ? "with HIP" : "without HIP");
}

static void after_cuda(void) {
  cuInit(0);
  readings();
}

MAIN(SECTION(readings), SECTION(after_cuda))
