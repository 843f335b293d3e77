/* From a kernel's name to a HIP function. A code object is loaded when one of its kernels is first asked for,
   but compiled only when that is needed. */
#include "driver/module/function.h"
#include "driver/module/miss.h"
#include "driver/module/read_ahead.h"
#include "driver/module/stack.h"
#include "services/services.h"
#include "store/profile.h"
#include "store/used.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* docs/store-format.md, "The environment". */
typedef struct {
  uint64_t device_segment, managed_segment, status_block;
  uint64_t services[SERVICE_COUNT];
} Environment;

static CUresult create_status_block(Context *context) {
  if (context->status) return CUDA_SUCCESS;
  void *block = NULL;
  TRY(HIP(hipHostMalloc, &block, sizeof(StatusBlock), hipHostMallocMapped | hipHostMallocCoherent));
  memset(block, 0, sizeof(StatusBlock));
  context->status = block;
  return CUDA_SUCCESS;
}

static CUresult load_into_hip(const Module *module, CodeObject *object, Problem *problem) {
  const Part *part = object->part;
  if (part->environment_size > sizeof(Environment)) {
    return stored_unusable(&module->library->stored, part->object_path, RECORDS_TOO_NEW, "", problem);
  }
  if (part->environment_size > 0) TRY(create_status_block(module->context));
  Environment environment = {0};
  memcpy(&environment, object->bytes.bytes + part->environment_offset, part->environment_size);
  environment.device_segment = module->segments[SEGMENT_DEVICE];
  environment.managed_segment = module->segments[SEGMENT_MANAGED];
  environment.status_block = (uintptr_t)module->context->status;
  TRY(services_provide(module->context, environment.services));
  memcpy(object->bytes.bytes + part->environment_offset, &environment, part->environment_size);
  stacks_fix(object->bytes, module->context->device, object->stack_limit);
  CUresult status = HIP(hipModuleLoadData, &object->hip, object->bytes.bytes);
  if (status == CUDA_SUCCESS) return status;
  problem_set(problem, status, "%s refused %s with %s; it must support %s", hip.path, part->object_path,
              constant_name("CUresult", status), module->context->device->target);
  return status;
}

static CUresult load_object(Module *module, const TargetIndex *index, const KernelRecord *record,
                            const CodeObject **loaded, Problem *problem) {
  const Part *part = record->part;
  size_t limit = stack_limit_of(module->context);
  /* Stale code may not check its stack, so it never gets the small one that the default limit allows. */
  if (part->is_stale) limit = larger(limit, (size_t)2 * DEFAULT_STACK_LIMIT);
  CodeObject *object = module->objects;
  while (object && (object->part != part || (record->has_dynamic_stack && object->stack_limit < limit)))
    object = object->next;
  if (!object) {
    CodeObject made = {.next = module->objects, .part = part, .stack_limit = limit};
    TRY(index_read_object(index, part, &made.bytes, problem));
    object = malloc(sizeof *object);
    CUresult status = object ? load_into_hip(module, &made, problem) : CUDA_ERROR_OUT_OF_MEMORY;
    if (status != CUDA_SUCCESS) {
      free(made.bytes.bytes);
      free(object);
      return status;
    }
    *object = made;
    module->objects = object;
  }
  *loaded = object;
  return CUDA_SUCCESS;
}

void code_objects_unload(CodeObject *objects) {
  for (CodeObject *next = NULL; objects; objects = next) {
    next = objects->next;
    hip.hipModuleUnload(objects->hip);
    free(objects->bytes.bytes);
    free(objects);
  }
}

static const KernelRecord *first_record(const Kernel *kernel, const TargetIndex *index) {
  return *index_kernel_records(index, kernel->signature, kernel->variant);
}

/* The first record, from this one on, whose staleness and failure are as asked. */
static const KernelRecord *find_record(const KernelRecord *record, bool is_stale, bool has_failed) {
  while (record && (record->part->is_stale != is_stale || (record->failure.code != NULL) != has_failed))
    record = record->next;
  return record;
}

static CUresult first_compiled(Kernel *kernel, const Device *device, const TargetIndex **index,
                               const KernelRecord **record, Problem *problem) {
  const StoredModule *stored = &kernel->library->stored;
  const char *name = stored_kernel_name(kernel);
  if (!kernel->is_in_profile) profile_record(stored->key, name);
  kernel->is_in_profile = true;
  TRY(library_index(kernel->library, device, index, problem));
  const KernelRecord *first = first_record(kernel, *index);
  bool takes_stale = kernel->on[device->ordinal].takes_stale;
  *record = find_record(first, takes_stale, false);
  if (*record) {
    if (!kernel->is_noted_as_used) used_note(name);
    kernel->is_noted_as_used = true;
    return CUDA_SUCCESS;
  }
  const KernelRecord *failed = find_record(first, takes_stale, true);
  if (failed) return stored_failure(stored, name, &failed->failure, problem);
  return first ? index_explain_staleness(*index, problem) : index_explain_absence(*index, name, problem);
}

/* Seeks code from the current compiler. The first call searches again, as a store may have been renewed since it was
   read, and the second compiles. Searching takes longer the more is stored, so a kernel that no store ever had is
   compiled at once. */
static bool seek_current(Kernel *kernel, const Device *device, const Problem *problem) {
  Library *library = kernel->library;
  TargetIndex *index = &library->indexes[device->ordinal];
  KernelOnDevice *tried = &kernel->on[device->ordinal];
  bool is_new = !first_record(kernel, index) && miss_can_compile(library);
  if (!tried->has_missed && (tried->has_looked_again || is_new)) {
    bool has_compiled = miss_compile_kernel(kernel, device, problem);
    tried->has_missed = true;
    if (has_compiled) return true;
  }
  if (tried->has_looked_again) return false;
  tried->has_looked_again = true;
  Problem found = *problem;
  stored_search(&library->stored, &found);
  index_update(index, &found);
  return true;
}

/* Stale code, from an older compiler, is the last resort. It stands in when the current compiler crashed or timed out,
   but not when it refused the kernel. */
static bool settle_for_stale(Kernel *kernel, const Device *device) {
  const TargetIndex *index = &kernel->library->indexes[device->ordinal];
  KernelOnDevice *tried = &kernel->on[device->ordinal];
  const KernelRecord *first = first_record(kernel, index), *failed = find_record(first, false, true);
  if (tried->takes_stale || (failed && !failure_is_compiler_fault(&failed->failure))) return false;
  bool has_code = find_record(first, true, false) != NULL;
  if (has_code) miss_report_stale(kernel->library, index);
  return tried->takes_stale = has_code || (!failed && find_record(first, true, true));
}

/* Each remedy is tried once for each device. True if the stores are worth another look. */
static bool try_remedy(Kernel *kernel, const Device *device, Problem *problem) {
  if (!kernel->library->indexes[device->ordinal].kernel_records) return false;
  if (!seek_current(kernel, device, problem) && !settle_for_stale(kernel, device)) return false;
  problem_clear(problem);
  return true;
}

CUresult kernel_record(Kernel *kernel, const Device *device, const KernelRecord **record) {
  const TargetIndex *index = NULL;
  Problem problem;
  problem_clear(&problem);
  CUresult status = first_compiled(kernel, device, &index, record, &problem);
  while (status != CUDA_SUCCESS && try_remedy(kernel, device, &problem)) {
    status = first_compiled(kernel, device, &index, record, &problem);
  }
  return library_report(kernel->library, status, &problem, &kernel->has_reported);
}

CUresult kernel_look_up(Kernel *kernel, const Device *device, const KernelRecord **record) {
  const TargetIndex *index = NULL;
  Problem problem;
  problem_clear(&problem);
  if (first_compiled(kernel, device, &index, record, &problem) == CUDA_SUCCESS) return CUDA_SUCCESS;
  if (kernel->on[device->ordinal].has_missed || !miss_can_wait(kernel, &problem))
    return kernel_record(kernel, device, record);
  read_ahead_note_look_up(kernel);
  if (!kernel->is_noted_as_looked_up) used_note_look_up(stored_kernel_name(kernel));
  kernel->is_noted_as_looked_up = true;
  *record = NULL;
  return CUDA_SUCCESS;
}

static bool get_aligned(hipFunction_t *aligned, hipModule_t object, const char *stem) {
  size_t size = strlen(stem) + sizeof ALIGNED_SUFFIX;
  char *name = malloc(size);
  if (name) snprintf(name, size, "%s" ALIGNED_SUFFIX, stem);
  bool is_found = name && hip.hipModuleGetFunction(aligned, object, name) == hipSuccess;
  free(name);
  return is_found;
}

static CUresult load_record(Function *function, const TargetIndex *index, const KernelRecord *record,
                            Problem *problem) {
  const Signature *signature = function->kernel->signature;
  bool has_info = record->launch_info != NO_LAUNCH_INFO;
  if (signature->parameter_bytes > MAX_PARAMETER_BYTES || (has_info && record->launch_info > MAX_PARAMETER_BYTES + 4)) {
    return problem_set(problem, CUDA_ERROR_INVALID_PTX, "kernel %.2000s has more than CUDA's %d bytes of parameters",
                       signature->name, MAX_PARAMETER_BYTES);
  }
  const CodeObject *object = NULL;
  hipFunction_t general = NULL, aligned = NULL;
  const char *name = stored_kernel_name(function->kernel);
  TRY(load_object(function->module, index, record, &object, problem));
  if (hip.hipModuleGetFunction(&general, object->hip, name) != hipSuccess ||
      (record->aligned_width && !get_aligned(&aligned, object->hip, name))) {
    return stored_unusable(index->module, record->part->object_path, RECORDS_DAMAGED, index->target, problem);
  }
  function->record = record;
  function->stack_limit = object->stack_limit;
  function->general = general;
  function->hip = aligned ? aligned : general;
  return CUDA_SUCCESS;
}

static CUresult load_any_record(Function *function, Problem *problem) {
  if (function->hip) return CUDA_SUCCESS;
  const TargetIndex *index = NULL;
  const KernelRecord *record = NULL;
  CUresult status = first_compiled(function->kernel, function->context->device, &index, &record, problem);
  for (; record; record = find_record(record->next, record->part->is_stale, false)) {
    status = load_record(function, index, record, problem);
    if (status == CUDA_SUCCESS) return status;
  }
  return problem->code != CUDA_SUCCESS ? problem->code : status;
}

CUresult function_load(Function *function) {
  Kernel *kernel = function->kernel;
  Problem problem;
  problem_clear(&problem);
  CUresult status = load_any_record(function, &problem);
  while (status != CUDA_SUCCESS && try_remedy(kernel, function->context->device, &problem)) {
    status = load_any_record(function, &problem);
  }
  return library_report(kernel->library, status, &problem, &kernel->has_reported);
}

CUresult function_look_up(Function *function) {
  if (function->hip) return CUDA_SUCCESS;
  const KernelRecord *record = NULL;
  TRY(kernel_look_up(function->kernel, function->context->device, &record));
  return record ? function_load(function) : CUDA_SUCCESS;
}

CUresult function_load_copy(const Function *function, Kernel *kernel, Function *_Atomic *copy) {
  Function *made = malloc(sizeof *made);
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  *made = (Function){.module = function->module, .kernel = kernel, .context = function->context};
  CUresult status = function_load(made);
  if (status == CUDA_SUCCESS && !*copy)
    *copy = made;
  else
    free(made);
  return status;
}

static void free_with_larger_stacks(Function *function) {
  for (Function *next = NULL; function; function = next) {
    next = function->larger_stack;
    free(function);
  }
}

void function_free(Function *function) {
  free(function->older_launch);
  for (int variant = 0; variant < VARIANT_COUNT; variant++) free_with_larger_stacks(function->variants[variant]);
  free_with_larger_stacks(function);
}

bool function_has_build(const Function *function, hipFunction_t build) {
  for (; function && function->hip; function = function->larger_stack) {
    if (function->hip == build || function->general == build) return true;
  }
  return false;
}

CUresult module_function(Module *module, const Signature *signature, Function **function) {
  Function **slot = &module->functions[signature - module->library->stored.manifest.kernels];
  if (!*slot) {
    Kernel *kernel = NULL;
    TRY(library_kernel(module->library, signature, &kernel));
    Function *made = malloc(sizeof *made);
    if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
    *made = (Function){.module = module, .kernel = kernel, .context = module->context, .settings = {UNSET, UNSET}};
    *slot = made;
  }
  *function = *slot;
  if (!(*slot)->handle) (*slot)->handle = handle_create(HANDLE_FUNCTION, *slot, module->context);
  return (*slot)->handle ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

typedef CUresult (*FunctionStep)(Function *);

static CUresult resolve_kernel(Kernel *kernel, Context *context, FunctionStep step, Function **function) {
  Library *library = kernel->library;
  Module *module = NULL;
  Problem problem;
  problem_clear(&problem);
  TRY(library_report(library, library_module(library, context, &module, &problem), &problem, &library->has_reported));
  TRY(module_function(module, kernel->signature, function));
  kernel->on[context->device->ordinal].recent = (*function)->handle;
  return step(*function);
}

static CUresult resolve(const void *handle, Context *context, FunctionStep step, Function **function) {
  Kernel *kernel = handle_object(handle, HANDLE_KERNEL);
  if (kernel) return LOCKED(&code_lock, resolve_kernel(kernel, context, step, function));
  *function = handle_owned_object(handle, HANDLE_FUNCTION, context);
  if (!*function) return CUDA_ERROR_INVALID_HANDLE;
  return (*function)->hip ? CUDA_SUCCESS : LOCKED(&code_lock, step(*function));
}

CUresult function_resolve_slowly(const void *handle, Context *context, Function **function) {
  return resolve(handle, context, function_load, function);
}

static CUresult enter_context_of(const void *handle, Context **context) {
  TRY(enter_driver());
  const Function *known = handle_object(handle, HANDLE_FUNCTION);
  if (!known && !handle_object(handle, HANDLE_KERNEL)) return CUDA_ERROR_INVALID_HANDLE;
  *context = known ? known->context : NULL;
  return *context ? context_use(*context) : enter_context(context);
}

CUresult enter_function(const void *handle, Function **function) {
  Context *context = NULL;
  TRY(enter_context_of(handle, &context));
  return function_resolve(handle, context, function);
}

CUresult enter_function_lazily(const void *handle, Function **function) {
  Context *context = NULL;
  TRY(enter_context_of(handle, &context));
  return resolve(handle, context, function_look_up, function);
}
