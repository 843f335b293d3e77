#include "hip/capture.h"

#include <stdlib.h>

enum { LEAST_PRIORITY = 1, GREATEST_PRIORITY = -1 };

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least) *least = LEAST_PRIORITY;
  if (greatest) *greatest = GREATEST_PRIORITY;
  return hipSuccess;
}

hipError_t hipDeviceSynchronize(void) {
  ENTER();
  TRY(forbid_in_any_capture(hipErrorStreamCaptureUnsupported));
  await_device(current_device());
  return hipSuccess;
}

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
  ENTER();
  REQUIRE(stream && flags <= hipStreamNonBlocking, hipErrorInvalidValue);
  *stream = stream_create(current_device(), flags, (priority > 0) - (priority < 0));
  handle_add(*stream, STREAM);
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}
hipError_t hipStreamCreate(hipStream_t *stream) { return hipStreamCreateWithPriority(stream, 0, 0); }

hipError_t hipStreamDestroy(hipStream_t stream) {
  ENTER();
  REQUIRE(stream, hipErrorInvalidHandle);
  TRY(resolve_stream(&stream));
  capture_abandon(stream);
  handle_remove(stream, STREAM);
  stream->in_use = false;
  return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags) {
  ENTER();
  REQUIRE(flags, hipErrorInvalidValue);
  TRY(resolve_stream(&stream));
  *flags = stream->flags;
  return hipSuccess;
}

hipError_t hipStreamGetPriority(hipStream_t stream, int *priority) {
  ENTER();
  REQUIRE(priority, hipErrorInvalidValue);
  TRY(resolve_stream(&stream));
  *priority = stream->priority;
  return hipSuccess;
}

static hipError_t observable_end(hipStream_t stream, Point *end) {
  bool is_null = !stream;
  TRY(resolve_stream(&stream));
  if (stream->capture) return capture_invalidate(stream->capture, hipErrorStreamCaptureUnsupported);
  TRY(is_null ? forbid_implicit_order(stream->device) : forbid_wait());
  *end = end_of(stream);
  return hipSuccess;
}

hipError_t hipStreamQuery(hipStream_t stream) {
  ENTER();
  Point end = {0};
  TRY(observable_end(stream, &end));
  return poll_point(end) ? hipSuccess : hipErrorNotReady;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  ENTER();
  Point end = {0};
  TRY(observable_end(stream, &end));
  await_point(end);
  return hipSuccess;
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *data) {
  ENTER();
  TRY(resolve_stream(&stream));
  Work work;
  TRY(make_host_call(&work, &(hipHostNodeParams){function, data}));
  return submit(stream, work);
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned flags) {
  ENTER();
  REQUIRE(callback && !flags, hipErrorInvalidValue);
  Work work = {hipGraphNodeTypeHost, .host.userData = data, .callback = callback, .callback_stream = stream};
  TRY(resolve_stream(&stream));
  if (stream->capture) return capture_invalidate(stream->capture, hipErrorStreamCaptureUnsupported);
  return submit(stream, work);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  ENTER();
  REQUIRE(event && flags <= (hipEventBlockingSync | hipEventDisableTiming), hipErrorInvalidValue);
  *event = duplicate(&(struct ihipEvent_t){.flags = flags}, sizeof **event);
  handle_add(*event, EVENT);
  return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t *event) { return hipEventCreateWithFlags(event, 0); }

hipError_t hipEventDestroy(hipEvent_t event) {
  ENTER();
  REQUIRE(handle_is(event, EVENT), hipErrorInvalidHandle);
  handle_remove(event, EVENT);
  free((void *)event->frontier.items);
  free(event);
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  ENTER();
  REQUIRE(handle_is(event, EVENT), hipErrorInvalidHandle);
  TRY(resolve_stream(&stream));
  if (stream->capture) return capture_record(stream, event);
  return submit(stream, (Work){hipGraphNodeTypeEventRecord, .event = event});
}

/* HIP 6 takes an event for a captured one if the stream that recorded it has since begun to capture. */
static Capture *capture_on_stream_of(hipEvent_t event) {
  return event->point.stream ? event->point.stream->capture : NULL;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  ENTER();
  REQUIRE(handle_is(event, EVENT) && resolve_stream(&stream) == hipSuccess, hipErrorInvalidHandle);
  REQUIRE(!flags, hipErrorInvalidValue);
  REQUIRE(capture_of(event) || !capture_on_stream_of(event), hipErrorStreamCaptureIsolation);
  if (stream->capture || capture_of(event)) return capture_wait(stream, event);
  return submit(stream, (Work){hipGraphNodeTypeWaitEvent, .event = event});
}

static hipError_t require_observable(hipEvent_t event) {
  REQUIRE(handle_is(event, EVENT), hipErrorInvalidHandle);
  Capture *capture = capture_of(event) ? capture_of(event) : capture_on_stream_of(event);
  return capture ? capture_invalidate(capture, hipErrorCapturedEvent) : hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t event) {
  ENTER();
  TRY(require_observable(event));
  return poll_point(event->point) ? hipSuccess : hipErrorNotReady;
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  ENTER();
  TRY(require_observable(event));
  await_point(event->point);
  return hipSuccess;
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end) {
  ENTER();
  REQUIRE(milliseconds, hipErrorInvalidValue);
  TRY(require_observable(start));
  TRY(require_observable(end));
  REQUIRE(start->point.stream && end->point.stream, hipErrorInvalidHandle);
  REQUIRE(!((start->flags | end->flags) & hipEventDisableTiming), hipErrorInvalidHandle);
  bool started = poll_point(start->point), ended = poll_point(end->point);
  REQUIRE(started && ended, hipErrorNotReady);
  *milliseconds = (float)((double)(int64_t)(end->time - start->time) / 1e6);
  return hipSuccess;
}
