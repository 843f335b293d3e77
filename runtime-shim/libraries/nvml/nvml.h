/* NVML over the shim's driver, so that the two agree about every device. */
#pragma once

#include "libraries/common/library.h"
#include "libraries/nvml/structs.h"
#ifndef WITHOUT_GENERATED_API
#include "libraries/nvml/generated/api.inc"
#endif

#define STATUS_TYPE "nvmlReturn_t"
#define NOT_SUPPORTED NVML_ERROR_NOT_SUPPORTED
#define INVALID_VALUE NVML_ERROR_INVALID_ARGUMENT
#define NOT_INITIALIZED NVML_ERROR_UNINITIALIZED

#define DRIVER(name, ...) (driver.name(__VA_ARGS__) == CUDA_SUCCESS ? NVML_SUCCESS : NVML_ERROR_UNKNOWN)

/* Success between nvmlInit and the nvmlShutdown that matches it. */
nvmlReturn_t enter_nvml(void);

nvmlReturn_t give_text(char *to, unsigned size, const char *text);
