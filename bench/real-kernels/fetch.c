/* fetch KERNELS.ptx FORMAT CHANNELS IS_LINEAR IS_NORMALIZED: runs each kernel's one wave over a 2D texture. */
#include "api/cuda.h"
#include "api/resource.h"

#include <stdlib.h>

enum { SIZE = 16, THREADS = 32 };

static CUresult fetch(const char *path, int format, unsigned channels, int is_linear, int is_normalized) {
  CUcontext context = NULL;
  CUmodule module = NULL;
  TRY(cuInit(0));
  TRY(cuDevicePrimaryCtxRetain(&context, 0));
  TRY(cuCtxSetCurrent(context));
  TRY(cuModuleLoad(&module, path));

  CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY};
  TRY(cuArrayCreate_v2(&resource.res.array.hArray, &(CUDA_ARRAY_DESCRIPTOR){SIZE, SIZE, format, channels}));
  CUaddress_mode mode = is_normalized ? CU_TR_ADDRESS_MODE_WRAP : CU_TR_ADDRESS_MODE_CLAMP;
  CUDA_TEXTURE_DESC sampling = {.addressMode = {mode, mode},
                                .filterMode = is_linear,
                                .flags = is_normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0};
  CUtexObject texture = 0;
  TRY(cuTexObjectCreate(&texture, &resource, &sampling, NULL));

  /* Some lie outside the image. */
  float places[THREADS][4] = {0};
  for (int i = 0; i < THREADS; i++) places[i][0] = places[THREADS - 1 - i][1] = 0.7F * (float)(i - 3);
  CUdeviceptr data = 0;
  TRY(cuMemAlloc_v2(&data, sizeof places));
  const char *names[] = {"none", channels == 1 ? "one" : "four"};
  for (int i = 0; i < 2; i++) {
    CUfunction kernel = NULL;
    TRY(cuMemcpyHtoD_v2(data, places, sizeof places));
    TRY(cuModuleGetFunction(&kernel, module, names[i]));
    TRY(cuLaunchKernel(kernel, 1, 1, 1, THREADS, 1, 1, 0, NULL, (void *[]){&texture, &data}, NULL));
  }
  return cuCtxSynchronize();
}

static int number(const char *word) { return (int)strtol(word, NULL, 10); }

int main(int count, char **words) {
  return count != 6 || fetch(words[1], number(words[2]), number(words[3]), number(words[4]), number(words[5]));
}
