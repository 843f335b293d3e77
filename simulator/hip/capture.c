#include "hip/capture.h"

#include "hip/graph.h"

#include <stdlib.h>

struct Capture {
  unsigned long long id;
  hipGraph_t graph;
  hipStream_t origin;
  hipStreamCaptureMode mode;
  pthread_t thread;
  bool invalidated;
  /* As before HIP 7.14, a capture whose end fails stays on its streams, though it no longer forbids anything. */
  bool has_failed;
};

static _Thread_local hipStreamCaptureMode thread_mode = hipStreamCaptureModeGlobal;

#define EACH_CAPTURING(stream)                                                                                         \
  for (hipStream_t stream = all_streams; stream; (stream) = (stream)->next) /* NOLINT(bugprone-macro-parentheses) */   \
    if ((stream)->capture)

#define EACH_UNENDED(stream) EACH_CAPTURING(stream) if (!(stream)->capture->has_failed)

hipError_t capture_invalidate(Capture *capture, hipError_t error) {
  capture->invalidated |= !release_is_before(6, 2);
  return error;
}

static hipError_t forbid_in_mode(hipStreamCaptureMode mode) {
  hipError_t status = hipSuccess;
  EACH_UNENDED(stream) {
    Capture *capture = stream->capture;
    bool own = capture->mode != hipStreamCaptureModeRelaxed && pthread_equal(capture->thread, pthread_self());
    bool global = capture->mode == hipStreamCaptureModeGlobal && mode == hipStreamCaptureModeGlobal;
    if (mode != hipStreamCaptureModeRelaxed && (own || global))
      status = capture_invalidate(capture, hipErrorStreamCaptureUnsupported);
  }
  return status;
}

hipError_t forbid_unsafe_call(void) { return forbid_in_mode(thread_mode); }

/* HIP 6.0 does not look at the thread's mode here. */
hipError_t forbid_wait(void) { return forbid_in_mode(hipStreamCaptureModeGlobal); }

hipError_t forbid_in_any_capture(hipError_t error) {
  hipError_t status = hipSuccess;
  EACH_UNENDED(stream) status = capture_invalidate(stream->capture, error);
  return status;
}

hipError_t forbid_implicit_order(const Device *device) {
  hipError_t status = hipSuccess;
  EACH_CAPTURING(stream) {
    if (stream->device == device && !(stream->flags & hipStreamNonBlocking))
      status = capture_invalidate(stream->capture, hipErrorStreamCaptureImplicit);
  }
  return status;
}

hipError_t capture_status(hipStream_t stream) {
  return stream->capture->invalidated ? hipErrorStreamCaptureInvalidated : hipSuccess;
}

void capture_work(hipStream_t stream, Work work) {
  hipGraphNode_t node = graph_add(stream->capture->graph, work, stream->frontier.items, stream->frontier.count);
  stream->frontier.count = 0;
  nodes_add(&stream->frontier, node);
}

Capture *capture_of(hipEvent_t event) {
  EACH_CAPTURING(stream) {
    if (stream->capture->id == event->capture_id) return stream->capture;
  }
  return NULL;
}

static void join(Nodes *to, const hipGraphNode_t *nodes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!nodes_have(to, nodes[i])) nodes_add(to, nodes[i]);
}

hipError_t capture_record(hipStream_t stream, hipEvent_t event) {
  TRY(capture_status(stream));
  event->capture_id = stream->capture->id;
  event->recorder = stream;
  event->frontier.count = 0;
  join(&event->frontier, stream->frontier.items, stream->frontier.count);
  return hipSuccess;
}

hipError_t capture_wait(hipStream_t stream, hipEvent_t event) {
  Capture *capture = capture_of(event);
  if (!capture)
    return event->point.stream ? capture_invalidate(stream->capture, hipErrorStreamCaptureIsolation) : hipSuccess;
  if (stream == stream->device->null_stream) return capture_invalidate(capture, hipErrorStreamCaptureImplicit);
  if (stream->capture && stream->capture != capture)
    return capture_invalidate(stream->capture, hipErrorStreamCaptureMerge);
  for (hipStream_t up = event->recorder; up && stream != capture->origin; up = up->forked_from)
    if (up == stream) fatal("forks of a capture wait for each other, and HIP 6 would recurse for ever at its end");
  if (!stream->capture) stream->forked_from = event->recorder;
  stream->capture = capture;
  join(&stream->frontier, event->frontier.items, event->frontier.count);
  return capture_status(stream);
}

static void leave(hipStream_t stream) {
  stream->capture = NULL;
  stream->forked_from = NULL;
  stream->frontier.count = 0;
}

static hipGraph_t finish(Capture *capture) {
  hipGraph_t graph = capture->graph;
  EACH_CAPTURING(stream) {
    if (stream->capture == capture) leave(stream);
  }
  free(capture);
  return graph;
}

void capture_abandon(hipStream_t stream) {
  if (stream->capture && stream->capture->origin == stream) graph_destroy(finish(stream->capture));
  leave(stream);
}

/* Whether every stream that forked from the origin has been waited for by it. */
static bool is_joined(const Capture *capture) {
  const Nodes *all = &capture->graph->nodes;
  Nodes depended_on = {0};
  for (size_t i = 0; i < all->count; i++) {
    const Nodes *before = &all->items[i]->dependencies;
    for (size_t j = 0; j < before->count; j++) nodes_add(&depended_on, before->items[j]);
  }
  bool joined = true;
  EACH_CAPTURING(stream) {
    for (size_t i = 0; stream->capture == capture && i < stream->frontier.count; i++) {
      hipGraphNode_t last = stream->frontier.items[i];
      joined &= nodes_have(&capture->origin->frontier, last) || nodes_have(&depended_on, last);
    }
  }
  free((void *)depended_on.items);
  return joined;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  REQUIRE(mode && *mode <= hipStreamCaptureModeRelaxed, hipErrorInvalidValue);
  hipStreamCaptureMode previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  static unsigned long long last_id;
  ENTER();
  REQUIRE(stream, hipErrorStreamCaptureUnsupported);
  TRY(resolve_stream(&stream));
  REQUIRE(mode <= hipStreamCaptureModeRelaxed, hipErrorInvalidValue);
  /* An invalidated capture gives way to a new one, which takes over its forks. */
  Capture *capture = stream->capture;
  REQUIRE(!capture || (capture->invalidated && capture->has_failed && capture->origin == stream), hipErrorIllegalState);
  if (capture) graph_destroy(capture->graph);
  EACH_CAPTURING(other) {
    if (other->capture == capture) other->frontier.count = 0;
  }
  stream->capture = capture ? capture : allocate(sizeof *capture);
  *stream->capture = (Capture){++last_id, graph_create(), stream, mode, .thread = pthread_self()};
  return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
  ENTER();
  REQUIRE(graph, hipErrorInvalidValue);
  TRY(resolve_stream(&stream));
  Capture *capture = stream->capture;
  REQUIRE(capture, hipErrorIllegalState);
  REQUIRE(capture->origin == stream, hipErrorStreamCaptureUnmatched);
  REQUIRE(capture->mode == hipStreamCaptureModeRelaxed || pthread_equal(capture->thread, pthread_self()),
          hipErrorStreamCaptureWrongThread);
  if (capture->has_failed) fatal("a capture that has failed is ended again, which crashes HIP before 7.14");
  hipError_t status = capture_status(stream);
  if (status == hipSuccess && !is_joined(capture)) status = hipErrorStreamCaptureUnjoined;
  capture->has_failed = status != hipSuccess;
  *graph = capture->has_failed ? NULL : finish(capture);
  return status;
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id,
                                      hipGraph_t *graph, const hipGraphNode_t **dependencies, size_t *count) {
  ENTER();
  REQUIRE(status && (count || !dependencies), hipErrorInvalidValue);
  TRY(resolve_stream(&stream));
  EACH_CAPTURING(other) {
    REQUIRE(stream != other->device->null_stream || other->flags & hipStreamNonBlocking, hipErrorStreamCaptureImplicit);
  }
  const Capture *capture = stream->capture;
  *status = !capture               ? hipStreamCaptureStatusNone
            : capture->invalidated ? hipStreamCaptureStatusInvalidated
                                   : hipStreamCaptureStatusActive;
  if (!capture || capture->invalidated) return hipSuccess;
  if (id) *id = capture->id;
  if (graph) *graph = capture->graph;
  if (dependencies) *dependencies = stream->frontier.items;
  if (count) *count = stream->frontier.count;
  return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  return hipStreamGetCaptureInfo_v2(stream, status, NULL, NULL, NULL, NULL);
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t *dependencies, size_t count,
                                              unsigned flags) {
  ENTER();
  TRY(resolve_stream(&stream));
  REQUIRE(stream->capture, hipErrorIllegalState);
  REQUIRE(flags <= hipStreamSetCaptureDependencies && graph_owns(stream->capture->graph, dependencies, count),
          hipErrorInvalidValue);
  Nodes frontier = {0}; /* Not in place: the dependencies may be the old frontier itself. */
  if (flags == hipStreamAddCaptureDependencies) join(&frontier, stream->frontier.items, stream->frontier.count);
  join(&frontier, dependencies, count);
  free((void *)stream->frontier.items);
  stream->frontier = frontier;
  return hipSuccess;
}
