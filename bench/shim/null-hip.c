/* A HIP that does nothing, so that what remains is the shim's own cost. */
#include "hip/types.h"

#include <string.h>

#define NOTHING(name)                                                                                                  \
  int name(void) { return hipSuccess; }

NOTHING(hipInit)
NOTHING(hipSetDevice)
NOTHING(hipDeviceGetAttribute)
NOTHING(hipStreamSynchronize)
NOTHING(hipDeviceGetUuid)
NOTHING(hipModuleLoadData)
NOTHING(hipModuleUnload)
NOTHING(hipModuleLaunchKernel)

int hipRuntimeGetVersion(int *version) { return *version = 60300000, hipSuccess; }
int hipGetDeviceCount(int *count) { return *count = 1, hipSuccess; }
int hipModuleGetFunction(void **function) { return *function = function, hipSuccess; }
int hipStreamCreateWithPriority(void **stream) { return *stream = stream, hipSuccess; }

int hipGetDevicePropertiesR0600(char *properties) {
  memcpy(properties + HIP6_ARCH_NAME_OFFSET, "gfx1100", sizeof "gfx1100");
  return hipSuccess;
}
