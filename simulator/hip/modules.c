/* Modules, their functions, and launches. */
#include "hip/stream.h"

#include <stdlib.h>

struct ihipModuleSymbol_t {
  hipModule_t module;
  const Kernel *kernel;
};

struct ihipModule_t {
  Device *device;
  CodeObject *object;
  size_t references;
  struct ihipModuleSymbol_t functions[];
};

static void module_release(hipModule_t module) {
  if (--module->references) return;
  code_object_unload(module->object);
  free(module);
}

void function_retain(hipFunction_t function) { function->module->references++; }
void function_release(hipFunction_t function) { module_release(function->module); }

hipError_t hipModuleLoadData(hipModule_t *loaded, const void *image) {
  ENTER();
  REQUIRE(loaded && image, hipErrorInvalidValue);
  Device *device = current_device();
  CodeObject *object = code_object_load(image, device->target, device_bit(device) | peer_bit(device));
  REQUIRE(object, hipErrorInvalidImage);
  hipModule_t module = allocate(sizeof *module + object->kernel_count * sizeof *module->functions);
  *module = (struct ihipModule_t){device, object, 1};
  for (size_t i = 0; i < object->kernel_count; i++) {
    module->functions[i] = (struct ihipModuleSymbol_t){module, &object->kernels[i]};
    handle_add(&module->functions[i], FUNCTION);
  }
  handle_add(module, MODULE);
  *loaded = module;
  return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
  ENTER();
  REQUIRE(handle_is(module, MODULE), hipErrorInvalidHandle);
  for (size_t i = 0; i < module->object->kernel_count; i++) handle_remove(&module->functions[i], FUNCTION);
  handle_remove(module, MODULE);
  module_release(module);
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  ENTER();
  REQUIRE(function && name, hipErrorInvalidValue);
  REQUIRE(handle_is(module, MODULE), hipErrorInvalidHandle);
  for (size_t i = 0; i < module->object->kernel_count; i++) {
    if (!equal(module->functions[i].kernel->name, name)) continue;
    *function = &module->functions[i];
    return hipSuccess;
  }
  return hipErrorNotFound;
}

hipError_t hipModuleGetGlobal(void **address, size_t *size, hipModule_t module, const char *name) {
  ENTER();
  REQUIRE(name && (address || size), hipErrorInvalidValue);
  REQUIRE(handle_is(module, MODULE), hipErrorInvalidHandle);
  const Symbol *symbol = code_object_symbol(module->object, name);
  REQUIRE(symbol && symbol->is_variable, hipErrorNotFound);
  if (address) *address = (void *)symbol->address;
  if (size) *size = symbol->size;
  return hipSuccess;
}

static unsigned block_lds(const Kernel *kernel) { return kernel->object->target->generation->block_lds; }

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function) {
  ENTER();
  REQUIRE(value, hipErrorInvalidValue);
  REQUIRE(handle_is(function, FUNCTION), hipErrorInvalidHandle);
  const Kernel *kernel = function->kernel;
  switch (attribute) {
  case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = (int)kernel->max_threads; break;
  case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = (int)kernel->lds_size; break;
  case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = (int)kernel->scratch_size; break;
  case HIP_FUNC_ATTRIBUTE_NUM_REGS: *value = (int)kernel->vgprs; break;
  case HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *value = (int)(block_lds(kernel) - kernel->lds_size); break;
  default: explain("function attribute %d is not simulated", attribute); return hipErrorInvalidValue;
  }
  return hipSuccess;
}

static bool is_rdna(const Kernel *kernel) { return !kernel->object->target->generation->gfx9; }

/* HIP 6 takes every kernel for one that keeps to a single compute unit, which on RDNA is half of a multiprocessor. */
static unsigned units_in_multiprocessor(const Kernel *kernel) {
  return is_rdna(kernel) && release_is_before(7, 0) ? 2 : 1;
}

/* What HIP reckons one of those holds. It allows the LDS of one block, and ignores its granule. */
static unsigned estimated_blocks(const Kernel *kernel, unsigned threads, size_t dynamic_lds) {
  unsigned lanes = wave_size(kernel->object->target->generation);
  uint64_t by_registers = resident_waves(kernel) / units_in_multiprocessor(kernel) * lanes / round_up(threads, lanes);
  return (unsigned)smaller(by_registers, block_lds(kernel) / larger(kernel->lds_size + dynamic_lds, 1));
}

/* From 6.2 on, HIP multiplies its estimate by the number of compute units. */
static unsigned largest_cooperative_grid(const Kernel *kernel, unsigned threads, size_t dynamic_lds) {
  unsigned units = multiprocessor_count() * (release_is_before(6, 2) ? 1 : units_in_multiprocessor(kernel));
  return units * estimated_blocks(kernel, threads, dynamic_lds);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function, int threads,
                                                              size_t dynamic_lds) {
  ENTER();
  REQUIRE(blocks && threads > 0 && handle_is(function, FUNCTION), hipErrorInvalidValue);
  *blocks = threads > MAX_BLOCK_THREADS ? 0 : (int)estimated_blocks(function->kernel, (unsigned)threads, dynamic_lds);
  return hipSuccess;
}

/* The larger of the two sizes, not their sum. Before 6.4, HIP silently cuts it short. */
uint32_t dynamic_stack_size(const Device *device, const Kernel *kernel) {
  uint64_t size = larger(kernel->scratch_size, device->stack_limit);
  return (uint32_t)(release_is_before(6, 4) ? smaller(size, 16 << 10) : size);
}

static hipError_t check_shape(const Launch *launch) {
  uint64_t threads = 1;
  for (unsigned axis = 0; axis < 3; axis++) {
    REQUIRE(launch->grid[axis] && launch->block[axis] && launch->block[axis] <= MAX_BLOCK_THREADS,
            hipErrorInvalidValue);
    REQUIRE((uint64_t)launch->grid[axis] * launch->block[axis] <= UINT32_MAX, hipErrorInvalidConfiguration);
    threads *= launch->block[axis];
  }
  REQUIRE(threads <= MAX_BLOCK_THREADS && launch->dynamic_lds <= block_lds(launch->kernel), hipErrorInvalidValue);
  return hipSuccess;
}

/* As in HIP, only the bytes of listed arguments reach the kernel, whichever way they are passed. */
static hipError_t pack_arguments(const Kernel *kernel, void **pointers, void **extra, uint8_t *packed) {
  REQUIRE(!pointers || !extra, hipErrorInvalidValue);
  REQUIRE(!extra || (extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE &&
                     extra[4] == HIP_LAUNCH_PARAM_END),
          hipErrorInvalidValue);
  for (size_t i = 0; i < kernel->argument_count; i++) {
    const Argument *argument = &kernel->arguments[i];
    if (is_hidden(argument)) continue;
    if (extra && (!extra[1] || !extra[3] || argument->offset + argument->size > *(size_t *)extra[3])) {
      explain("kernel %s: the launch's buffer ends before argument %zu does", kernel->name, i);
      return hipErrorInvalidValue;
    }
    const void *value = extra ? (uint8_t *)extra[1] + argument->offset : pointers ? *pointers++ : NULL;
    REQUIRE(value, hipErrorInvalidValue);
    memcpy(packed + argument->offset, value, argument->size);
  }
  return hipSuccess;
}

hipError_t make_launch(Work *work, const hipKernelNodeParams *parameters) {
  REQUIRE(parameters && parameters->func, hipErrorInvalidValue);
  hipFunction_t function = parameters->func;
  REQUIRE(handle_is(function, FUNCTION), hipErrorInvalidDeviceFunction);
  const Kernel *kernel = function->kernel;
  dim3 grid = parameters->gridDim, block = parameters->blockDim;
  Launch launch = {
      kernel, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, .dynamic_lds = parameters->sharedMemBytes};
  TRY(check_shape(&launch));

  uint8_t *packed = allocate_poisoned(kernel->kernarg_size);
  hipError_t status = pack_arguments(kernel, parameters->kernelParams, parameters->extra, packed);
  if (status != hipSuccess) {
    free(packed);
    return status;
  }
  function_retain(function);
  *work = (Work){hipGraphNodeTypeKernel, packed, kernel->kernarg_size, .launch = launch, .function = function};
  return hipSuccess;
}

static hipError_t launch(hipStream_t stream, const hipKernelNodeParams *parameters, bool cooperative) {
  ENTER();
  hipFunction_t function = parameters->func;
  REQUIRE(handle_is(function, FUNCTION), hipErrorInvalidHandle);
  TRY(resolve_stream(&stream));
  REQUIRE(function->module->device == stream->device, hipErrorInvalidDevice);
  Work work;
  TRY(make_launch(&work, parameters));
  dim3 grid = parameters->gridDim, block = parameters->blockDim;
  unsigned room = largest_cooperative_grid(function->kernel, block.x * block.y * block.z, parameters->sharedMemBytes);
  if (!cooperative || (double)grid.x * grid.y * grid.z <= room) return submit(stream, work);
  work_dispose(&work);
  return hipErrorCooperativeLaunchTooLarge;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned dynamic_lds,
                                 hipStream_t stream, void **arguments, void **extra) {
  hipKernelNodeParams parameters = {{block_x, block_y, block_z}, extra,     function,
                                    {grid_x, grid_y, grid_z},    arguments, dynamic_lds};
  return launch(stream, &parameters, false);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned dynamic_lds,
                                            hipStream_t stream, void **arguments) {
  hipKernelNodeParams parameters = {{block_x, block_y, block_z}, NULL,      function,
                                    {grid_x, grid_y, grid_z},    arguments, dynamic_lds};
  return launch(stream, &parameters, true);
}
