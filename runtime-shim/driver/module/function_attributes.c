/* What a program can ask and set about a CUfunction or a CUkernel. */
#include "driver/module/lds_overflow.h"

/* The most registers that are reported. Programs put the count into NVIDIA's occupancy formula, which allows no
   more. */
#define MAX_REGISTERS 255
#define NO_CARVEOUT (-1)

uint32_t kernel_max_threads(const Signature *signature, const KernelRecord *record) {
  return (uint32_t)smaller(signature->max_threads, record->max_threads);
}

/* A kernel on one device, and perhaps its function there, whose settings then come first. */
typedef struct {
  Kernel *kernel;
  const Device *device;
  /* Null while its code waits to be compiled. */
  const KernelRecord *record;
  Settings *settings;
} Subject;

static Subject function_subject(Function *function) {
  return (Subject){function->kernel, function->context->device, function->hip ? function->record : NULL,
                   &function->settings};
}

static CUresult compile(Subject *subject) {
  return subject->record ? CUDA_SUCCESS
                         : LOCKED(&code_lock, kernel_record(subject->kernel, subject->device, &subject->record));
}

static bool needs_code(CUfunction_attribute attribute, bool has_dynamic_limit) {
  return attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES || attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES ||
         attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ||
         (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && !has_dynamic_limit);
}

static uint32_t max_dynamic_shared(int own, int of_kernel, const KernelRecord *record) {
  int chosen = own != UNSET ? own : of_kernel;
  if (chosen != UNSET) return (uint32_t)chosen;
  return DEFAULT_SHARED_LIMIT - (uint32_t)smaller(record->shared, DEFAULT_SHARED_LIMIT);
}

uint32_t function_max_dynamic_shared(const Function *function) {
  const Settings *inherited = &function->kernel->on[function->context->device->ordinal].settings;
  return max_dynamic_shared(function->settings.max_dynamic_shared, inherited->max_dynamic_shared, function->record);
}

static CUresult get_attribute(Subject subject, CUfunction_attribute attribute, int *value) {
  REQUIRE(value && constant_name("CUfunction_attribute", attribute));
  const Manifest *manifest = &subject.kernel->library->stored.manifest;
  const Settings *inherited = &subject.kernel->on[subject.device->ordinal].settings;
  bool has_dynamic_limit = subject.settings->max_dynamic_shared != UNSET || inherited->max_dynamic_shared != UNSET;
  if (needs_code(attribute, has_dynamic_limit)) TRY(compile(&subject));
  const KernelRecord *record = subject.record ? subject.record : &(KernelRecord){.max_threads = MAX_BLOCK_THREADS};
  int carveout = subject.settings->carveout != UNSET ? subject.settings->carveout : inherited->carveout;
  /* The attributes of clusters and caching are zero. */
  const int values[CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE + 1] = {
      [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = (int)kernel_max_threads(subject.kernel->signature, record),
      [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)record->shared,
      [CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = (int)manifest->constant_bytes,
      [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)record->scratch,
      [CU_FUNC_ATTRIBUTE_NUM_REGS] = (int)smaller(larger(record->vgprs, 1), MAX_REGISTERS),
      /* CUB picks its launch shape by this, so it must be the target that the PTX was written for. */
      [CU_FUNC_ATTRIBUTE_PTX_VERSION] = manifest->ptx_target,
      [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = ATTRIBUTE(subject.device, COMPUTE_CAPABILITY_MAJOR) * 10 +
                                           ATTRIBUTE(subject.device, COMPUTE_CAPABILITY_MINOR),
      [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] =
          (int)max_dynamic_shared(subject.settings->max_dynamic_shared, inherited->max_dynamic_shared, record),
      [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = carveout != UNSET ? carveout : NO_CARVEOUT,
  };
  *value = values[attribute];
  return CUDA_SUCCESS;
}

static CUresult set_attribute(Subject subject, CUfunction_attribute attribute, int value) {
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    REQUIRE(value >= 0 && value <= MOST_SHARED_BYTES);
    bool surely_fits = value <= MOST_SHARED_BYTES - (int)subject.kernel->signature->shared_bound;
    if (!surely_fits) TRY(compile(&subject));
    REQUIRE(surely_fits || value <= MOST_SHARED_BYTES - (int)subject.record->shared);
    subject.settings->max_dynamic_shared = value;
    return CUDA_SUCCESS;
  }
  if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
    REQUIRE(value >= NO_CARVEOUT && value <= 100);
    subject.settings->carveout = value;
    return CUDA_SUCCESS;
  }
  REQUIRE(attribute >= CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH && constant_name("CUfunction_attribute", attribute));
  return value == 0 ? CUDA_SUCCESS : UNSUPPORTED("a function attribute of thread block clusters");
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction handle) {
  Function *function = NULL;
  TRY(enter_function_lazily(handle, &function));
  return get_attribute(function_subject(function), attribute, value);
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
  Function *function = NULL;
  TRY(enter_function_lazily(handle, &function));
  return set_attribute(function_subject(function), attribute, value);
}

static CUresult enter_kernel(CUkernel handle, CUdevice ordinal, Subject *subject) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  Kernel *kernel = handle_object(handle, HANDLE_KERNEL);
  if (!kernel) return CUDA_ERROR_INVALID_HANDLE;
  *subject = (Subject){.kernel = kernel, .device = device, .settings = &kernel->on[ordinal].settings};
  return LOCKED(&code_lock, kernel_look_up(kernel, device, &subject->record));
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel handle, CUdevice ordinal) {
  Subject subject;
  TRY(enter_kernel(handle, ordinal, &subject));
  return get_attribute(subject, attribute, value);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel handle, CUdevice ordinal) {
  Subject subject;
  TRY(enter_kernel(handle, ordinal, &subject));
  return set_attribute(subject, attribute, value);
}

static CUresult find_signature(const void *handle, const Signature **signature) {
  TRY(enter_driver());
  const Function *function = handle_object(handle, HANDLE_FUNCTION);
  const Kernel *kernel = function ? function->kernel : handle_object(handle, HANDLE_KERNEL);
  if (!kernel) return CUDA_ERROR_INVALID_HANDLE;
  *signature = kernel->signature;
  return CUDA_SUCCESS;
}

/* LDS is no part of a cache and its banks have one size, so there is nothing for these hints to change. */
static CUresult take_hint(const void *handle, int hint, int most) {
  const Signature *signature = NULL;
  TRY(find_signature(handle, &signature));
  REQUIRE(hint >= 0 && hint <= most);
  return CUDA_SUCCESS;
}

CUresult cuFuncSetCacheConfig(CUfunction handle, CUfunc_cache config) {
  return take_hint(handle, config, CU_FUNC_CACHE_PREFER_EQUAL);
}

CUresult cuFuncSetSharedMemConfig(CUfunction handle, CUsharedconfig config) {
  return take_hint(handle, config, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

CUresult cuKernelSetCacheConfig(CUkernel handle, CUfunc_cache config, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  return take_hint(handle, config, CU_FUNC_CACHE_PREFER_EQUAL);
}

CUresult cuFuncGetName(const char **name, CUfunction handle) {
  const Signature *signature = NULL;
  TRY(enter_driver());
  REQUIRE(name && handle);
  TRY(find_signature(handle, &signature));
  *name = signature->name;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetParamCount(CUfunction handle, size_t *count) {
  const Signature *signature = NULL;
  TRY(find_signature(handle, &signature));
  REQUIRE(count);
  *count = signature->parameter_count;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction handle, size_t index, size_t *offset, size_t *size) {
  const Signature *signature = NULL;
  TRY(find_signature(handle, &signature));
  REQUIRE(offset && index < signature->parameter_count);
  *offset = signature->parameters[index].offset;
  if (size) *size = signature->parameters[index].size;
  return CUDA_SUCCESS;
}

CUresult cuKernelGetName(const char **name, CUkernel handle) { return cuFuncGetName(name, (CUfunction)handle); }
CUresult cuKernelGetParamCount(CUkernel handle, size_t *count) {
  return cuFuncGetParamCount((CUfunction)handle, count);
}

CUresult cuKernelGetParamInfo(CUkernel handle, size_t index, size_t *offset, size_t *size) {
  return cuFuncGetParamInfo((CUfunction)handle, index, offset, size);
}

static CUresult find_function(CUfunction handle, const Function **function) {
  TRY(enter_driver());
  *function = handle_object(handle, HANDLE_FUNCTION);
  return *function ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction handle) {
  const Function *function = NULL;
  TRY(find_function(handle, &function));
  REQUIRE(module);
  *module = function->module->handle;
  return CUDA_SUCCESS;
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction handle) {
  const Function *function = NULL;
  TRY(find_function(handle, &function));
  REQUIRE(state);
  *state = function->hip ? CU_FUNCTION_LOADING_STATE_LOADED : 0;
  return CUDA_SUCCESS;
}

CUresult cuFuncLoad(CUfunction handle) {
  Function *function = NULL;
  return enter_function(handle, &function);
}
