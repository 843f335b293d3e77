/* misses FILE LOOK_UPS ...: for each pair, loads the module, looks up its kernels k0 and on, launches k0, and prints
   the seconds that this took. */
#include "api/cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void must(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  fprintf(stderr, "a call failed with %d\n", status);
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void load_and_launch(const char *path, long look_ups, CUdeviceptr data) {
  CUmodule module = NULL;
  CUfunction function = NULL;
  must(cuModuleLoad(&module, path));
  while (look_ups-- > 0) {
    char name[32];
    snprintf(name, sizeof name, "k%ld", look_ups);
    must(cuModuleGetFunction(&function, module, name));
    must(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 16));
  }
  must(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&data}, NULL));
  must(cuCtxSynchronize());
}

int main(int count, char **words) {
  CUcontext context = NULL;
  CUdeviceptr data = 0;
  must(cuInit(0));
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuCtxSetCurrent(context));
  must(cuMemAlloc_v2(&data, 1 << 16));
  for (int i = 1; i + 1 < count; i += 2) {
    double start = now();
    load_and_launch(words[i], strtol(words[i + 1], NULL, 10), data);
    printf("%f\n", now() - start);
  }
}
