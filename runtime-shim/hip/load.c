#include "hip/hip.h"
#include "support/log.h"
#include "support/sysfs.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define OLDEST_MAJOR 6
#define NEWEST_MAJOR 7
#define VERSION_PER_MAJOR 10000000
#define VERSION_PER_MINOR 100000
#define MAX_HIP_DEVICES 128

Hip hip;

static hipError_t report_absent(const char *name, atomic_flag *reported) {
  if (!atomic_flag_test_and_set(reported)) log_line("%s has no usable %s; install a later ROCm", hip.path, name);
  return hipErrorNotSupported;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define ABSENT(name, parameters)                                                                                       \
  static hipError_t absent_##name parameters {                                                                         \
    static atomic_flag reported = ATOMIC_FLAG_INIT;                                                                    \
    return report_absent(#name, &reported);                                                                            \
  }
HIP_FUNCTIONS(ABSENT)

static void *open_library(void) {
  const char *chosen = setting("ZLUDA_HIP_LIB");
  if (chosen) {
    void *library = shared_library_open(chosen);
    if (!library) log_line("cannot load ZLUDA_HIP_LIB: %s; correct it or unset it", shared_library_error());
    return library;
  }
  char why[PATH_SIZE];
  static const char *const names[] = {HIP_LIBRARIES};
  void *library = rocm_library_open(names, COUNT_OF(names), why);
  /* Sought last, and only to be named: a distribution's HIP 5 must not hide a later one in /opt/rocm. */
  if (!library && !why[0]) library = rocm_library_open((const char *const[]){HIP5_LIBRARY}, 1, why);
  if (!library) {
    log_line("cannot load AMD's HIP runtime (%s); install " HIP_PACKAGE " or set HIP_PATH, or with no AMD GPU "
             "run: zluda --simulate gfx1100 -- PROGRAM",
             why[0] ? why : "no " HIP_LIBRARY_STEM " was found");
  }
  return library;
}

/* HIP 5.2 refuses our code objects, and no HIP 5 has the layouts that the shim follows. */
static bool read_release(void *library, hipError_t (*get_version)(int *)) {
  int version = 0;
  /* Without a GPU some releases answer no call at all. This function came with HIP 6. */
  if (get_version(&version) != hipSuccess)
    version = (shared_library_function(library, "hipGetDevicePropertiesR0600") ? 6 : 5) * VERSION_PER_MAJOR;
  hip.major = version / VERSION_PER_MAJOR;
  hip.minor = version % VERSION_PER_MAJOR / VERSION_PER_MINOR;
  if (hip.major >= OLDEST_MAJOR && hip.major <= NEWEST_MAJOR) return true;
  log_line("%s is HIP %d, which is not supported; install " HIP_PACKAGE " with HIP %d or %d, or set HIP_PATH to one",
           hip.path, hip.major, OLDEST_MAJOR, NEWEST_MAJOR);
  return false;
}

static bool bind_library(void) {
  void *library = open_library();
  if (!library) return false;
  hipError_t (*get_version)(int *) = (hipError_t (*)(int *))shared_library_function(library, "hipRuntimeGetVersion");
  if (!get_version) {
    log_line("the library that was loaded as HIP has no hipRuntimeGetVersion; check ZLUDA_HIP_LIB and HIP_PATH");
    return false;
  }
  if (!path_of_binary_holding(hip.path, (const void *)get_version)) format_path(hip.path, "HIP");

  if (!read_release(library, get_version)) return false;

// NOLINTBEGIN(bugprone-macro-parentheses): a declarator
#define BIND(name, parameters)                                                                                         \
  hip.name = (hipError_t(*) parameters)shared_library_function(library, #name);                                        \
  if (!hip.name) hip.name = absent_##name;
  // NOLINTEND(bugprone-macro-parentheses)
  HIP_FUNCTIONS(BIND)
  return true;
}

#define LEGACY_IPC "HSA_ENABLE_IPC_MODE_LEGACY"

/* ROCr 6.3 shares memory through ioctls that only AMD's packaged driver has, unless it is told to use dma-bufs, which
   Linux's own has too. Only the packaged driver states a version. */
static bool must_ask_for_dma_bufs(void) {
  char path[PATH_SIZE], version[SYSFS_TEXT_SIZE];
  return !HIP_IS_OVER_PAL && !variable_exists(LEGACY_IPC) &&
         !sysfs_read(sysfs_path(path, "module/amdgpu"), "version", version);
}

/* Every release applies CUDA_VISIBLE_DEVICES to its own order as it starts, unless its own variable is set. So for that
   time its own lists every device. HIP stops reading at the first number that it does not have. */
bool hip_load(void) {
  bool overrides_list = is_cuda_device_list_in_force();
  if (overrides_list) {
    char all[MAX_HIP_DEVICES * sizeof "999"] = "0";
    for (int i = 1; i < MAX_HIP_DEVICES; i++) snprintf(all + strlen(all), sizeof all - strlen(all), ",%d", i);
    variable_assign(HIP_DEVICE_LIST, all);
  }
  bool asks_for_dma_bufs = must_ask_for_dma_bufs();
  if (asks_for_dma_bufs) variable_assign(LEGACY_IPC, "0");
  bool is_bound = bind_library();
  /* If this fails, HIP counts no devices. */
  if (is_bound) hip.hipInit(0);
  if (overrides_list) variable_assign(HIP_DEVICE_LIST, NULL);
  if (asks_for_dma_bufs) variable_assign(LEGACY_IPC, NULL);
  return is_bound;
}

CUresult hip_error(hipError_t error) {
  switch (error) {
  case hipErrorInvalidConfiguration:
  case hipErrorInvalidPitchValue:
  case hipErrorInvalidDevicePointer:
  case hipErrorInvalidMemcpyDirection: return CUDA_ERROR_INVALID_VALUE;
  case hipErrorInsufficientDriver: return CUDA_ERROR_NO_DEVICE;
  case hipErrorInvalidDeviceFunction: return CUDA_ERROR_INVALID_HANDLE;
  default: return constant_name("CUresult", (int)error) ? (CUresult)error : CUDA_ERROR_UNKNOWN;
  }
}

CUresult hip_target_name(int device, char *name, size_t size) {
  _Alignas(8) char properties[HIP6_PROPERTIES_SIZE] = {0};
  TRY(HIP(hipGetDevicePropertiesR0600, (void *)properties, device));
  const char *full = properties + HIP6_ARCH_NAME_OFFSET;
  snprintf(name, size, "%.*s", (int)strcspn(full, ":"), full);
  return CUDA_SUCCESS;
}
