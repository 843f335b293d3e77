/* Cooperative launches, whose blocks may wait for each other and so must all be resident at once. */
#include "driver/execution/launch.h"
#include "driver/memory/allocations.h"

#include <stdlib.h>

#define GRID_WORKSPACE_BYTES 256

static Lock lock = LOCK_INITIALIZER;

/* A grid barrier leaves its workspace ready for the next, and grids take turns. */
static CUresult provide_workspace(Context *context) {
  CUdeviceptr workspace = context->workspace;
  if (!workspace) TRY(internal_allocate(context, GRID_WORKSPACE_BYTES, &workspace));
  context->workspace = workspace;
  return CUDA_SUCCESS;
}

/* HIP's cooperative launch takes no buffer, only a pointer for each parameter, and for each that we add. */
static CUresult dispatch_cooperatively(const Launch *launch, hipStream_t stream, Arguments *arguments) {
  const Function *function = arguments->function;
  const Signature *signature = function->kernel->signature;
  void **pointers = calloc(signature->all_parameter_count + 2, sizeof(void *));
  if (!pointers) return CUDA_ERROR_OUT_OF_MEMORY;
  for (uint32_t i = 0; i < signature->all_parameter_count; i++)
    pointers[i] = arguments->bytes + signature->all_parameters[i].offset;
  const KernelRecord *record = function->record;
  void **next = pointers + signature->all_parameter_count;
  if (record->window_count > 0) *next++ = arguments->bytes + windows_offset(record);
  if (record->launch_info != NO_LAUNCH_INFO) *next = arguments->bytes + record->launch_info;
  dim3 grid = launch->grid, block = arguments->block;
  CUresult status = HIP(hipModuleLaunchCooperativeKernel, arguments->hip, grid.x, grid.y, grid.z, block.x, block.y,
                        block.z, arguments->dynamic_lds, stream, pointers);
  free(pointers);
  return status;
}

static CUresult follow(hipStream_t later, hipStream_t earlier, hipEvent_t event) {
  TRY(HIP(hipEventRecord, event, earlier));
  return HIP(hipStreamWaitEvent, later, event, 0);
}

/* On RDNA, HIP refuses some grids that fit: 6.0 and 6.1 count half of each multiprocessor, 6.2 and 6.3 count the halves
   apart, and 7 counts half of its LDS. Such a grid is launched plainly. Two grids that each held part of the GPU would
   wait for ever, so all of a device's take turns on one stream. */
static CUresult dispatch_in_turn(const Launch *launch, const Stream *stream, Arguments *arguments) {
  Device *device = stream->context->device;
  if (!device->cooperative_stream)
    TRY(HIP(hipStreamCreateWithPriority, &device->cooperative_stream, hipStreamNonBlocking, 0));
  if (!device->cooperative_event) TRY(HIP(hipEventCreateWithFlags, &device->cooperative_event, hipEventDisableTiming));
  hipStream_t turns = device->cooperative_stream;
  TRY(follow(turns, stream->hip, device->cooperative_event));
  CUresult status = dispatch_cooperatively(launch, turns, arguments);
  TRY(status == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE ? launch_dispatch(launch, turns, arguments) : status);
  return follow(stream->hip, turns, device->cooperative_event);
}

CUresult cooperative_check(const Function *function, const Launch *launch) {
  const Device *device = function->context->device;
  if (function->record->is_parent) return CUDA_ERROR_NOT_PERMITTED;
  if (!ATTRIBUTE(device, COOPERATIVE_LAUNCH)) return UNSUPPORTED("cooperative launch on this GPU");
  dim3 grid = launch->grid, block = launch->block;
  int resident = 0;
  TRY(function_occupancy(function, (int)(block.x * block.y * block.z), launch->shared, &resident));
  uint64_t most = (uint64_t)resident * (uint64_t)ATTRIBUTE(device, MULTIPROCESSOR_COUNT);
  return (uint64_t)grid.x * grid.y * grid.z > most ? CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE : CUDA_SUCCESS;
}

CUresult launch_cooperatively(Function *function, const Launch *launch, Stream *stream, Arguments *arguments) {
  Context *context = stream->context;
  if (!context->workspace) TRY(LOCKED(&code_lock, provide_workspace(context)));
  TRY(launch_prepare(function, launch, context->workspace, arguments));
  TRY(cooperative_check(function, launch));
  return LOCKED(&lock, dispatch_in_turn(launch, stream, arguments));
}
