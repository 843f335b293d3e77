/* A function is a kernel in one module. It is what a launch runs. */
#pragma once

#include "driver/module/module.h"

typedef struct Function {
  CUfunction handle;
  Module *module;
  Kernel *kernel;
  Context *context;
  Settings settings;
  /* All three are null until the code is loaded; `hip` is set last. It is the aligned build if there is one, and
     `general` is the build for blocks of any width. */
  const KernelRecord *record;
  hipFunction_t general;
  _Atomic hipFunction_t hip;
  /* The functions of the kernel's variants (variants.h), once they are loaded. */
  struct Function *_Atomic variants[VARIANT_COUNT];
  /* That of its code object; and the function in another copy of that, once a launch has needed more. */
  size_t stack_limit;
  struct Function *_Atomic larger_stack;
  /* Null until cuFuncSetBlockShape or a relative is called. */
  struct OlderLaunch *_Atomic older_launch;
} Function;

/* These need the code lock. */

/* The module's function for a kernel, made the first time. Its code is not loaded yet. */
CUresult module_function(Module *module, const Signature *signature, Function **function);

/* Loads the function's code, unless it is loaded. Logs its own problem. */
CUresult function_load(Function *function);

/* The same, but code that must be compiled is left until it is needed. */
CUresult function_look_up(Function *function);

/* Loads a function that has no handle, and stands in for this one in some launches. function_free frees both. */
CUresult function_load_copy(const Function *function, Kernel *kernel, Function *_Atomic *copy);
void function_free(Function *function);
void code_objects_unload(CodeObject *objects);

/* The kernel's first record that has code, without loading that. Logs its own problem. */
CUresult kernel_record(Kernel *kernel, const Device *device, const KernelRecord **record);

/* The same, but gives null for code that must be compiled. */
CUresult kernel_look_up(Kernel *kernel, const Device *device, const KernelRecord **record);

/* The rest takes the code lock when it needs it. */

CUresult function_resolve_slowly(const void *handle, Context *context, Function **function);

/* The loaded function for a CUfunction or CUkernel, in the context. */
static inline CUresult function_resolve(const void *handle, Context *context, Function **function) {
  const Kernel *kernel = handle_object(handle, HANDLE_KERNEL);
  *function =
      handle_owned_object(kernel ? kernel->on[context->device->ordinal].recent : handle, HANDLE_FUNCTION, context);
  if (*function && (*function)->hip && (!kernel || (*function)->kernel == kernel)) return CUDA_SUCCESS;
  return function_resolve_slowly(handle, context, function);
}

/* As function_resolve, in a CUfunction's own context or else the current one. */
CUresult enter_function(const void *handle, Function **function);

/* The same, but as function_look_up does. */
CUresult enter_function_lazily(const void *handle, Function **function);

/* Whether HIP's function is a build of this one, which may be null, at any size of stack. */
bool function_has_build(const Function *function, hipFunction_t build);

uint32_t kernel_max_threads(const Signature *signature, const KernelRecord *record);
uint32_t function_max_dynamic_shared(const Function *function);

/* A block takes LDS in units of this many bytes, which HIP does not count. */
size_t lds_granule(const Device *device);

/* How many blocks one multiprocessor holds at once. */
CUresult function_occupancy(const Function *function, int threads, size_t dynamic_shared, int *blocks);
