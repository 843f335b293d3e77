#include "driver/execution/hip_streams.h"

#include <stdlib.h>

/* With this many released streams of a kind still at work, the oldest is waited for instead of making another. */
#define MAX_DRAINING 64

static Lock lock = LOCK_INITIALIZER;
static HipStream *_Atomic all;
static HipStream *unused;

static bool is_of_kind(const HipStream *stream, StreamKind kind) {
  StreamKind own = stream->kind;
  return own.device == kind.device && own.flags == kind.flags && own.priority == kind.priority &&
         own.is_stand_in == kind.is_stand_in;
}

static HipStream *take_unused(StreamKind kind) {
  int draining = 0;
  for (HipStream **link = &unused; *link; link = &(*link)->next_unused) {
    HipStream *stream = *link;
    if (!is_of_kind(stream, kind)) continue;
    if (!kind.is_stand_in && hip.hipStreamQuery(stream->hip) != hipSuccess && ++draining < MAX_DRAINING) continue;
    *link = stream->next_unused;
    return stream;
  }
  return NULL;
}

static CUresult follow(hipStream_t follower, hipStream_t leader) {
  hipEvent_t event = NULL;
  TRY(HIP(hipEventCreateWithFlags, &event, hipEventDisableTiming));
  CUresult status = HIP(hipEventRecord, event, leader);
  if (status == CUDA_SUCCESS) status = HIP(hipStreamWaitEvent, follower, event, 0);
  hip.hipEventDestroy(event);
  return status;
}

CUresult hip_stream_take(StreamKind kind, HipStream **stream) {
  lock_acquire(&lock);
  *stream = take_unused(kind);
  lock_release(&lock);
  if (*stream) return kind.is_stand_in ? CUDA_SUCCESS : HIP(hipStreamSynchronize, (*stream)->hip);

  HipStream *made = calloc(1, sizeof *made);
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  CUresult status = HIP(hipStreamCreateWithPriority, &made->hip, kind.flags, kind.priority);
  if (status != CUDA_SUCCESS) {
    free(made);
    return status;
  }
  made->kind = kind;
  while (!atomic_compare_exchange_weak(&all, &made->next, made)) continue;
  *stream = made;
  return kind.device->barrier && !kind.is_stand_in ? follow(made->hip, kind.device->barrier) : CUDA_SUCCESS;
}

void hip_stream_release(HipStream *stream) {
  lock_acquire(&lock);
  stream->next_unused = unused;
  unused = stream;
  lock_release(&lock);
}

static bool does_work_on(const HipStream *stream, const Device *device) {
  return stream->kind.device == device && !stream->kind.is_stand_in;
}

/* From HIP 6.2 on, hipDeviceSynchronize invalidates every capture in the process, whatever its device and mode, and
   another thread may begin one at any moment. */
CUresult device_wait(const Device *device) {
  for (const HipStream *stream = all; stream; stream = stream->next) {
    if (does_work_on(stream, device)) TRY(HIP(hipStreamSynchronize, stream->hip));
  }
  return HIP(hipStreamSynchronize, NULL);
}

CUresult stream_follow_device(hipStream_t stream, const Device *device) {
  for (const HipStream *other = all; other; other = other->next) {
    if (does_work_on(other, device) && other->hip != stream) TRY(follow(stream, other->hip));
  }
  return follow(stream, NULL);
}

static CUresult provide_barrier(Device *device) {
  hipStream_t made = NULL;
  if (device->barrier) return CUDA_SUCCESS;
  TRY(HIP(hipStreamCreateWithPriority, &made, hipStreamNonBlocking, 0));
  device->barrier = made;
  return CUDA_SUCCESS;
}

CUresult device_follow_stream(Device *device, hipStream_t stream) {
  TRY(LOCKED(&lock, provide_barrier(device)));
  TRY(follow(device->barrier, stream));
  for (const HipStream *other = all; other; other = other->next) {
    if (does_work_on(other, device)) TRY(follow(other->hip, device->barrier));
  }
  return follow(NULL, device->barrier);
}
