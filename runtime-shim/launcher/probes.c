#include "launcher/probes.h"
#include "api/cuda.h"

#include <string.h>

#define THREADS 64

static void *opened;

static void open_ours(const char *file) {
  opened = shared_library_open(file);
  if (!opened) fail(1, "cannot load %s", shared_library_error());
}

static AnyFunction function_named(const char *name) {
  AnyFunction function = shared_library_function(opened, name);
  if (!function) fail(1, "the DLL that was found has no %s, so it is not ours; install the package again", name);
  return function;
}

static void require_success(int status, const char *name) {
  if (status != 0) fail(1, "%s failed with error %d", name, status);
}

#define CALL(name, ...) require_success(((__typeof__(&(name)))function_named(#name))(__VA_ARGS__), #name)

/* The build has precompiled the kernel for every target, so this needs neither Node nor LLVM. */
static void run_kernel(const char *target) {
  char path[PATH_SIZE];
  CUcontext context = NULL;
  CUmodule module = NULL;
  CUfunction kernel = NULL;
  CUdeviceptr out = 0;
  uint32_t squares[THREADS];
  CALL(cuDevicePrimaryCtxRetain, &context, 0);
  CALL(cuCtxSetCurrent, context);
  CALL(cuModuleLoad, &module, own_file(path, "check/squares.ptx"));
  CALL(cuModuleGetFunction, &kernel, module, "squares");
  CALL(cuMemAlloc_v2, &out, sizeof squares);
  CALL(cuLaunchKernel, kernel, 1, 1, 1, THREADS, 1, 1, 0, NULL, (void *[]){&out}, NULL);
  CALL(cuMemcpyDtoH_v2, squares, out, sizeof squares);
  for (uint32_t i = 0; i < THREADS; i++) {
    if (squares[i] != i * i)
      fail(1, "a kernel gave a wrong answer on %s; please report it, with your driver's version", target);
  }
}

/* Beneath the tracer lies the shim, and only that has our own functions. */
static void open_shim(void) {
  char path[PATH_SIZE];
  open_ours(own_file(path, DRIVER_LIBRARY));
}

void probe_driver(void) {
  open_shim();
  const char *(*hip_library)(void) = (const char *(*)(void))function_named("zluda_hip_library");
  const char *(*target_of)(int) = (const char *(*)(int))function_named("zluda_device_target");
  open_ours(DRIVER_LIBRARY);
  /* The shim has said why. */
  if (((__typeof__(&cuInit))function_named("cuInit"))(0) != CUDA_SUCCESS) ExitProcess(1);
  const char *target = target_of(0);
  run_kernel(target);
  char line[PATH_SIZE];
  print_line(STD_OUTPUT_HANDLE, hip_library());
  format_path(line, "A kernel ran on device 0 (%s) and gave the right answer.", target);
  print_line(STD_OUTPUT_HANDLE, line);
}

/* Each is given where a handle goes, and then the handle. NVML's take nothing, which does no harm. */
static const struct {
  const char *family, *start, *stop;
} LIFETIMES[] = {
    {"cublas", "cublasCreate_v2", "cublasDestroy_v2"}, {"cublaslt", "cublasLtCreate", "cublasLtDestroy"},
    {"cufft", "cufftCreate", "cufftDestroy"},          {"cusparse", "cusparseCreate", "cusparseDestroy"},
    {"cudnn", "cudnnCreate", "cudnnDestroy"},          {"nvml", "nvmlInit_v2", "nvmlShutdown"},
};

/* rocBLAS learns only at its first product whether it has kernels for this GPU. */
static void multiply(uintptr_t handle) {
  typedef int (*Gemm)(uintptr_t, int, int, int, int, int, const float *, CUdeviceptr, int, CUdeviceptr, int,
                      const float *, CUdeviceptr, int);
  Gemm gemm = (Gemm)function_named("cublasSgemm_v2");
  void *cublas = opened;
  float values[] = {6, 7, 0};
  CUdeviceptr a = 0;
  open_ours(DRIVER_LIBRARY);
  CALL(cuMemAlloc_v2, &a, sizeof values);
  CALL(cuMemcpyHtoD_v2, a, values, sizeof values);
  require_success(gemm(handle, 0, 0, 1, 1, 1, &(float){1}, a, 1, a + 4, 1, &(float){0}, a + 8, 1), "cublasSgemm_v2");
  CALL(cuMemcpyDtoH_v2, values, a, sizeof values);
  if (values[2] != 42) fail(1, "a product gave a wrong answer; please report it, with your ROCm version");
  opened = cublas;
}

void probe_library(const Library *library) {
  size_t i = 0;
  while (i < COUNT_OF(LIFETIMES) && strcmp(LIFETIMES[i].family, library->family) != 0) i++;
  if (i == COUNT_OF(LIFETIMES)) fail(1, "there is no check for %s", library->family);
  char path[PATH_SIZE];
  open_ours(own_file(path, library->file));
  uintptr_t handle = 0;
  /* The library has said why. */
  if (((int (*)(uintptr_t *))function_named(LIFETIMES[i].start))(&handle) != 0) ExitProcess(1);
  if (strcmp(library->family, "cublas") == 0) multiply(handle);
  print_line(STD_OUTPUT_HANDLE, ((const char *(*)(void))function_named("zluda_rocm_library"))());
  require_success(((int (*)(uintptr_t))function_named(LIFETIMES[i].stop))(handle), LIFETIMES[i].stop);
}
