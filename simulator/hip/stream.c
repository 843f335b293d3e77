#include "hip/stream.h"
#include "support/host.h"

#include "hip/capture.h"
#include "hip/graph.h"

#include <stdlib.h>
#include <time.h>

/* Work starts by itself after this long, for a program that waits by other means, such as polling mapped memory. */
#define GRACE_NANOSECONDS UINT64_C(500000000)

struct Command {
  Work work;
  uint64_t deadline;
  Command *next;
};

hipStream_t all_streams;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static int waiting_host_threads;

static bool reached(Point point) { return !point.stream || point.stream->completed >= point.count; }

bool poll_point(Point point) {
  if (reached(point)) return true;
  if (point.stream->released < point.count) {
    point.stream->released = point.count;
    pthread_cond_signal(&point.stream->wake);
  }
  return false;
}

static void wait_for(Point point) {
  while (!poll_point(point)) pthread_cond_wait(&progress, &runtime_lock);
}

void await_point(Point point) {
  waiting_host_threads++;
  wait_for(point);
  waiting_host_threads--;
}

static Point tail_of(hipStream_t stream) { return (Point){stream, stream->submitted}; }

void await_device(const Device *device) {
  for (hipStream_t stream = all_streams; stream; stream = stream->next)
    if (stream->device == device) poll_point(tail_of(stream));
  for (hipStream_t stream = all_streams; stream; stream = stream->next)
    if (stream->device == device) await_point(tail_of(stream));
}

static bool is_any_stream_writing(void) {
  hipStream_t stream = all_streams;
  while (stream && !stream->is_writing) stream = stream->next;
  return stream;
}

void await_no_writer(void) {
  while (is_any_stream_writing()) pthread_cond_wait(&progress, &runtime_lock);
}

void release_all_streams(void) {
  pthread_mutex_lock(&runtime_lock);
  for (hipStream_t stream = all_streams; stream; stream = stream->next) poll_point(tail_of(stream));
  pthread_mutex_unlock(&runtime_lock);
}

static bool host_is_stuck(void) {
  pthread_mutex_lock(&runtime_lock);
  bool stuck = waiting_host_threads > 0;
  for (hipStream_t stream = all_streams; stream; stream = stream->next)
    stuck &= !stream->in_host_work && (!stream->first || stream->completed < stream->released);
  pthread_mutex_unlock(&runtime_lock);
  return stuck;
}

static void perform_unlocked(Work *work) {
  if (work->type == hipGraphNodeTypeKernel) {
    work->launch.arguments = work->buffer;
    run_kernel(&work->launch, host_is_stuck);
  } else if (work->type == hipGraphNodeTypeMemcpy) {
    perform_copy(&work->copy);
  } else if (work->type == hipGraphNodeTypeMemset) {
    perform_fill(&work->fill);
  } else if (work->callback) {
    work->callback(work->callback_stream, hipSuccess, work->host.userData);
  } else {
    work->host.fn(work->buffer ? work->buffer : work->host.userData);
  }
}

static void stamp(hipEvent_t event, Point point) {
  if (handle_is(event, EVENT) && event->point.stream == point.stream && event->point.count == point.count)
    event->time = nanoseconds();
}

static void perform(hipStream_t stream, Work *work) {
  switch (work->type) {
  case hipGraphNodeTypeWaitEvent: wait_for(work->point); break;
  case hipGraphNodeTypeEventRecord: stamp(work->event, work->point); break;
  default:
    stream->in_host_work = work->type != hipGraphNodeTypeKernel;
    stream->is_writing = work->type != hipGraphNodeTypeHost || (work->buffer && !work->only_waits);
    pthread_mutex_unlock(&runtime_lock);
    perform_unlocked(work);
    pthread_mutex_lock(&runtime_lock);
    stream->in_host_work = stream->is_writing = false;
    break;
  }
}

static void await_release(hipStream_t stream) {
  while (!stream->first) pthread_cond_wait(&stream->wake, &runtime_lock);
  while (stream->completed >= stream->released) {
    if (!wait_until(&stream->wake, &runtime_lock, stream->first->deadline)) stream->released = stream->submitted;
  }
}

static _Noreturn void *serve(void *argument) {
  hipStream_t stream = argument;
  pthread_mutex_lock(&runtime_lock);
  for (;;) {
    await_release(stream);
    Command *command = stream->first;
    select_device(stream->device->index);
    perform(stream, &command->work);
    stream->first = command->next;
    stream->completed++;
    work_dispose(&command->work);
    free(command);
    pthread_cond_broadcast(&progress);
  }
}

static void append(hipStream_t stream, Work work) {
  if (!stream->has_thread) {
    pthread_t thread;
    if (!start_thread(&thread, serve, stream)) fatal("cannot start a thread for a stream");
    pthread_detach(thread);
    stream->has_thread = true;
  }
  Command *command = duplicate(&(Command){work, nanoseconds() + GRACE_NANOSECONDS, NULL}, sizeof *command);
  if (stream->first) {
    stream->last->next = command;
  } else {
    stream->first = command;
    pthread_cond_signal(&stream->wake);
  }
  stream->last = command;
  stream->submitted++;
}

static bool is_null(hipStream_t stream) { return stream == stream->device->null_stream; }

/* The null stream and the blocking streams of its device each wait for the other's earlier work. */
Point end_of(hipStream_t stream) {
  if (stream->flags & hipStreamNonBlocking) return tail_of(stream);
  for (hipStream_t other = all_streams; other; other = other->next) {
    bool ordered = other->device == stream->device && !(other->flags & hipStreamNonBlocking);
    if (ordered && is_null(other) != is_null(stream) && !reached(tail_of(other)))
      append(stream, (Work){hipGraphNodeTypeWaitEvent, .point = tail_of(other)});
  }
  return tail_of(stream);
}

void enqueue(hipStream_t stream, Work work) {
  if (work.type == hipGraphNodeTypeGraph) graph_enqueue(work.child, stream);
  bool on_event = (work.type == hipGraphNodeTypeWaitEvent && work.event) || work.type == hipGraphNodeTypeEventRecord;
  if (work.type == hipGraphNodeTypeGraph || work.type == hipGraphNodeTypeEmpty ||
      (on_event && !handle_is(work.event, EVENT))) {
    work_dispose(&work);
    return;
  }
  end_of(stream);
  if (work.type == hipGraphNodeTypeKernel) {
    work.launch.dynamic_stack = dynamic_stack_size(stream->device, work.launch.kernel);
    work.launch.device_mask = device_mask_of(stream->device);
  }
  if (work.type == hipGraphNodeTypeEventRecord) {
    work.event->point = (Point){stream, stream->submitted + 1};
    work.event->capture_id = 0;
  }
  if (on_event) work.point = work.event->point;
  append(stream, work);
}

hipError_t submit(hipStream_t stream, Work work) {
  hipError_t status = stream->capture   ? capture_status(stream)
                      : is_null(stream) ? forbid_implicit_order(stream->device)
                                        : hipSuccess;
  if (status != hipSuccess)
    work_dispose(&work);
  else if (stream->capture)
    capture_work(stream, work);
  else
    enqueue(stream, work);
  return status;
}

hipStream_t stream_create(Device *device, unsigned flags, int priority) {
  hipStream_t stream = all_streams;
  while (stream && (stream->in_use || stream->first)) stream = stream->next;
  if (!stream) {
    stream = allocate(sizeof *stream);
    create_timed_condition(&stream->wake);
    stream->next = all_streams;
    all_streams = stream;
  }
  stream->device = device;
  stream->flags = flags;
  stream->priority = priority;
  stream->in_use = true;
  return stream;
}

hipError_t resolve_stream(hipStream_t *stream) {
  if (*stream) return handle_is(*stream, STREAM) ? hipSuccess : hipErrorContextIsDestroyed;
  Device *device = current_device();
  if (!device->null_stream) device->null_stream = stream_create(device, 0, 0);
  *stream = device->null_stream;
  return hipSuccess;
}
