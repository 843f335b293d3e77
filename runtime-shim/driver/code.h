/* A library is an image, found in the stores. A module is a library in one context, and a function is a kernel in one
   module. cuModuleLoad makes a library that has no handle and only that module. */
#pragma once

#include "driver/context.h"
#include "store/image.h"
#include "store/index.h"

/* Held while any of these is made, loaded or destroyed. A launch does not take it. */
extern Lock code_lock;

#define UNSET INT32_MIN

typedef struct {
  _Atomic int max_dynamic_shared, carveout;
} Settings;

typedef struct {
  Settings settings;
  /* The function that it last resolved to on this device. */
  _Atomic CUfunction recent;
  bool has_looked_again, has_missed, takes_stale;
} KernelOnDevice;

typedef struct Kernel {
  CUkernel handle;
  struct Library *library;
  const Signature *signature;
  /* Its second build, made when a launch first needs it. That one has no handle, and a name of its own. */
  struct Kernel *spilled;
  char *spilled_name;
  bool has_reported, is_recorded;
  KernelOnDevice on[];
} Kernel;

typedef struct Library {
  CUlibrary handle;
  ImageKind kind;
  bool is_open, has_missed, has_reported;
  /* Its PTX, unless compiling at run time is forbidden. */
  Buffer bundle;
  /* What went wrong in the last run of the precompiler, if anything did. */
  char *compiler_complaint;
  StoredModule stored;
  /* For each device; read when first needed. */
  TargetIndex *indexes;
  /* For each kernel of the manifest; made when first needed. */
  Kernel **kernels;
  /* One copy serves all contexts. */
  CUdeviceptr managed_segment;
  struct Module *modules;
} Library;

typedef struct CodeObject {
  struct CodeObject *next;
  const Part *part;
  /* HIP may keep pointing into these. */
  Buffer bytes;
  hipModule_t hip;
} CodeObject;

typedef struct Function {
  CUfunction handle;
  struct Module *module;
  Kernel *kernel;
  Context *context;
  Settings settings;
  /* All are null until the code is loaded; `hip` is set last. It is the aligned build if there is one, and `general`
     the build for blocks of any width. */
  const Placement *placement;
  hipFunction_t general;
  _Atomic hipFunction_t hip;
  /* Of the kernel's second build, once that is loaded. */
  struct Function *_Atomic spilled;
} Function;

typedef struct Module {
  CUmodule handle;
  Library *library;
  Context *context;
  struct Module *next;
  CUdeviceptr segments[SEGMENT_COUNT];
  CodeObject *objects;
  /* For each kernel of the manifest; made when first needed. */
  Function **functions;
} Module;

/* What a program passes with an image. */
typedef struct {
  unsigned count;
  CUjit_option *names;
  void **values;
} JitOptions;

CUresult jit_options_check(JitOptions options);

/* Fills in the options that are outputs. `error` is empty if all went well. */
void jit_options_answer(JitOptions options, const char *error);

/* Unless it says otherwise, what follows needs the code lock. */

/* Touches no store yet. `origin` is the file that holds the image, if one is known. */
CUresult library_new(const void *data, size_t size, const char *origin, Library **library);
CUresult library_new_from_file(const char *path, Library **library);
void library_destroy(Library *library);

/* Each finds what it needs in the stores the first time, and tries again after a failure. */
CUresult library_open(Library *library, Problem *problem);
CUresult library_index(Library *library, const Device *device, const TargetIndex **index, Problem *problem);
CUresult library_kernel(Library *library, const Signature *signature, Kernel **kernel);
CUresult library_module(Library *library, Context *context, Module **module, Problem *problem);

/* Logs the problem if `status` is a failure that it explains, unless `*has_reported`. Returns `status`. */
CUresult library_report(const Library *library, CUresult status, const Problem *problem, bool *has_reported);

bool miss_can_compile(const Library *library);

/* Answers the problem by compiling the kernel, or with none the manifest. If the stores are then worth another look, it
   clears the problem and is true. */
bool miss_compile(Library *library, const char *target, const char *kernel, Problem *problem);

/* Gives the command that renews stale code, unless the process has been given that one before. */
void miss_report_stale(const Library *library, const TargetIndex *index);

/* The problem's text, and for a miss why compiling did not help. */
void miss_explain(const Library *library, const Problem *problem, char text[LINE_SIZE]);

void module_destroy(Module *module);

/* Takes the code lock itself. */
void modules_destroy_all(Context *context);

/* Allocates and fills the variables. */
CUresult segments_create(Module *module, Problem *problem);
CUresult segments_create_managed(Library *library, Problem *problem);

/* Finds a variable that a program may address, or gives CUDA_ERROR_NOT_FOUND. */
CUresult variable_find(const Library *library, const char *name, const Variable **variable);

/* The first does not load the code. The second logs its own problem. */
CUresult module_function(Module *module, const Signature *signature, Function **function);
CUresult function_load(Function *function);
void code_objects_unload(CodeObject *objects);

/* The kernel's first placement that compiled, without loading it. Logs its own problem. */
CUresult kernel_placement(Kernel *kernel, const Device *device, const Placement **placement);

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

uint32_t kernel_max_threads(const Signature *signature, const Placement *placement);
uint32_t function_max_dynamic_shared(const Function *function);

/* How many blocks one multiprocessor holds at once. */
CUresult function_occupancy(const Function *function, int threads, size_t dynamic_shared, int *blocks);
