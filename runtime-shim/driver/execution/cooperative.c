/* Cooperative launches, whose blocks may wait for each other and so must all be resident at once. */
#include "driver/execution/launch.h"
#include "driver/memory/allocations.h"

#include <stdlib.h>

#define GRID_WORKSPACE_BYTES 256

static Lock lock = LOCK_INITIALIZER;

/* A grid barrier leaves its workspace ready for the next, and a stream runs one grid at a time. */
static CUresult provide_workspace(Stream *stream) {
  CUdeviceptr workspace = stream->workspace;
  if (!workspace) TRY(internal_allocate(stream->context, GRID_WORKSPACE_BYTES, &workspace));
  stream->workspace = workspace;
  return CUDA_SUCCESS;
}

/* HIP's cooperative launch takes no buffer, only a pointer for each parameter, and for each that we add. */
static CUresult dispatch_cooperatively(const Launch *launch, hipStream_t stream, Arguments *arguments) {
  const Function *function = arguments->function;
  const Signature *signature = function->kernel->signature;
  void **pointers = calloc(signature->parameter_count + 2, sizeof(void *));
  if (!pointers) return CUDA_ERROR_OUT_OF_MEMORY;
  for (uint32_t i = 0; i < signature->parameter_count; i++)
    pointers[i] = arguments->bytes + signature->parameters[i].offset;
  const KernelRecord *record = function->record;
  void **next = pointers + signature->parameter_count;
  if (record->window_count > 0) *next++ = arguments->bytes + windows_offset(record);
  if (record->launch_info != NO_LAUNCH_INFO) *next = arguments->bytes + record->launch_info;
  dim3 grid = launch->grid, block = launch->block;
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

CUresult launch_cooperatively(Function *function, const Launch *launch, Stream *stream, Arguments *arguments) {
  const Device *device = stream->context->device;
  if (!ATTRIBUTE(device, COOPERATIVE_LAUNCH)) return UNSUPPORTED("cooperative launch on this GPU");
  if (!stream->workspace) TRY(LOCKED(&code_lock, provide_workspace(stream)));
  TRY(launch_prepare(function, launch, stream->workspace, arguments));
  dim3 grid = launch->grid, block = launch->block;
  int resident = 0;
  TRY(function_occupancy(function, (int)(block.x * block.y * block.z), launch->shared, &resident));
  if ((uint64_t)grid.x * grid.y * grid.z > (uint64_t)resident * (uint64_t)ATTRIBUTE(device, MULTIPROCESSOR_COUNT)) {
    return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
  }
  /* HIP 6 would run a cooperative launch at once instead of capturing it. The grid fits, so a plain one will do. */
  if (stream_is_capturing(stream)) return launch_dispatch(launch, stream->hip, arguments);
  return LOCKED(&lock, dispatch_in_turn(launch, stream, arguments));
}
