/* Where a grid leaves the launches and copies that it asks for. docs/store-format.md, "The launch queue". It lies in
   host memory, because a steering job cannot copy to or from the host. Only its counters lie on the device. */
#pragma once

#include "driver/execution/stream.h"
#include "driver/module/children.h"

#define PENDING_LAUNCHES CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT

/* In place of a child's number. The parameters of both are a Copy, whose source in a fill is the value. */
#define RECORD_COPY UINT32_MAX
#define RECORD_FILL (UINT32_MAX - 1)

/* The parameters follow it. */
typedef struct {
  dim3 grid, block;
  uint32_t child, shared, is_tail, reserved[7];
} LaunchRecord;

typedef struct LaunchQueue {
  /* It serves one grid at a time, so its user holds this. */
  Lock turn;
  struct QueueMemory *memory;
  size_t record_bytes;
  CUdeviceptr counters;
} LaunchQueue;

/* Makes the queue, or a larger one if `launches` need it. Needs the code lock, and no grid may be using it. */
CUresult launch_queue_open(LaunchQueue *queue, Context *context, CUdeviceptr counters, size_t launches);
void launch_queue_close(LaunchQueue *queue);

/* Readies it for the stream's next grid. Without `has_room`, each of that grid's launches fails. */
CUresult launch_queue_begin(LaunchQueue *queue, const Stream *stream, const Children *children, bool has_room);

/* Once the grid has ended, calls `take` for each record in the order of launching, with the bytes left after it. */
CUresult launch_queue_read(LaunchQueue *queue, CUresult (*take)(const LaunchRecord *, size_t room, void *data),
                           void *data);
