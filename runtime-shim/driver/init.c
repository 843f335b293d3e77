/* Start-up, shutdown, and what works before either. */
#include "driver/device/device.h"

#include <stdlib.h>

_Thread_local Thread this_thread;
_Atomic CUresult driver_state = CUDA_ERROR_NOT_INITIALIZED;

static CUresult start_status;
/* HIP has found GPUs, even if programs are to see none. */
static atomic_bool is_hip_usable;

unsigned long long unique_id(void) {
  static _Atomic unsigned long long last;
  return ++last;
}

CUresult enter_hip(void) { return is_hip_usable && !process_is_ending() ? CUDA_SUCCESS : enter_driver(); }

static void stop(void) {
  is_hip_usable = false;
  if (driver_state == CUDA_SUCCESS) driver_state = CUDA_ERROR_DEINITIALIZED;
}

/* A forked child cannot use the GPU: its queues and HIP's threads stay with the parent. */
static void stop_in_child(void) {
  is_hip_usable = false;
  if (start_status == CUDA_SUCCESS) driver_state = start_status = CUDA_ERROR_NOT_INITIALIZED;
}

static void start(void) {
  start_status = hip_load() ? devices_discover() : CUDA_ERROR_NO_DEVICE;
  if (found_count == 0) return;
  /* This runs before HIP's own destructors, which were registered earlier. NVIDIA's runtime cleans up after both, and
     must not reach HIP then. */
  atexit(stop);
  in_forked_child(stop_in_child);
  is_hip_usable = true;
  if (start_status == CUDA_SUCCESS) driver_state = CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  static Once once = ONCE_INITIALIZER;
  REQUIRE(flags == 0);
  run_once(&once, start);
  TRY(start_status);
  return driver_state;
}

CUresult cuDriverGetVersion(int *version) {
  REQUIRE(version);
  *version = DRIVER_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *outcome) {
  REQUIRE(name && function && version <= DRIVER_VERSION && flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
  CUdriverProcAddressQueryResult unwanted = 0;
  bool per_thread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  *function = (void *)entry_point(name, version, per_thread, outcome ? outcome : &unwanted);
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags) {
  TRY(cuGetProcAddress_v2(name, function, version, flags, NULL));
  return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/* They only mark ranges for a profiler, and none is attached. */
CUresult cuProfilerStart(void) { return enter_driver(); }
CUresult cuProfilerStop(void) { return enter_driver(); }

/* For cuda_check, after cuInit. */
EXPORT const char *zluda_hip_library(void) { return hip.path; }
EXPORT const char *zluda_device_target(CUdevice ordinal) { return is_device(ordinal) ? devices[ordinal].target : NULL; }
