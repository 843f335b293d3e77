/* Runs the kernel that is embedded in this binary, where nvcc would put it. The build defines FATBIN as its bytes.
   With COPIES, the driver gets a copy of them. */
#pragma once

#include "api/cuda.h"

#include <malloc.h>
#include <stdio.h>
#include <windows.h>

__attribute__((section(".nv_fatb"), aligned(8), used)) static const unsigned char fatbin[] = {FATBIN};

/* With IMPORTS, the driver's functions come through the import table. */
#ifdef IMPORTS
#define FUNCTION_OF(driver, name) name
#else
#define FUNCTION_OF(driver, name) ((__typeof__(&name))(void *)GetProcAddress(driver, #name))
#endif

#define CALL(name, ...)                                                                                                \
  do {                                                                                                                 \
    CUresult status = FUNCTION_OF(driver, name)(__VA_ARGS__);                                                          \
    if (status != CUDA_SUCCESS) return printf(#name " gives %d\n", status), 1;                                         \
  } while (0)

static inline int run_kernel(HMODULE driver) {
  CUcontext context = NULL;
  CUmodule module = NULL;
  CUfunction kernel = NULL;
  CUdeviceptr word = 0;
  unsigned result = 0;
  CALL(cuInit, 0);
  CALL(cuDevicePrimaryCtxRetain, &context, 0);
  CALL(cuCtxSetCurrent, context);
#ifdef COPIES
  CALL(cuModuleLoadData, &module, memcpy(_alloca(sizeof fatbin), fatbin, sizeof fatbin));
#else
  CALL(cuModuleLoadData, &module, fatbin);
#endif
  CALL(cuModuleGetFunction, &kernel, module, "add");
  CALL(cuMemAlloc_v2, &word, sizeof result);
  CALL(cuMemcpyHtoD_v2, word, &result, sizeof result);
  CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&word}, NULL);
  CALL(cuMemcpyDtoH_v2, &result, word, sizeof result);
  printf("%u\n", result);
  return 0;
}
