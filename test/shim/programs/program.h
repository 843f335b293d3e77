/* For programs that print what the driver does, so that the output can be compared with a recording. Each has sections,
   which run in separate processes: `PROGRAM SECTION KERNELS.ptx`. */
#pragma once

#include "api/cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline const char *name_of(CUresult status) {
  const char *name = NULL;
  return cuGetErrorName(status, &name) == CUDA_SUCCESS ? name : "?";
}

static inline void must(CUresult status, const char *call) {
  if (status == CUDA_SUCCESS) return;
  printf("%s failed with %s\n", call, name_of(status));
  exit(1);
}

#define MUST(call) must(call, #call)
#define SHOW(call) printf("%s -> %s\n", #call, name_of(call))
#define VALUE(expression) printf("%s = %lld\n", #expression, (long long)(expression))

static const char *kernels_path;
static CUcontext context;
static CUmodule module;

static inline void start(void) {
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
}

static inline void start_with_module(void) {
  start();
  MUST(cuModuleLoad(&module, kernels_path));
}

static inline CUfunction kernel(const char *name) {
  CUfunction function = NULL;
  MUST(cuModuleGetFunction(&function, module, name));
  return function;
}

static inline CUdeviceptr zeroed(size_t size) {
  CUdeviceptr address = 0;
  MUST(cuMemAlloc_v2(&address, size));
  MUST(cuMemsetD8_v2(address, 0, size));
  MUST(cuStreamSynchronize(NULL));
  return address;
}

static inline unsigned word_at(CUdeviceptr address) {
  unsigned word = 0;
  MUST(cuMemcpyDtoH_v2(&word, address, sizeof word));
  return word;
}

static inline CUresult launch(CUfunction function, unsigned blocks, unsigned threads, CUstream stream, void **params) {
  return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, params, NULL);
}

/* The text stays allocated. */
static inline char *read_text(const char *path) {
  static char text[1 << 20];
  FILE *file = fopen(path, "rb");
  if (!file) exit(1);
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  fclose(file);
  return text;
}

typedef struct {
  const char *name;
  void (*run)(void);
} Section;

#define SECTION(name) {#name, name}

/* With no argument, lists the sections. */
#define MAIN(...)                                                                                                      \
  int main(int count, char **words) {                                                                                  \
    static const Section sections[] = {__VA_ARGS__};                                                                   \
    setvbuf(stdout, NULL, _IOLBF, 0);                                                                                  \
    kernels_path = count > 2 ? words[2] : NULL;                                                                        \
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {                                                  \
      if (count < 2)                                                                                                   \
        puts(sections[i].name);                                                                                        \
      else if (strcmp(words[1], sections[i].name) == 0)                                                                \
        sections[i].run();                                                                                             \
    }                                                                                                                  \
    return 0;                                                                                                          \
  }
