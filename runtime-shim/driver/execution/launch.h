/* Checking a launch and packing its arguments, for streams and for graph nodes. */
#pragma once

#include "driver/execution/stream.h"
#include "driver/module/function.h"

typedef struct {
  dim3 grid, block;
  unsigned shared;
  /* The program's arguments: a pointer to each in `params`, or one buffer in `extra`. */
  void **params, **extra;
} Launch;

/* docs/store-format.md, "Launch information". */
typedef struct {
  uint64_t grid_workspace;
  uint32_t dynamic_shared, reserved;
} LaunchInfo;

/* docs/store-format.md, "Windows of device memory". */
typedef struct {
  uint64_t start, size;
} DeviceWindow;

static inline size_t windows_offset(const KernelRecord *record) {
  return record->launch_info - record->window_count * sizeof(DeviceWindow);
}

/* The block that HIP launches has this many rows for each of the program's: docs/store-format.md, "Half waves". */
static inline unsigned rows_per_row(const KernelRecord *record) { return record->has_half_waves ? 2 : 1; }

/* Meant for the stack, and not to be initialised or copied: `extra` points into it. */
typedef struct {
  /* For HIP: the build that suits the launch, its block, and the shared bytes to add to it. */
  const Function *function;
  hipFunction_t hip;
  dim3 block;
  unsigned dynamic_lds;
  void *extra[5];
  size_t size;
  _Alignas(16) char bytes[MAX_PARAMETER_BYTES + 4 + sizeof(LaunchInfo)];
} Arguments;

CUresult launch_prepare(Function *function, const Launch *launch, CUdeviceptr grid_workspace, Arguments *arguments);
CUresult launch_dispatch(const Launch *launch, hipStream_t stream, Arguments *arguments);

/* Each prepares the launch, and dispatches it. The second is for a kernel whose record has `is_parent`. */
CUresult launch_cooperatively(Function *function, const Launch *launch, Stream *stream, Arguments *arguments);
CUresult launch_nested(Function *function, const Launch *launch, Stream *stream, Arguments *arguments);
/* Whether the kernel can be launched cooperatively, in a shape that launch_prepare has accepted. */
CUresult cooperative_check(const Function *function, const Launch *launch);

/* Launches in whichever way the kernel needs, on a stream that is not capturing. */
CUresult launch_function(Function *function, const Launch *launch, Stream *stream, bool is_cooperative);
/* Adds the launch to the stream's capture. */
CUresult capture_kernel(Stream *stream, Function *function, const Launch *launch, bool is_cooperative);
