/* Goes in front of the simulator's HIP. Each kernel that is asked for prints its stack's size. */
#include "hip/types.h"

#include <dlfcn.h>
#include <stdio.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define LOCAL_SIZE_BYTES 3

hipError_t hipFuncGetAttribute(int *value, int attribute, hipFunction_t function);

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  hipError_t status = NEXT(hipModuleGetFunction)(function, module, name);
  int stack = 0;
  if (status == hipSuccess) status = hipFuncGetAttribute(&stack, LOCAL_SIZE_BYTES, *function);
  fprintf(stderr, "%d\n", stack);
  return status;
}
