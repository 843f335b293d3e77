/* Starting and stopping, versions, and status strings. */
#include "libraries/nvml/nvml.h"

/* Programs compare this with the first of NVIDIA's drivers that has their CUDA. This one came with CUDA 13.2, and runs
 * any 13.x. */
#define DRIVER_RELEASE "595.45.04"
#define NVML_RELEASE "13." DRIVER_RELEASE

static Lock lock = LOCK_INITIALIZER;
static _Atomic int starts;

static const StatusText texts[] = {
    {NVML_SUCCESS, "Success"},
    {NVML_ERROR_UNINITIALIZED, "Uninitialized"},
    {NVML_ERROR_INVALID_ARGUMENT, "Invalid Argument"},
    {NVML_ERROR_NOT_SUPPORTED, "Not Supported"},
    {NVML_ERROR_NO_PERMISSION, "Insufficient Permissions"},
    {NVML_ERROR_ALREADY_INITIALIZED, "Already Initialized"},
    {NVML_ERROR_NOT_FOUND, "Not Found"},
    {NVML_ERROR_INSUFFICIENT_SIZE, "Insufficient Size"},
    {NVML_ERROR_INSUFFICIENT_POWER, "Insufficient External Power"},
    {NVML_ERROR_DRIVER_NOT_LOADED, "Driver Not Loaded"},
    {NVML_ERROR_TIMEOUT, "Timeout"},
    {NVML_ERROR_IRQ_ISSUE, "Interrupt Request Issue"},
    {NVML_ERROR_LIBRARY_NOT_FOUND, "NVML Shared Library Not Found"},
    {NVML_ERROR_FUNCTION_NOT_FOUND, "Function Not Found"},
    {NVML_ERROR_CORRUPTED_INFOROM, "Corrupted infoROM"},
    {NVML_ERROR_GPU_IS_LOST, "GPU is lost"},
    {NVML_ERROR_RESET_REQUIRED, "GPU requires reset"},
    {NVML_ERROR_OPERATING_SYSTEM, "GPU access blocked by the operating system"},
    {NVML_ERROR_LIB_RM_VERSION_MISMATCH, "Driver/library version mismatch"},
    {NVML_ERROR_IN_USE, "In use by another client"},
    {NVML_ERROR_MEMORY, "Insufficient Memory"},
    {NVML_ERROR_NO_DATA, "No data"},
    {NVML_ERROR_VGPU_ECC_NOT_SUPPORTED, "vGPU ECC not supported"},
    {NVML_ERROR_INSUFFICIENT_RESOURCES, "Insufficient Resources"},
    {NVML_ERROR_FREQ_NOT_SUPPORTED, "Invalid Frequency"},
    {NVML_ERROR_ARGUMENT_VERSION_MISMATCH, "Argument version mismatch"},
    {NVML_ERROR_DEPRECATED, "Requested functionality has been deprecated"},
    {NVML_ERROR_NOT_READY, "System is not in ready state"},
    {NVML_ERROR_GPU_NOT_FOUND, "No supported GPUs were found"},
    {NVML_ERROR_INVALID_STATE, "Resource not in correct state to perform requested operation"},
    {NVML_ERROR_RESET_TYPE_NOT_SUPPORTED, "Reset type is not supported for given device"},
};

nvmlReturn_t enter_nvml(void) { return starts > 0 ? NVML_SUCCESS : NOT_INITIALIZED; }

nvmlReturn_t give_text(char *to, unsigned size, const char *text) {
  REQUIRE(to);
  REQUIRE_OR(NVML_ERROR_INSUFFICIENT_SIZE, strlen(text) < size);
  memcpy(to, text, strlen(text) + 1);
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlInit_v2(void) {
  HOLD(&lock);
  REQUIRE_OR(NVML_ERROR_DRIVER_NOT_LOADED, known.count > 0 || gpus_list(NULL, &known));
  starts++;
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlInit(void) { return do_nvmlInit_v2(); }

/* The flags spare NVIDIA's driver some work, or let it start with no GPU, which HIP cannot. */
nvmlReturn_t do_nvmlInitWithFlags(unsigned flags) {
  (void)flags;
  return do_nvmlInit_v2();
}

nvmlReturn_t do_nvmlShutdown(void) {
  HOLD(&lock);
  TRY(enter_nvml());
  starts--;
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlSystemGetDriverVersion(char *version, unsigned size) {
  TRY(enter_nvml());
  return give_text(version, size, DRIVER_RELEASE);
}

nvmlReturn_t do_nvmlSystemGetNVMLVersion(char *version, unsigned size) {
  return give_text(version, size, NVML_RELEASE);
}

nvmlReturn_t do_nvmlSystemGetCudaDriverVersion_v2(int *version) {
  REQUIRE(version);
  *version = DRIVER_VERSION;
  return NVML_SUCCESS;
}

nvmlReturn_t do_nvmlSystemGetCudaDriverVersion(int *version) {
  TRY(enter_nvml());
  return do_nvmlSystemGetCudaDriverVersion_v2(version);
}

const char *do_nvmlErrorString(nvmlReturn_t status) { return TEXT_OF(texts, status, "Unknown Error"); }
