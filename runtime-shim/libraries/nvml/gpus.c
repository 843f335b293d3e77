#include "libraries/nvml/gpus.h"
#include "libraries/common/driver.h"
#include "support/sysfs.h"

#include <string.h>

#define ATTRIBUTE(name) found.attributes[CU_DEVICE_ATTRIBUTE_##name]

GpuList known;

/* The simulator is either HIP itself, or preloaded beneath it. */
static void find_stand_ins(char path[PATH_SIZE]) {
  static const char name[] = "zludaSimulatorInstructionCount";
  char simulator[PATH_SIZE];
  AnyFunction mark = shared_library_function(shared_library_open(driver.zluda_hip_library()), name);
  if (!mark) mark = shared_library_function(shared_library_open(NULL), name);
  if (mark && path_of_binary_holding(simulator, (void *)mark) && path_to_parent(simulator))
    format_path(path, "%s/sysfs", simulator);
}

bool gpus_list_here(const CUuuid *measured, GpuList *list) {
  memset(list, 0, sizeof *list);
  if (!driver_bind()) return false;
  /* This fails if CUDA_VISIBLE_DEVICES hides every GPU, and they are described all the same. */
  driver.cuInit(0);
  for (GpuDescription found; list->count < MAX_GPUS && !driver.zluda_describe_gpu(list->count, &found);) {
    Gpu *gpu = &list->gpus[list->count++];
    gpu->uuid = found.uuid;
    memcpy(gpu->name, found.name, sizeof gpu->name);
    gpu->address = (PciAddress){ATTRIBUTE(PCI_DOMAIN_ID), ATTRIBUTE(PCI_BUS_ID), ATTRIBUTE(PCI_DEVICE_ID)};
    gpu->major = ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR);
    gpu->minor = ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
    gpu->is_integrated = ATTRIBUTE(INTEGRATED);
    if (measured && memcmp(measured, &found.uuid, sizeof *measured) == 0)
      driver.zluda_device_memory(found.device, &list->memory.free, &list->memory.total);
  }
  if (list->count > 0 && !HIP_IS_OVER_PAL) find_stand_ins(list->stand_ins);
  return list->count > 0;
}

/* What stopped the other process stops this one too, and is then explained. */
bool gpus_list(const CUuuid *measured, GpuList *list) {
  if (!driver_bind()) return false;
  bool has_started = driver.cuDeviceGetCount(&(int){0}) == CUDA_SUCCESS;
  return (!has_started && gpus_list_elsewhere(measured, list)) || gpus_list_here(measured, list);
}

bool gpu_folder(const Gpu *gpu, char path[PATH_SIZE]) {
  if (known.stand_ins[0] && !setting("ZLUDA_SYSFS")) return format_path(path, "%s", known.stand_ins);
  /* In a virtual machine, the address that HIP gives may be another device's. */
  long long vendor = 0;
  return sysfs_read_number(sysfs_path_of_device(path, gpu->address), "vendor", &vendor) && vendor == AMD_VENDOR;
}
