#include "driver/execution/steering.h"

#include <stdlib.h>

#define SIDE_PRIORITY 1

typedef struct Task {
  SteeringJob job;
  void *data;
  Context *context;
  hipEvent_t reached;
  struct Task *next;
} Task;

/* A thread and a side stream, for one of HIP's streams. They last as long as that does, which is for ever. */
typedef struct Helm {
  const Device *device;
  hipStream_t steered;
  HipStream *side;
  /* How many tasks are done. The GPU polls it. */
  _Atomic uint64_t *done;
  uint64_t queued;
  /* Held while a task is queued in HIP, so that the stream and the thread agree on the order. */
  Lock queueing;
  Task *first, *last;
  struct Helm *next;
} Helm;

/* It covers the list of helms and their tasks, and is never held across a call that may wait for the GPU. */
static Lock lock = LOCK_INITIALIZER;
static Condition changed = CONDITION_INITIALIZER;
static Helm *helms;
static atomic_bool is_stopping;

static CUresult after_wait(Context *context, CUresult waited) {
  TRY(context_after_wait(context, waited));
  return is_stopping ? CUDA_ERROR_DEINITIALIZED : context->sticky;
}

CUresult steering_wait(Stream *side) { return after_wait(side->context, HIP(hipStreamSynchronize, side->hip)); }

static void perform(const Helm *helm, const Task *task) {
  Context *context = task->context;
  Stream side = {.context = context,
                 .hip = helm->side->hip,
                 .own = helm->side,
                 .flags = CU_STREAM_NON_BLOCKING,
                 .priority = SIDE_PRIORITY};
  CUresult status = device_use(helm->device);
  if (status == CUDA_SUCCESS) status = after_wait(context, HIP(hipEventSynchronize, task->reached));
  status = task->job(&side, status, task->data);
  CUresult waited = steering_wait(&side);
  atomic_compare_exchange_strong(&context->sticky, &(CUresult){CUDA_SUCCESS}, status == CUDA_SUCCESS ? waited : status);
  hip.hipEventDestroy(task->reached);
}

static _Noreturn void serve(void *data) {
  Helm *helm = data;
  lock_acquire(&lock);
  for (;;) {
    while (!helm->first) condition_wait(&changed, &lock);
    Task *task = helm->first;
    lock_release(&lock);
    perform(helm, task);
    lock_acquire(&lock);
    ++*helm->done;
    helm->first = task->next;
    free(task);
    condition_broadcast(&changed);
  }
}

/* At exit, no thread may be left inside HIP, and no stream left waiting. */
static void stop(void) {
  if (enter_driver() != CUDA_SUCCESS) return;
  is_stopping = true;
  lock_acquire(&lock);
  for (const Helm *helm = helms; helm; helm = helm->next) {
    while (helm->first) condition_wait(&changed, &lock);
  }
  lock_release(&lock);
}

static CUresult start(Helm *helm) {
  void *done = NULL;
  TRY(hip_stream_take((StreamKind){helm->device, hipStreamNonBlocking, SIDE_PRIORITY, false}, &helm->side));
  TRY(HIP(hipHostMalloc, &done, sizeof *helm->done, hipHostMallocMapped | hipHostMallocCoherent));
  helm->done = done;
  *helm->done = 0;
  return thread_start(serve, helm) ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}

static CUresult provide_helm(const Stream *stream, Helm **found) {
  static Lock making = LOCK_INITIALIZER;
  const Device *device = stream->context->device;
  CUresult status = CUDA_SUCCESS;
  lock_acquire(&making);
  Helm *helm = helms;
  while (helm && (helm->device != device || helm->steered != stream->hip)) helm = helm->next;
  bool is_new = !helm;
  if (is_new) helm = malloc(sizeof *helm);
  if (is_new && helm) {
    *helm = (Helm){.device = device, .steered = stream->hip, .queueing = LOCK_INITIALIZER, .next = helms};
    status = start(helm);
    if (status == CUDA_SUCCESS) {
      if (!helms) atexit(stop);
      lock_acquire(&lock);
      helms = helm;
      lock_release(&lock);
    } else {
      if (helm->side) hip_stream_release(helm->side);
      free(helm);
    }
  }
  lock_release(&making);
  TRY(status);
  *found = helm;
  return helm ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult enqueue(Helm *helm, Task *task) {
  TRY(HIP(hipEventRecord, task->reached, helm->steered));
  TRY(HIP(hipStreamWaitValue64, helm->steered, (void *)helm->done, helm->queued + 1, hipStreamWaitValueGte,
          UINT64_MAX));
  helm->queued++;
  lock_acquire(&lock);
  *(helm->first ? &helm->last->next : &helm->first) = task;
  helm->last = task;
  condition_broadcast(&changed);
  lock_release(&lock);
  return CUDA_SUCCESS;
}

CUresult steer_now(Stream *stream, SteeringJob job, void *data) { return job(stream, steering_wait(stream), data); }

CUresult steer(Stream *stream, SteeringJob job, void *data) {
  if (stream->priority == SIDE_PRIORITY) return steer_now(stream, job, data);
  Helm *helm = NULL;
  Task *task = malloc(sizeof *task);
  if (!task) return job(stream, CUDA_ERROR_OUT_OF_MEMORY, data);
  *task = (Task){job, data, stream->context, NULL, NULL};
  CUresult status = provide_helm(stream, &helm);
  if (status == CUDA_SUCCESS) status = HIP(hipEventCreateWithFlags, &task->reached, hipEventDisableTiming);
  if (status == CUDA_SUCCESS) status = LOCKED(&helm->queueing, enqueue(helm, task));
  if (status == CUDA_SUCCESS) return status;
  if (task->reached) hip.hipEventDestroy(task->reached);
  free(task);
  return job(stream, status, data);
}
