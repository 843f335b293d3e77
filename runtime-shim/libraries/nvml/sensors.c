/* Temperature, load, power, clocks and the fan, from the files that Linux describes in "GPU Power/Thermal Controls and
   Monitoring". As with NVIDIA's NVML, a sensor that a GPU lacks gives NOT_SUPPORTED, and no message. */
#include "libraries/nvml/nvml.h"
#include "support/sysfs.h"

#define MILLI 1000
#define MEGA 1000000
#define FULL_PWM 255

/* The name of the folder has a number that differs from one boot to the next. */
static void note_monitor(const char *name, void *found) { format_path(found, "%s", name); }

/* Of a file in the GPU's own folder, or after "hwmon/" in that of its hardware monitor. */
static bool read_file(const Gpu *gpu, const char *name, char text[SYSFS_TEXT_SIZE]) {
  char folder[PATH_SIZE], path[PATH_SIZE], monitor[PATH_SIZE] = "";
  if (!gpu_folder(gpu, folder)) return false;
  const char *slash = strchr(name, '/');
  if (!slash) return sysfs_read(folder, name, text);
  if (format_path(path, "%s/hwmon", folder)) directory_list(path, note_monitor, monitor);
  return format_path(path, "%s/hwmon/%s", folder, monitor) && sysfs_read(path, slash + 1, text);
}

/* Rounded to whole units. */
static nvmlReturn_t read_number(const Gpu *gpu, const char *name, long long unit, unsigned *value) {
  char text[SYSFS_TEXT_SIZE], *end = NULL;
  REQUIRE_OR(NOT_SUPPORTED, read_file(gpu, name, text));
  long long number = strtoll(text, &end, 10);
  REQUIRE_OR(NVML_ERROR_UNKNOWN, end != text && number / unit < UINT32_MAX);
  *value = number < 0 ? 0 : (unsigned)((number + unit / 2) / unit);
  return NVML_SUCCESS;
}

static bool has_file(const Gpu *gpu, const char *name) {
  char text[SYSFS_TEXT_SIZE];
  return read_file(gpu, name, text);
}

/* The first channel is the die's edge. CDNA 3 has only the second, which is its hottest spot. */
#define OF_DIE(gpu, suffix) (has_file(gpu, "hwmon/temp1_input") ? "hwmon/temp1_" suffix : "hwmon/temp2_" suffix)

nvmlReturn_t do_nvmlDeviceGetTemperature(nvmlDevice_t handle, nvmlTemperatureSensors_t sensor, unsigned *degrees) {
  ENTER_DEVICE(degrees && sensor == NVML_TEMPERATURE_GPU);
  return read_number(gpu, OF_DIE(gpu, "input"), MILLI, degrees);
}

nvmlReturn_t do_nvmlDeviceGetTemperatureV(nvmlDevice_t handle, nvmlTemperature_t *reading) {
  ENTER_DEVICE(reading);
  REQUIRE_OR(NVML_ERROR_ARGUMENT_VERSION_MISMATCH, reading->version == STRUCT_VERSION(*reading, 1));
  return do_nvmlDeviceGetTemperature(handle, reading->sensorType, (unsigned *)&reading->temperature);
}

nvmlReturn_t do_nvmlDeviceGetTemperatureThreshold(nvmlDevice_t handle, nvmlTemperatureThresholds_t threshold,
                                                  unsigned *degrees) {
  ENTER_DEVICE(degrees && (unsigned)threshold < NVML_TEMPERATURE_THRESHOLD_COUNT);
  switch (threshold) {
  case NVML_TEMPERATURE_THRESHOLD_SHUTDOWN: return read_number(gpu, OF_DIE(gpu, "emergency"), MILLI, degrees);
  case NVML_TEMPERATURE_THRESHOLD_SLOWDOWN: return read_number(gpu, OF_DIE(gpu, "crit"), MILLI, degrees);
  case NVML_TEMPERATURE_THRESHOLD_MEM_MAX: return read_number(gpu, "hwmon/temp3_crit", MILLI, degrees);
  default: return NOT_SUPPORTED;
  }
}

/* An integrated GPU does not tell how busy its memory is, and the struct cannot say so. */
nvmlReturn_t do_nvmlDeviceGetUtilizationRates(nvmlDevice_t handle, nvmlUtilization_t *load) {
  ENTER_DEVICE(load);
  TRY(read_number(gpu, "gpu_busy_percent", 1, &load->gpu));
  if (read_number(gpu, "mem_busy_percent", 1, &load->memory) != NVML_SUCCESS) load->memory = 0;
  return NVML_SUCCESS;
}

/* A GPU has an average, the power of the moment, or both. */
nvmlReturn_t do_nvmlDeviceGetPowerUsage(nvmlDevice_t handle, unsigned *milliwatts) {
  ENTER_DEVICE(milliwatts);
  nvmlReturn_t status = read_number(gpu, "hwmon/power1_average", MILLI, milliwatts);
  return status == NOT_SUPPORTED ? read_number(gpu, "hwmon/power1_input", MILLI, milliwatts) : status;
}

nvmlReturn_t do_nvmlDeviceGetPowerManagementLimit(nvmlDevice_t handle, unsigned *milliwatts) {
  ENTER_DEVICE(milliwatts);
  return read_number(gpu, "hwmon/power1_cap", MILLI, milliwatts);
}

nvmlReturn_t do_nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t handle, unsigned *milliwatts) {
  return do_nvmlDeviceGetPowerManagementLimit(handle, milliwatts);
}

nvmlReturn_t do_nvmlDeviceGetPowerManagementDefaultLimit(nvmlDevice_t handle, unsigned *milliwatts) {
  ENTER_DEVICE(milliwatts);
  return read_number(gpu, "hwmon/power1_cap_default", MILLI, milliwatts);
}

nvmlReturn_t do_nvmlDeviceGetPowerManagementLimitConstraints(nvmlDevice_t handle, unsigned *least, unsigned *most) {
  ENTER_DEVICE(least && most);
  TRY(read_number(gpu, "hwmon/power1_cap_min", MILLI, least));
  return read_number(gpu, "hwmon/power1_cap_max", MILLI, most);
}

static const struct {
  const char *hertz, *levels;
} clocks[NVML_CLOCK_COUNT] = {
    [NVML_CLOCK_GRAPHICS] = {"hwmon/freq1_input", "pp_dpm_sclk"},
    [NVML_CLOCK_SM] = {"hwmon/freq1_input", "pp_dpm_sclk"},
    [NVML_CLOCK_MEM] = {"hwmon/freq2_input", "pp_dpm_mclk"},
    [NVML_CLOCK_VIDEO] = {NULL, "pp_dpm_vclk"},
};

/* Each level has a line such as "1: 1200Mhz", and a star follows the current one. */
static nvmlReturn_t read_highest_level(const Gpu *gpu, nvmlClockType_t clock, bool must_be_current, unsigned *mhz) {
  char text[SYSFS_TEXT_SIZE];
  long highest = -1;
  REQUIRE_OR(NOT_SUPPORTED, read_file(gpu, clocks[clock].levels, text));
  for (char *rest = text; (rest = strchr(rest, ':'));) {
    long level = strtol(rest + 1, &rest, 10);
    if (level > highest && (!must_be_current || rest[strcspn(rest, "*\n")] == '*')) highest = level;
  }
  REQUIRE_OR(NOT_SUPPORTED, highest >= 0);
  *mhz = (unsigned)highest;
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetClockInfo(nvmlDevice_t handle, nvmlClockType_t clock, unsigned *mhz) {
  ENTER_DEVICE(mhz);
  REQUIRE_OR(NOT_SUPPORTED, (unsigned)clock < NVML_CLOCK_COUNT);
  nvmlReturn_t status = clocks[clock].hertz ? read_number(gpu, clocks[clock].hertz, MEGA, mhz) : NOT_SUPPORTED;
  return status == NOT_SUPPORTED ? read_highest_level(gpu, clock, true, mhz) : status;
}

nvmlReturn_t do_nvmlDeviceGetMaxClockInfo(nvmlDevice_t handle, nvmlClockType_t clock, unsigned *mhz) {
  ENTER_DEVICE(mhz && (unsigned)clock < NVML_CLOCK_COUNT);
  return read_highest_level(gpu, clock, false, mhz);
}

/* The others are clocks that an administrator sets for applications, which amdgpu has not. */
nvmlReturn_t do_nvmlDeviceGetClock(nvmlDevice_t handle, nvmlClockType_t clock, nvmlClockId_t id, unsigned *mhz) {
  ENTER_DEVICE(mhz && (unsigned)clock < NVML_CLOCK_COUNT && (unsigned)id < NVML_CLOCK_ID_COUNT);
  return id == NVML_CLOCK_ID_CURRENT ? do_nvmlDeviceGetClockInfo(handle, clock, mhz) : NOT_SUPPORTED;
}

/* The driver controls all of a card's fans as one. */
nvmlReturn_t do_nvmlDeviceGetNumFans(nvmlDevice_t handle, unsigned *count) {
  ENTER_DEVICE(count);
  *count = has_file(gpu, "hwmon/pwm1") || has_file(gpu, "hwmon/fan1_input");
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetFanSpeed(nvmlDevice_t handle, unsigned *percent) {
  ENTER_DEVICE(percent);
  unsigned level = 0;
  TRY(read_number(gpu, "hwmon/pwm1", 1, &level));
  *percent = (level * 100 + FULL_PWM / 2) / FULL_PWM;
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlDeviceGetFanSpeed_v2(nvmlDevice_t handle, unsigned fan, unsigned *percent) {
  ENTER_DEVICE(fan == 0);
  return do_nvmlDeviceGetFanSpeed(handle, percent);
}

nvmlReturn_t do_nvmlDeviceGetFanSpeedRPM(nvmlDevice_t handle, nvmlFanSpeedInfo_t *reading) {
  ENTER_DEVICE(reading);
  REQUIRE_OR(NVML_ERROR_ARGUMENT_VERSION_MISMATCH, reading->version == STRUCT_VERSION(*reading, 1));
  REQUIRE(reading->fan == 0);
  return read_number(gpu, "hwmon/fan1_input", 1, &reading->speed);
}
