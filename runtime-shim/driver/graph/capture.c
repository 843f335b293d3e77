/* The life of a capture: its beginning, its forks and its end. */
#include "driver/graph/capture_state.h"
#include "driver/graph/graph.h"
#include "driver/memory/graph_memory.h"

#include <stdlib.h>

Lock capture_lock = LOCK_INITIALIZER;
Capture *captures;
atomic_int captures_in_progress;

Capture *capture_find(unsigned long long id) {
  Capture *capture = captures;
  while (capture && capture->id != id) capture = capture->next;
  return capture;
}

CUresult capture_frontier(hipStream_t stand_in, Frontier *frontier) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  *frontier = (Frontier){0};
  TRY(HIP(hipStreamGetCaptureInfo_v2, stand_in, &status, &frontier->id, &frontier->graph, &frontier->nodes,
          &frontier->count));
  return status == hipStreamCaptureStatusActive ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

static bool hip_is_capturing(hipStream_t stand_in) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  hip.hipStreamIsCapturing(stand_in, &status);
  return status != hipStreamCaptureStatusNone;
}

static CUresult enrol(Capture *capture, Member *member, Stream *stream) {
  StreamKind kind = {stream->context->device, hipStreamNonBlocking, stream->priority, .is_stand_in = true};
  TRY(hip_stream_take(kind, &member->stand_in));
  member->stream = stream;
  stream->hip = member->stand_in->hip;
  stream->capture = capture;
  return CUDA_SUCCESS;
}

static void discharge(const Member *member) {
  if (member->stream) {
    member->stream->hip = member->stream->own->hip;
    member->stream->capture = NULL;
  }
  if (member->stand_in && !hip_is_capturing(member->stand_in->hip)) hip_stream_release(member->stand_in);
}

/* After HIP's capture has ended. */
static void dissolve(Capture *capture) {
  Capture **link = &captures;
  while (*link != capture) link = &(*link)->next;
  *link = capture->next;
  discharge(&capture->origin);
  for (Member *fork = NULL; (fork = capture->origin.next); free(fork)) {
    capture->origin.next = fork->next;
    discharge(fork);
  }
  if (capture->start) hip.hipEventDestroy(capture->start);
  free(capture);
  captures_in_progress--;
}

static bool includes(const Frontier *frontier, hipGraphNode_t node) {
  for (size_t i = 0; i < frontier->count; i++) {
    if (frontier->nodes[i] == node) return true;
  }
  return false;
}

/* A fork is unjoined if it ends in a node that nothing has waited for. */
static CUresult judge(const Capture *capture) {
  if (capture->is_invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  Frontier origin, last;
  TRY(capture_frontier(capture->origin.stand_in->hip, &origin));
  for (const Member *fork = capture->origin.next; fork; fork = fork->next) {
    TRY(capture_frontier(fork->stand_in->hip, &last));
    for (size_t i = 0; i < last.count; i++) {
      if (node_is_leaf(last.nodes[i]) && !includes(&origin, last.nodes[i])) return CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    }
  }
  return CUDA_SUCCESS;
}

/* So that HIP finds nothing unjoined, by its own rule. */
static CUresult join_leaves(hipStream_t stand_in) {
  Frontier frontier;
  size_t count = 0, leaves = 0;
  TRY(capture_frontier(stand_in, &frontier));
  TRY(HIP(hipGraphGetNodes, frontier.graph, NULL, &count));
  if (count == 0) return CUDA_SUCCESS;
  hipGraphNode_t *nodes = calloc(count, sizeof(hipGraphNode_t));
  CUresult status = nodes ? HIP(hipGraphGetNodes, frontier.graph, nodes, &count) : CUDA_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; status == CUDA_SUCCESS && i < count; i++) {
    if (node_is_leaf(nodes[i])) nodes[leaves++] = nodes[i];
  }
  if (leaves > 0) status = HIP(hipStreamUpdateCaptureDependencies, stand_in, nodes, leaves, ADD_DEPENDENCIES);
  free(nodes);
  return status;
}

/* Before HIP 7.14, only a capture that succeeds clears a stream and its forks of one that was invalidated. */
static void clear(hipStream_t stand_in) {
  hipGraph_t empty = NULL;
  if (!hip_is_capturing(stand_in) || hip.hipStreamBeginCapture(stand_in, hipStreamCaptureModeRelaxed) != hipSuccess)
    return;
  hip.hipStreamUpdateCaptureDependencies(stand_in, NULL, 0, SET_DEPENDENCIES);
  if (hip.hipStreamEndCapture(stand_in, &empty) == hipSuccess) hip.hipGraphDestroy(empty);
}

/* Gives the graph only if `status` is success, and `graph` is not null. */
static CUresult finish(Capture *capture, CUresult status, CUgraph *graph) {
  hipStream_t stand_in = capture->origin.stand_in->hip;
  hipGraph_t captured = NULL;
  join_leaves(stand_in);
  CUresult ended = HIP(hipStreamEndCapture, stand_in, &captured);
  if (ended != CUDA_SUCCESS)
    clear(stand_in);
  else if (status == CUDA_SUCCESS && graph)
    *graph = (CUgraph)captured;
  else
    graph_destroy(captured);
  graph_memory_end_capture(capture, graph ? *graph : NULL);
  dissolve(capture);
  return status == CUDA_SUCCESS ? ended : status;
}

static CUresult start_in_hip(Capture *capture, Stream *stream) {
  TRY(HIP(hipEventCreateWithFlags, &capture->start, hipEventDisableTiming));
  TRY(enrol(capture, &capture->origin, stream));
  return HIP(hipStreamBeginCapture, stream->hip, hipStreamCaptureModeRelaxed);
}

static CUresult begin(Stream *stream, CUstreamCaptureMode mode) {
  if (stream->capture) return CUDA_ERROR_ILLEGAL_STATE;
  Capture *capture = malloc(sizeof *capture);
  if (!capture) return CUDA_ERROR_OUT_OF_MEMORY;
  *capture = (Capture){.id = unique_id(), .mode = mode, .thread = &this_thread, .next = captures};
  captures = capture;
  captures_in_progress++;
  CUresult status = start_in_hip(capture, stream);
  if (status != CUDA_SUCCESS) {
    dissolve(capture);
    return status;
  }
  status = HIP(hipEventRecord, capture->start, stream->hip);
  return status == CUDA_SUCCESS ? status : finish(capture, status, NULL);
}

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  Stream *stream = NULL;
  TRY(enter_stream_unchecked(handle, &stream));
  REQUIRE(constant_name("CUstreamCaptureMode", mode));
  if (!stream->own) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  return LOCKED(&capture_lock, begin(stream, mode));
}

CUresult cuStreamBeginCapture(CUstream handle) {
  return cuStreamBeginCapture_v2(handle, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

static CUresult end(const Stream *stream, CUgraph *graph) {
  Capture *capture = stream->capture;
  if (!capture) return CUDA_ERROR_ILLEGAL_STATE;
  if (graph) *graph = NULL;
  if (capture->origin.stream != stream) return capture_invalidate(capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  bool may_end = capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == &this_thread;
  return finish(capture, may_end ? judge(capture) : CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, graph);
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
  Stream *stream = NULL;
  TRY(enter_stream_unchecked(handle, &stream));
  return LOCKED(&capture_lock, end(stream, graph));
}

void capture_leave(Stream *stream) {
  if (!stream_is_capturing(stream)) return;
  lock_acquire(&capture_lock);
  Capture *capture = stream->capture;
  for (Member *member = capture ? &capture->origin : NULL; member; member = member->next) {
    if (member->stream == stream) member->stream = NULL;
  }
  if (capture && !capture->origin.stream) finish(capture, CUDA_SUCCESS, NULL);
  lock_release(&capture_lock);
}

static CUresult record(const Stream *stream, CapturePoint *point) {
  const Capture *capture = stream->capture;
  if (!capture) return CUDA_ERROR_ILLEGAL_STATE;
  Frontier frontier;
  TRY(capture_frontier(stream->hip, &frontier));
  hipGraphNode_t *nodes = calloc(frontier.count + 1, sizeof(hipGraphNode_t));
  if (!nodes) return CUDA_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < frontier.count; i++) nodes[i] = frontier.nodes[i];
  free(point->nodes);
  *point = (CapturePoint){capture->id, nodes, frontier.count};
  return CUDA_SUCCESS;
}

CUresult capture_record(Stream *stream, CapturePoint *point) { return LOCKED(&capture_lock, record(stream, point)); }

static CUresult fork_into(Capture *capture, Stream *stream) {
  Member *fork = calloc(1, sizeof *fork);
  if (!fork) return CUDA_ERROR_OUT_OF_MEMORY;
  fork->next = capture->origin.next;
  capture->origin.next = fork;
  TRY(enrol(capture, fork, stream));
  return HIP(hipStreamWaitEvent, stream->hip, capture->start, 0);
}

static CUresult wait_for_point(Capture *capture, Stream *stream, const CapturePoint *point) {
  if (!capture) return CUDA_ERROR_INVALID_VALUE;
  if (!stream->own) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  if (stream->capture && stream->capture != capture) return CUDA_ERROR_STREAM_CAPTURE_MERGE;
  Frontier unused;
  TRY(capture->is_invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED
                              : capture_frontier(capture->origin.stand_in->hip, &unused));
  if (!stream->capture) TRY(fork_into(capture, stream));
  return HIP(hipStreamUpdateCaptureDependencies, stream->hip, point->nodes, point->count, ADD_DEPENDENCIES);
}

CUresult capture_wait(Stream *stream, const CapturePoint *point) {
  lock_acquire(&capture_lock);
  Capture *capture = capture_find(point->capture_id);
  CUresult status = wait_for_point(capture, stream, point);
  if (status != CUDA_SUCCESS) capture_invalidate(capture, capture_invalidate(stream->capture, status));
  lock_release(&capture_lock);
  return status;
}
