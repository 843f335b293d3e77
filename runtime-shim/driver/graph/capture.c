/* The life of a capture: its beginning, its forks and its end. */
#include "driver/graph/capture_state.h"
#include "driver/graph/recapture.h"

#include <stdlib.h>

Lock capture_lock = LOCK_INITIALIZER;
Capture *captures;
atomic_int captures_in_progress;

Capture *capture_find(unsigned long long id) {
  Capture *capture = captures;
  while (capture && capture->id != id) capture = capture->next;
  return capture;
}

static CUresult enrol(Capture *capture, Member *member, Stream *stream) {
  TRY(stand_in_begin(&member->stand_in, stream));
  member->stream = stream;
  stream->hip = member->stand_in.stream->hip;
  stream->capture = capture;
  return CUDA_SUCCESS;
}

static void discharge(Member *member) {
  if (member->stream) {
    member->stream->hip = member->stream->own->hip;
    member->stream->capture = NULL;
  }
  stand_in_end(&member->stand_in);
  frontier_free(&member->frontier);
  free(member->scratch.items);
}

static void dissolve(Capture *capture, bool keeps_graph) {
  Capture **link = &captures;
  while (*link != capture) link = &(*link)->next;
  *link = capture->next;
  discharge(&capture->origin);
  for (Member *fork = NULL; (fork = capture->origin.next); free(fork)) {
    capture->origin.next = fork->next;
    discharge(fork);
  }
  Graph *graph = handle_object(capture->graph, HANDLE_GRAPH);
  if (graph) graph->is_capturing = graph->recapture.is_on = false;
  if (graph && capture->owns_graph && !keeps_graph) graph_destroy(graph);
  free(capture);
  captures_in_progress--;
}

static CUresult start(Capture *capture, Stream *stream, Position position) {
  Graph *graph = handle_object(position.graph, HANDLE_GRAPH);
  if (!graph) TRY(graph_create(true, &graph));
  capture->graph = graph->handle;
  graph->is_capturing = true;
  TRY(frontier_change(&capture->origin.frontier, false, position.after, position.edges, position.count));
  return enrol(capture, &capture->origin, stream);
}

/* With no graph in the position, it makes one. */
static CUresult begin(Stream *stream, CUstreamCaptureMode mode, Position position) {
  const Graph *graph = handle_object(position.graph, HANDLE_GRAPH);
  if (stream->capture || (graph && graph->is_capturing)) return CUDA_ERROR_ILLEGAL_STATE;
  Capture *capture = malloc(sizeof *capture);
  if (!capture) return CUDA_ERROR_OUT_OF_MEMORY;
  *capture = (Capture){.id = unique_id(), .mode = mode, .thread = &this_thread, .owns_graph = !graph, .next = captures};
  captures = capture;
  captures_in_progress++;
  CUresult status = start(capture, stream, position);
  if (status != CUDA_SUCCESS) dissolve(capture, false);
  return status;
}

static CUresult begin_on(CUstream handle, CUstreamCaptureMode mode, Position position) {
  Stream *stream = NULL;
  TRY(enter_stream_unchecked(handle, &stream));
  REQUIRE(constant_name("CUstreamCaptureMode", mode));
  if (!stream->own) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  return LOCKED(&capture_lock, begin(stream, mode, position));
}

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  return begin_on(handle, mode, (Position){0});
}

CUresult cuStreamBeginCapture(CUstream handle) {
  return cuStreamBeginCapture_v2(handle, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult cuStreamBeginCaptureToGraph(CUstream handle, CUgraph graph, const CUgraphNode *after,
                                     const CUgraphEdgeData *edges, size_t count, CUstreamCaptureMode mode) {
  Position position = {graph, after, edges, count};
  TRY(position_check(position, CU_GRAPH_NODE_TYPE_KERNEL));
  return begin_on(handle, mode, position);
}

CUresult cuStreamBeginRecaptureToGraph(CUstream handle, CUstreamCaptureMode mode, CUgraph graph_handle,
                                       CUgraphRecaptureCallback callback, void *data) {
  Graph *graph = NULL;
  TRY(enter_graph(graph_handle, &graph));
  TRY(begin_on(handle, mode, (Position){.graph = graph_handle}));
  CUresult status = recapture_begin(graph, callback, data);
  if (status != CUDA_SUCCESS) cuStreamEndCapture(handle, NULL);
  return status;
}

/* A fork is unjoined if it ends in a node that nothing has waited for. */
static CUresult judge(Capture *capture) {
  for (Member *member = &capture->origin; member; member = member->next) {
    if (member->stream) TRY(member_enter(member->stream, &member));
  }
  const Graph *graph = handle_object(capture->graph, HANDLE_GRAPH);
  if (!graph || !recapture_is_complete(graph)) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  unsigned long long joined = unique_id();
  for (const Member *member = &capture->origin; member; member = member->next) {
    for (size_t i = 0; i < member->frontier.count; i++) {
      Node *last = handle_object(member->frontier.nodes[i], HANDLE_NODE);
      if (last && member == &capture->origin) last->mark = joined;
      if (last && last->mark != joined && last->dependents.count == 0) return CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    }
  }
  return CUDA_SUCCESS;
}

static CUresult end(const Stream *stream, CUgraph *graph) {
  Capture *capture = stream->capture;
  if (!capture) return CUDA_ERROR_ILLEGAL_STATE;
  if (graph) *graph = NULL;
  if (capture->origin.stream != stream) return capture_invalidate(capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  bool may_end = capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == &this_thread;
  CUresult status = may_end ? judge(capture) : CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
  bool gives_graph = status == CUDA_SUCCESS && graph;
  if (gives_graph) *graph = capture->graph;
  dissolve(capture, gives_graph);
  return status;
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
  Member *member = NULL;
  member_enter(stream, &member);
  if (member) member->stream = NULL;
  if (capture && !capture->origin.stream) dissolve(capture, false);
  lock_release(&capture_lock);
}

static CUresult record(const Stream *stream, CapturePoint *point) {
  Member *member = NULL;
  TRY(member_enter(stream, &member));
  const Frontier *frontier = &member->frontier;
  CUgraphNode *nodes = (CUgraphNode *)calloc(frontier->count + 1, sizeof(CUgraphNode));
  if (!nodes) return CUDA_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < frontier->count; i++) nodes[i] = frontier->nodes[i];
  free((void *)point->nodes);
  *point = (CapturePoint){stream->capture->id, nodes, frontier->count};
  return CUDA_SUCCESS;
}

CUresult capture_record(Stream *stream, CapturePoint *point) { return LOCKED(&capture_lock, record(stream, point)); }

static CUresult fork_into(Capture *capture, Stream *stream) {
  Member *fork = calloc(1, sizeof *fork);
  if (!fork) return CUDA_ERROR_OUT_OF_MEMORY;
  fork->next = capture->origin.next;
  capture->origin.next = fork;
  return enrol(capture, fork, stream);
}

static CUresult wait_for_point(Capture *capture, Stream *stream, const CapturePoint *point) {
  if (!capture) return CUDA_ERROR_INVALID_VALUE;
  if (!stream->own) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  if (stream->capture && stream->capture != capture) return CUDA_ERROR_STREAM_CAPTURE_MERGE;
  if (capture->is_invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  if (!stream->capture) TRY(fork_into(capture, stream));
  Member *member = NULL;
  TRY(member_enter(stream, &member));
  return frontier_change(&member->frontier, true, point->nodes, NULL, point->count);
}

CUresult capture_wait(Stream *stream, const CapturePoint *point) {
  lock_acquire(&capture_lock);
  Capture *capture = capture_find(point->capture_id);
  CUresult status = wait_for_point(capture, stream, point);
  if (status != CUDA_SUCCESS) capture_invalidate(capture, capture_invalidate(stream->capture, status));
  lock_release(&capture_lock);
  return status;
}
