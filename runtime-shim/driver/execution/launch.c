#include "driver/execution/launch.h"
#include "driver/memory/allocations.h"
#include "driver/module/lds_overflow.h"
#include "driver/module/stack.h"
#include "driver/module/variants.h"
#include "services/services.h"

#include <string.h>

static CUresult check_shape(const Function *function, dim3 grid, dim3 block) {
  const Signature *signature = function->kernel->signature;
  REQUIRE(grid.x - 1 < INT32_MAX && grid.y - 1 < MAX_GRID_YZ && grid.z - 1 < MAX_GRID_YZ);
  REQUIRE(block.x - 1 < MAX_BLOCK_THREADS && block.y - 1 < MAX_BLOCK_THREADS && block.z - 1 < MAX_BLOCK_Z);
  const uint32_t *required = signature->reqntid;
  REQUIRE(!required[0] || (block.x == required[0] && block.y == required[1] && block.z == required[2]));
  uint32_t threads = block.x * block.y * block.z;
  REQUIRE(threads <= signature->max_threads);
  if (threads > function->record->max_threads) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  if ((uint64_t)grid.x * block.x <= UINT32_MAX) return CUDA_SUCCESS;
  log_line("kernel %.2000s is launched with %u blocks of %u threads along x; an AMD GPU takes fewer than 2^32 threads",
           signature->name, grid.x, block.x);
  return CUDA_ERROR_INVALID_VALUE;
}

static CUresult pack_buffer(const Signature *signature, void **extra, char *bytes) {
  const void *buffer = NULL;
  const size_t *size = NULL;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    REQUIRE(extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER || extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
      buffer = extra[1];
    else
      size = extra[1];
  }
  if (signature->parameter_count == 0) return CUDA_SUCCESS;
  REQUIRE(buffer && size && *size > 0);
  if (*size > signature->parameter_bytes) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  memcpy(bytes, buffer, *size);
  return CUDA_SUCCESS;
}

static CUresult pack_params(const Signature *signature, void **params, char *bytes) {
  REQUIRE(params || signature->parameter_count == 0);
  for (uint32_t i = 0; i < signature->parameter_count; i++) {
    Parameter parameter = signature->parameters[i];
    REQUIRE(params[i]);
    /* Constant sizes become plain moves. */
    if (parameter.size == 8)
      memcpy(bytes + parameter.offset, params[i], 8);
    else if (parameter.size == 4)
      memcpy(bytes + parameter.offset, params[i], 4);
    else
      memcpy(bytes + parameter.offset, params[i], parameter.size);
  }
  return CUDA_SUCCESS;
}

/* A window stays empty unless its argument points into the memory of the device that runs the kernel. */
static void pack_windows(const Function *function, char *bytes) {
  const KernelRecord *record = function->record;
  for (size_t i = 0; i < record->window_count; i++) {
    CUdeviceptr address = 0;
    memcpy(&address, bytes + record->windows[i], sizeof address);
    Allocation found;
    if (!allocation_find(address, &found) || is_host_memory(&found) || found.kind == MEMORY_MANAGED) continue;
    if (found.is_imported || found.device != function->context->device->ordinal) continue;
    DeviceWindow window = {found.base, found.size};
    memcpy(bytes + windows_offset(record) + i * sizeof window, &window, sizeof window);
  }
}

CUresult launch_prepare(Function *function, const Launch *launch, CUdeviceptr grid_workspace, Arguments *arguments) {
  const Signature *signature = function->kernel->signature;
  TRY(check_shape(function, launch->grid, launch->block));
  REQUIRE(launch->shared == 0 || launch->shared <= function_max_dynamic_shared(function));
  REQUIRE(!launch->params || !launch->extra);
  Variant variant = variant_for(function, launch->block, launch->shared);
  if (variant != VARIANT_USUAL) TRY(function_variant(function, variant, &function));
  if (function->record->has_dynamic_stack) TRY(function_with_stack(function, &function));
  uint32_t width = function->record->aligned_width;
  arguments->function = function;
  arguments->hip = width && launch->block.x % width != 0 ? function->general : function->hip;
  arguments->block = launch->block;
  arguments->block.y *= rows_per_row(function->record);
  /* A kernel that cannot reach its dynamic bytes gets as many as fit. Programs ask for them to limit occupancy. */
  bool overflows = variant == VARIANT_LDS_OVERFLOW || variant == VARIANT_GENERAL_OVERFLOW;
  arguments->dynamic_lds = overflows ? 0 : (unsigned)smaller(launch->shared, free_lds(function));

  uint32_t info_offset = function->record->launch_info;
  arguments->size = info_offset == NO_LAUNCH_INFO ? signature->parameter_bytes : info_offset + sizeof(LaunchInfo);
  memset(arguments->bytes, 0, arguments->size);
  if (launch->extra)
    TRY(pack_buffer(signature, launch->extra, arguments->bytes));
  else
    TRY(pack_params(signature, launch->params, arguments->bytes));
  if (info_offset != NO_LAUNCH_INFO) {
    LaunchInfo info = {.grid_workspace = grid_workspace, .dynamic_shared = launch->shared};
    memcpy(arguments->bytes + info_offset, &info, sizeof info);
    pack_windows(function, arguments->bytes);
  }
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, arguments->bytes, HIP_LAUNCH_PARAM_BUFFER_SIZE, &arguments->size,
                   HIP_LAUNCH_PARAM_END};
  memcpy(arguments->extra, extra, sizeof extra);
  return CUDA_SUCCESS;
}

CUresult launch_dispatch(const Launch *launch, hipStream_t stream, Arguments *arguments) {
  dim3 grid = launch->grid, block = arguments->block;
  return HIP(hipModuleLaunchKernel, arguments->hip, grid.x, grid.y, grid.z, block.x, block.y, block.z,
             arguments->dynamic_lds, stream, NULL, arguments->extra);
}

CUresult launch_function(Function *function, const Launch *launch, Stream *stream, bool is_cooperative) {
  Arguments arguments;
  if (is_cooperative) return launch_cooperatively(function, launch, stream, &arguments);
  if (function->record->is_parent) return launch_nested(function, launch, stream, &arguments);
  TRY(launch_prepare(function, launch, 0, &arguments));
  return launch_dispatch(launch, stream->hip, &arguments);
}

static CUresult launch_on(CUstream stream_handle, CUfunction handle, const Launch *launch, bool is_cooperative) {
  Stream *stream = NULL;
  Function *function = NULL;
  TRY(enter_stream(stream_handle, &stream));
  TRY(function_resolve(handle, stream->context, &function));
  services_print(stream->context);
  if (stream_is_capturing(stream)) return capture_kernel(stream, function, launch, is_cooperative);
  return launch_function(function, launch, stream, is_cooperative);
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared, CUstream stream, void **params,
                        void **extra) {
  Launch launch = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, params, extra};
  return launch_on(stream, handle, &launch, false);
}

CUresult cuLaunchCooperativeKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                   CUstream stream, void **params) {
  Launch launch = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, params, NULL};
  return launch_on(stream, handle, &launch, true);
}

static CUresult read_attribute(const CUlaunchAttribute *attribute, bool *is_cooperative) {
  const unsigned *value = attribute->value;
  switch (attribute->id) {
  case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: *is_cooperative = value[0] != 0; return CUDA_SUCCESS;
  case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
    return (value[0] | value[1] | value[2]) <= 1 ? CUDA_SUCCESS : UNSUPPORTED("CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION");
  case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT: return UNSUPPORTED("CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT");
  case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT: return UNSUPPORTED("CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT");
  case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
    return UNSUPPORTED("CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE");
  case CU_LAUNCH_ATTRIBUTE_SHARED_MEMORY_MODE:
    return value[0] ? UNSUPPORTED("CU_LAUNCH_ATTRIBUTE_SHARED_MEMORY_MODE") : CUDA_SUCCESS;
  /* The others tune caches and scheduling, or allow an overlap that need not happen. */
  default: return constant_name("CUlaunchAttributeID", attribute->id) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction handle, void **params, void **extra) {
  TRY(enter_driver());
  REQUIRE(config && (config->attrs || config->numAttrs == 0));
  bool is_cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; i++) TRY(read_attribute(&config->attrs[i], &is_cooperative));
  Launch launch = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                   {config->blockDimX, config->blockDimY, config->blockDimZ},
                   config->sharedMemBytes,
                   params,
                   extra};
  return launch_on(config->hStream, handle, &launch, is_cooperative);
}
