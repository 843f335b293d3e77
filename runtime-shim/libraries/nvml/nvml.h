/* NVML over the shim's driver, so that the two agree about every device. */
#pragma once

#include "libraries/common/library.h"
#include "libraries/nvml/gpus.h"
#include "libraries/nvml/structs.h"
#ifndef WITHOUT_GENERATED_API
#include "libraries/nvml/generated/api.inc"
#endif

#define STATUS_TYPE "nvmlReturn_t"
#define NOT_SUPPORTED NVML_ERROR_NOT_SUPPORTED
#define INVALID_VALUE NVML_ERROR_INVALID_ARGUMENT
#define NOT_INITIALIZED NVML_ERROR_UNINITIALIZED

/* What a program puts in the `version` of a struct. */
#define STRUCT_VERSION(value, number) (sizeof(value) | (number) << 24)

/* Success between nvmlInit and the nvmlShutdown that matches it. */
nvmlReturn_t enter_nvml(void);

nvmlReturn_t enter_device(nvmlDevice_t handle, const Gpu **gpu);

#define ENTER_DEVICE(arguments_are_valid)                                                                              \
  const Gpu *gpu = NULL;                                                                                               \
  TRY(enter_device(handle, &gpu));                                                                                     \
  REQUIRE(arguments_are_valid)

nvmlReturn_t give_text(char *to, unsigned size, const char *text);
