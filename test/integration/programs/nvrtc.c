/* Compiles CUDA C++ at run time, as CuPy does: one module, and then two that are linked. */
#include "api/cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int nvrtcCreateProgram(void **program, const char *source, const char *name, int count, const char **headers,
                       const char **header_names);
int nvrtcCompileProgram(void *program, int count, const char **options);
int nvrtcGetPTXSize(void *program, size_t *size);
int nvrtcGetPTX(void *program, char *ptx);

#define THREADS 8
#define MUST(call) must(call, #call)

static void must(int status, const char *call) {
  if (status == 0) return;
  printf("%s failed with %d\n", call, status);
  exit(1);
}

static char *compile(const char *source) {
  void *program = NULL;
  size_t size = 0;
  MUST(nvrtcCreateProgram(&program, source, "made.cu", 0, NULL, NULL));
  MUST(nvrtcCompileProgram(program, 2, (const char *[]){"-arch=compute_86", "-rdc=true"}));
  MUST(nvrtcGetPTXSize(program, &size));
  char *ptx = malloc(size);
  MUST(nvrtcGetPTX(program, ptx));
  return ptx;
}

static void run(CUmodule module, const char *name) {
  CUfunction function = NULL;
  CUdeviceptr out = 0;
  int host[THREADS];
  MUST(cuMemAlloc_v2(&out, sizeof host));
  MUST(cuModuleGetFunction(&function, module, name));
  MUST(cuLaunchKernel(function, 1, 1, 1, THREADS, 1, 1, 0, NULL, (void *[]){&out}, NULL));
  MUST(cuMemcpyDtoH_v2(host, out, sizeof host));
  printf("%s:", name);
  for (int i = 0; i < THREADS; i++) printf(" %d", host[i]);
  printf("\n");
}

#define KERNEL(name, value) "extern \"C\" __global__ void " name "(int *out) { out[threadIdx.x] = " value "; }\n"

int main(void) {
  CUcontext context = NULL;
  CUmodule module = NULL;
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));

  char *ptx = compile("__device__ int calls = 10;" KERNEL("first", "atomicAdd(&calls, 1) / 100 + threadIdx.x")
                          KERNEL("second", "calls * sqrtf(threadIdx.x)") KERNEL("unused", "0"));
  MUST(cuModuleLoadData(&module, ptx));
  memset(ptx, 0, strlen(ptx));
  run(module, "first");
  run(module, "second");

  char *parts[] = {compile("__device__ int cube(int);" KERNEL("linked", "cube(threadIdx.x)")),
                   compile("__device__ int cube(int x) { return x * x * x; }")};
  CUlinkState link = NULL;
  void *image = NULL;
  MUST(cuLinkCreate_v2(0, NULL, NULL, &link));
  for (int i = 0; i < 2; i++) {
    MUST(cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, parts[i], strlen(parts[i]) + 1, "part", 0, NULL, NULL));
  }
  MUST(cuLinkComplete(link, &image, NULL));
  MUST(cuModuleLoadData(&module, image));
  MUST(cuLinkDestroy(link));
  run(module, "linked");
}
