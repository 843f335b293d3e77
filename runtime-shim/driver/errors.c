#include "driver/driver.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

CUresult cuGetErrorName(CUresult error, const char **name) {
  REQUIRE(name);
  *name = constant_name("CUresult", error);
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static char *spell_out(const char *name) {
  char *words = strdup(name + strlen("CUDA_ERROR_"));
  for (char *c = words; c && *c; c++) *c = (char)(*c == '_' ? ' ' : tolower((unsigned char)*c));
  return words;
}

CUresult cuGetErrorString(CUresult error, const char **description) {
  static Lock lock = LOCK_INITIALIZER;
  static const char *descriptions[CUDA_ERROR_UNKNOWN + 1] = {
      [CUDA_SUCCESS] = "no error",
      [CUDA_ERROR_INVALID_VALUE] = "invalid argument",
      [CUDA_ERROR_NO_DEVICE] = "no AMD GPU or no HIP runtime was found",
      [CUDA_ERROR_NO_BINARY_FOR_GPU] = "no precompiled code for this GPU",
      [CUDA_ERROR_INVALID_PTX] = "the PTX did not compile",
      [CUDA_ERROR_ASSERT] = "a device-side assertion failed",
      [CUDA_ERROR_UNKNOWN] = "unknown error",
  };
  TRY(cuGetErrorName(error, description));
  lock_acquire(&lock);
  if (!descriptions[error]) descriptions[error] = spell_out(*description);
  if (descriptions[error]) *description = descriptions[error];
  lock_release(&lock);
  return CUDA_SUCCESS;
}
