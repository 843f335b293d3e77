/* cuLibrary*: code that belongs to no context. */
#include "driver/module/function.h"
#include "driver/module/jit_options.h"
#include "driver/module/segments.h"

static CUresult check_options(CUlibraryOption *options, unsigned count) {
  REQUIRE(options || count == 0);
  /* What is needed of the image is copied, and no function has a unified pointer, so neither option has work to do. */
  for (unsigned i = 0; i < count; i++) REQUIRE(options[i] >= 0 && options[i] < CU_LIBRARY_NUM_OPTIONS);
  return CUDA_SUCCESS;
}

static CUresult load(CUlibrary *handle, const void *image, const char *path, JitOptions jit) {
  REQUIRE(handle);
  TRY(jit_options_check(jit));
  Library *library = NULL;
  TRY(path ? library_new_from_file(path, &library) : library_new(image, IMAGE_SIZE_UNKNOWN, NULL, &library));
  /* NVIDIA's driver explains faulty PTX here, and fails only when the library is used. */
  Problem problem;
  problem_clear(&problem);
  bool is_faulty = jit.count > 0 && library->kind == IMAGE_PTX && LOCKED(&code_lock, library_open(library, &problem));
  jit_options_answer(jit, is_faulty ? problem.text : "");
  *handle = library->handle = handle_create(HANDLE_LIBRARY, library, NULL);
  if (*handle) return CUDA_SUCCESS;
  library_destroy(library);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuLibraryLoadData(CUlibrary *handle, const void *image, CUjit_option *jit_names, void **jit_values,
                           unsigned jit_count, CUlibraryOption *options, void **values, unsigned count) {
  (void)values;
  TRY(enter_driver());
  TRY(check_options(options, count));
  return load(handle, image, NULL, (JitOptions){jit_count, jit_names, jit_values});
}

CUresult cuLibraryLoadFromFile(CUlibrary *handle, const char *path, CUjit_option *jit_names, void **jit_values,
                               unsigned jit_count, CUlibraryOption *options, void **values, unsigned count) {
  (void)values;
  TRY(enter_driver());
  TRY(check_options(options, count));
  return load(handle, NULL, path, (JitOptions){jit_count, jit_names, jit_values});
}

static CUresult find_library(CUlibrary handle, Library **library) {
  TRY(enter_driver());
  *library = handle_object(handle, HANDLE_LIBRARY);
  return *library ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuLibraryUnload(CUlibrary handle) {
  Library *library = NULL;
  TRY(find_library(handle, &library));
  lock_acquire(&code_lock);
  library_destroy(library);
  lock_release(&code_lock);
  return CUDA_SUCCESS;
}

typedef CUresult (*LibraryStep)(Library *, Problem *);

static CUresult enter_library(CUlibrary handle, LibraryStep step, Library **library) {
  TRY(find_library(handle, library));
  Problem problem;
  problem_clear(&problem);
  return LOCKED(&code_lock, library_report(*library, step(*library, &problem), &problem, &(*library)->has_reported));
}

static CUresult enter_module(CUlibrary handle, Module **module) {
  Library *library = NULL;
  Context *context = NULL;
  TRY(find_library(handle, &library));
  TRY(enter_context(&context));
  Problem problem;
  problem_clear(&problem);
  return LOCKED(&code_lock, library_report(library, library_module(library, context, module, &problem), &problem,
                                           &library->has_reported));
}

static CUresult kernel_handle(Library *library, const Signature *signature, CUkernel *handle) {
  Kernel *kernel = NULL;
  TRY(library_kernel(library, signature, &kernel));
  if (!kernel->handle) kernel->handle = handle_create(HANDLE_KERNEL, kernel, NULL);
  *handle = kernel->handle;
  return *handle ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary handle, const char *name) {
  Library *library = NULL;
  TRY(enter_library(handle, library_open, &library));
  REQUIRE(kernel && name);
  const Signature *signature = manifest_kernel(&library->stored.manifest, name);
  return signature ? LOCKED(&code_lock, kernel_handle(library, signature, kernel)) : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary handle) {
  Library *library = NULL;
  TRY(enter_library(handle, library_open, &library));
  REQUIRE(count);
  *count = (unsigned)library->stored.manifest.kernel_count;
  return CUDA_SUCCESS;
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned most, CUlibrary handle) {
  Library *library = NULL;
  TRY(enter_library(handle, library_open, &library));
  REQUIRE(kernels);
  const Manifest *manifest = &library->stored.manifest;
  for (size_t i = 0; i < smaller(most, manifest->kernel_count); i++) {
    TRY(LOCKED(&code_lock, kernel_handle(library, &manifest->kernels[i], &kernels[i])));
  }
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetModule(CUmodule *module_handle, CUlibrary handle) {
  Module *module = NULL;
  TRY(enter_module(handle, &module));
  REQUIRE(module_handle);
  *module_handle = module->handle;
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary handle, const char *name) {
  Module *module = NULL;
  TRY(enter_module(handle, &module));
  return cuModuleGetGlobal_v2(address, size, module->handle, name);
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary handle, const char *name) {
  Library *library = NULL;
  TRY(enter_library(handle, segments_create_managed, &library));
  REQUIRE(name && (address || size));
  const Variable *variable = NULL;
  TRY(variable_find(library, name, &variable));
  if (variable->segment != SEGMENT_MANAGED) return CUDA_ERROR_NOT_FOUND;
  if (address) *address = library->managed_segment + variable->offset;
  if (size) *size = variable->size;
  return CUDA_SUCCESS;
}

static CUresult find_kernel(CUkernel handle, const Kernel **kernel) {
  TRY(enter_driver());
  *kernel = handle_object(handle, HANDLE_KERNEL);
  return *kernel ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel handle) {
  const Kernel *kernel = NULL;
  TRY(find_kernel(handle, &kernel));
  REQUIRE(library);
  *library = kernel->library->handle;
  return CUDA_SUCCESS;
}

CUresult cuKernelGetFunction(CUfunction *function_handle, CUkernel handle) {
  const Kernel *kernel = NULL;
  Function *function = NULL;
  TRY(find_kernel(handle, &kernel));
  REQUIRE(function_handle);
  TRY(enter_function_lazily(handle, &function));
  *function_handle = function->handle;
  return CUDA_SUCCESS;
}
