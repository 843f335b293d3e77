/* The GPUs as CUDA would find them. Programs ask NVML about them in order not to start CUDA: they may yet fork, or set
   CUDA_VISIBLE_DEVICES. Only HIP knows their names and their order, so until then it is asked in another process. */
#pragma once

#include "api/cuda.h"
#include "support/text.h"

#define MAX_GPUS 128
#define AMD_VENDOR 0x1002

typedef struct {
  CUuuid uuid;
  char name[256];
  PciAddress address;
  int major, minor;
  bool is_integrated;
} Gpu;

typedef struct {
  size_t free, total;
} GpuMemory;

typedef struct {
  unsigned count;
  Gpu gpus[MAX_GPUS];
  /* In the simulator, the folder of its stand-ins for the amdgpu driver's files. Otherwise empty. */
  char stand_ins[PATH_SIZE];
  /* Only of the GPU that was asked about, and zero if it was not found. */
  GpuMemory memory;
} GpuList;

/* Filled by the first nvmlInit that succeeds. */
extern GpuList known;

/* `measured` may be null. Logs why if there is no GPU. */
bool gpus_list(const CUuuid *measured, GpuList *list);

/* The two ways of that. The first starts CUDA. The second is false if it cannot be tried, or finds nothing. */
bool gpus_list_here(const CUuuid *measured, GpuList *list);
bool gpus_list_elsewhere(const CUuuid *measured, GpuList *list);

/* Where the amdgpu driver's files for it are, or the simulator's stand-ins. False if there are none. */
bool gpu_folder(const Gpu *gpu, char path[PATH_SIZE]);
