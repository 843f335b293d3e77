/* The structs of NVML's API that a program reads. */
#pragma once

struct nvmlPciInfo_t {
  char busIdLegacy[16];
  unsigned domain, bus, device, pciDeviceId, pciSubSystemId;
  char busId[32];
};

struct nvmlMemory_t {
  unsigned long long total, free, used;
};

struct nvmlMemory_v2_t {
  unsigned version;
  unsigned long long total, reserved, free, used;
};

struct nvmlUtilization_t {
  unsigned gpu, memory;
};

typedef struct nvmlTemperature_v1_t {
  unsigned version;
  int sensorType, temperature;
} nvmlTemperature_v1_t;

typedef struct nvmlFanSpeedInfo_v1_t {
  unsigned version, fan, speed;
} nvmlFanSpeedInfo_v1_t;
