#include "driver/execution/stream.h"
#include "driver/memory/allocations.h"
#include "driver/module/children.h"
#include "driver/module/jit_options.h"
#include "driver/module/miss.h"
#include "driver/module/segments.h"
#include "images/images.h"

#include <stdlib.h>

static CUresult module_create(Library *library, Context *context, Module **module, Problem *problem) {
  Module *made = calloc(1, sizeof *made);
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  *made = (Module){.library = library, .context = context, .next = library->modules};
  library->modules = made;
  made->functions = calloc(library->stored.manifest.kernel_count + 1, sizeof(Function *));
  made->handle = handle_create(HANDLE_MODULE, made, context);
  CUresult status = made->functions && made->handle ? segments_create(made, problem) : CUDA_ERROR_OUT_OF_MEMORY;
  if (status == CUDA_SUCCESS)
    *module = made;
  else
    module_destroy(made);
  return status;
}

CUresult library_module(Library *library, Context *context, Module **module, Problem *problem) {
  const TargetIndex *index = NULL;
  TRY(library_index(library, context->device, &index, problem));
  for (*module = library->modules; *module; *module = (*module)->next) {
    if ((*module)->context == context) return CUDA_SUCCESS;
  }
  return module_create(library, context, module, problem);
}

/* Kernels may still be running. Waiting for them would break a capture, so during one the context takes over the code
   and the variables. */
static void release_device_resources(Module *module) {
  Context *context = module->context;
  if (is_any_capture_in_progress()) {
    CodeObject **last = &module->objects;
    while (*last) last = &(*last)->next;
    *last = context->retired_objects;
    context->retired_objects = module->objects;
    return;
  }
  device_use(context->device);
  if (module->objects) device_wait(context->device);
  code_objects_unload(module->objects);
  if (module->segments[SEGMENT_DEVICE]) allocation_free_internal(module->segments[SEGMENT_DEVICE]);
}

void module_destroy(Module *module) {
  handle_destroy(module->handle);
  children_free(module->children);
  for (size_t i = 0; module->functions && i < module->library->stored.manifest.kernel_count; i++) {
    if (!module->functions[i]) continue;
    handle_destroy(module->functions[i]->handle);
    function_free(module->functions[i]);
  }
  release_device_resources(module);
  if (module->context->descriptors) references_destroy_all(module);
  Module **link = &module->library->modules;
  while (*link != module) link = &(*link)->next;
  *link = module->next;
  free(module->functions);
  free(module);
}

void modules_destroy_all(Context *context) {
  lock_acquire(&code_lock);
  miss_await(NULL);
  Module *module = NULL;
  for (size_t cursor = 0; (module = handle_next_object(&cursor, HANDLE_MODULE, context));) {
    if (module->library->handle)
      module_destroy(module);
    else
      library_destroy(module->library);
  }
  code_objects_unload(context->retired_objects);
  context->retired_objects = NULL;
  lock_release(&code_lock);
}

static CUresult load(CUmodule *handle, const void *image, const char *path, JitOptions options) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(handle);
  TRY(jit_options_check(options));
  Library *library = NULL;
  TRY(path ? library_new_from_file(path, &library) : library_new(image, IMAGE_SIZE_UNKNOWN, NULL, &library));
  Module *module = NULL;
  Problem problem;
  problem_clear(&problem);
  CUresult status = LOCKED(&code_lock, library_module(library, context, &module, &problem));
  jit_options_answer(options, status == CUDA_SUCCESS ? "" : problem.text);
  library_report(library, status, &problem, NULL);
  if (status == CUDA_SUCCESS)
    *handle = module->handle;
  else
    library_destroy(library);
  return status;
}

CUresult cuModuleLoadDataEx(CUmodule *handle, const void *image, unsigned count, CUjit_option *names, void **values) {
  return load(handle, image, NULL, (JitOptions){count, names, values});
}

CUresult cuModuleLoad(CUmodule *handle, const char *path) { return load(handle, NULL, path, (JitOptions){0}); }
CUresult cuModuleLoadData(CUmodule *handle, const void *image) { return load(handle, image, NULL, (JitOptions){0}); }
CUresult cuModuleLoadFatBinary(CUmodule *handle, const void *image) { return cuModuleLoadData(handle, image); }

static CUresult enter_module(CUmodule handle, Module **module) {
  TRY(enter_driver());
  *module = handle_object(handle, HANDLE_MODULE);
  return *module ? context_use((*module)->context) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuModuleUnload(CUmodule handle) {
  Module *module = NULL;
  TRY(enter_module(handle, &module));
  if (module->library->handle) return CUDA_ERROR_NOT_PERMITTED;
  TRY(capture_check_unsafe_call());
  lock_acquire(&code_lock);
  library_destroy(module->library);
  lock_release(&code_lock);
  return CUDA_SUCCESS;
}

static CUresult look_up(Module *module, const Signature *signature, CUfunction *handle) {
  Function *function = NULL;
  TRY(module_function(module, signature, &function));
  TRY(function_look_up(function));
  *handle = function->handle;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule handle, const char *name) {
  Module *module = NULL;
  TRY(enter_module(handle, &module));
  REQUIRE(function && name);
  const Signature *signature = manifest_kernel(&module->library->stored.manifest, name);
  return signature ? LOCKED(&code_lock, look_up(module, signature, function)) : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule handle) {
  Module *module = NULL;
  TRY(enter_module(handle, &module));
  REQUIRE(count);
  *count = (unsigned)module->library->stored.manifest.kernel_count;
  return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned most, CUmodule handle) {
  Module *module = NULL;
  TRY(enter_module(handle, &module));
  REQUIRE(functions);
  const Manifest *manifest = &module->library->stored.manifest;
  for (size_t i = 0; i < smaller(most, manifest->kernel_count); i++) {
    Function *function = NULL;
    TRY(LOCKED(&code_lock, module_function(module, &manifest->kernels[i], &function)));
    functions[i] = function->handle;
  }
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule handle, const char *name) {
  Module *module = NULL;
  TRY(enter_module(handle, &module));
  REQUIRE(name && (address || size) && !manifest_kernel(&module->library->stored.manifest, name));
  const Variable *variable = NULL;
  TRY(variable_find(module->library, name, &variable));
  if (address) *address = module->segments[variable->segment] + variable->offset;
  if (size) *size = variable->size;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
  TRY(enter_driver());
  REQUIRE(mode);
  *mode = CU_MODULE_LAZY_LOADING;
  return CUDA_SUCCESS;
}
