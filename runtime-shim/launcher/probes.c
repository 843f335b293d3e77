#include "launcher/probes.h"
#include "api/cuda.h"
#include "libraries/common/host.h"

#include <stdlib.h>
#include <string.h>

#define THREADS 64

static void *driver;

static void *open_library(const char *name) {
  void *library = shared_library_open(name);
  if (!library) fail(1, "cannot load %s", shared_library_error());
  return library;
}

static AnyFunction function_of(void *library, const char *name) {
  AnyFunction function = shared_library_function(library, name);
  const Tracer *(*tracer)(void) = (const Tracer *(*)(void))shared_library_function(library, "zluda_tracer");
  /* The tracer exports only CUDA's functions. Our own are the shim's, beneath it. */
  if (!function && tracer) function = tracer()->driver_function(name);
  if (!function) fail(1, "the library that was found has no %s, so it is not ours; " BUILD_ADVICE, name);
  return function;
}

static void require_success(int status, const char *name) {
  if (status != 0) fail(1, "%s failed with error %d", name, status);
}

#define DRIVER(name) ((__typeof__(&(name)))function_of(driver, #name))
#define CALL(name, ...) require_success(DRIVER(name)(__VA_ARGS__), #name)

/* Once the shim is loaded, the bare name gives what a program would get: the shim, or under the launcher the tracer. */
static void start_driver(void) {
  char path[PATH_SIZE];
  open_library(built_file(path, SHIM_FOLDER DRIVER_LIBRARY));
  driver = open_library(DRIVER_LIBRARY);
  /* The shim has said why. */
  if (DRIVER(cuInit)(0) != CUDA_SUCCESS) exit(1);
  CUcontext context = NULL;
  CALL(cuDevicePrimaryCtxRetain, &context, 0);
  CALL(cuCtxSetCurrent, context);
}

/* The build precompiles the kernel for every target, so this needs neither Node nor LLVM. After a build that had no
   LLVM it is a miss, which is compiled whatever the user has chosen for programs. */
static void run_kernel(const char *target) {
  char path[PATH_SIZE];
  CUmodule module = NULL;
  CUfunction kernel = NULL;
  CUdeviceptr out = 0;
  uint32_t squares[THREADS];
  set_variable("ZLUDA_JIT", "1");
  CALL(cuModuleLoad, &module, built_file(path, "check/squares.ptx"));
  CALL(cuModuleGetFunction, &kernel, module, "squares");
  CALL(cuMemAlloc_v2, &out, sizeof squares);
  CALL(cuLaunchKernel, kernel, 1, 1, 1, THREADS, 1, 1, 0, NULL, (void *[]){&out}, NULL);
  CALL(cuMemcpyDtoH_v2, squares, out, sizeof squares);
  for (uint32_t i = 0; i < THREADS; i++) {
    if (squares[i] != i * i)
      fail(1, "a kernel gave a wrong answer on %s; please report it, with your version of HIP", target);
  }
}

void probe_driver(void) {
  start_driver();
  const char *target = ((const char *(*)(CUdevice))function_of(driver, "zluda_device_target"))(0);
  run_kernel(target);
  char line[PATH_SIZE];
  print_output_line(DRIVER(zluda_hip_library)());
  format_path(line, "A kernel ran on device 0 (%s) and gave the right answer.", target);
  print_output_line(line);
}

/* Each is given where a handle goes, and then the handle. NVML's take nothing, and CUPTI's gives a number, which does
 * no harm. */
static const struct {
  const char *family, *start, *stop;
} LIFETIMES[] = {
    {"cublas", "cublasCreate_v2", "cublasDestroy_v2"},
    {"cublaslt", "cublasLtCreate", "cublasLtDestroy"},
    {"cufft", "cufftCreate", "cufftDestroy"},
    {"cusparse", "cusparseCreate", "cusparseDestroy"},
    {"cudnn", "cudnnCreate", "cudnnDestroy"},
    {"nvml", "nvmlInit_v2", "nvmlShutdown"},
    {"cupti", "cuptiGetVersion", NULL},
};

/* rocBLAS learns only at its first product whether it has kernels for this GPU. */
static void multiply(void *cublas, uintptr_t handle) {
  typedef int (*Gemm)(uintptr_t, int, int, int, int, int, const float *, CUdeviceptr, int, CUdeviceptr, int,
                      const float *, CUdeviceptr, int);
  Gemm gemm = (Gemm)function_of(cublas, "cublasSgemm_v2");
  float values[] = {6, 7, 0};
  CUdeviceptr a = 0;
  CALL(cuMemAlloc_v2, &a, sizeof values);
  CALL(cuMemcpyHtoD_v2, a, values, sizeof values);
  require_success(gemm(handle, 0, 0, 1, 1, 1, &(float){1}, a, 1, a + 4, 1, &(float){0}, a + 8, 1), "cublasSgemm_v2");
  CALL(cuMemcpyDtoH_v2, values, a, sizeof values);
  if (values[2] != 42) fail(1, "a product gave a wrong answer; please report it, with your ROCm version");
}

void probe_library(const Library *library) {
  size_t i = 0;
  while (i < COUNT_OF(LIFETIMES) && strcmp(LIFETIMES[i].family, library->family) != 0) i++;
  if (i == COUNT_OF(LIFETIMES)) fail(1, "there is no check for %s", library->family);
  start_driver();
  char path[PATH_SIZE];
  void *opened = open_library(library_path(path, library));
  uintptr_t handle = 0;
  require_success(((int (*)(uintptr_t *))function_of(opened, LIFETIMES[i].start))(&handle), LIFETIMES[i].start);
  if (strcmp(library->family, "cublas") == 0) multiply(opened, handle);
  const char *rocm_library = ((const char *(*)(void))function_of(opened, "zluda_rocm_library"))();
  require_success(!rocm_library, "loading ROCm's library");
  print_output_line(rocm_library);
  if (LIFETIMES[i].stop)
    require_success(((int (*)(uintptr_t))function_of(opened, LIFETIMES[i].stop))(handle), LIFETIMES[i].stop);
}
