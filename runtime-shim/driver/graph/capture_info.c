/* Reading a capture in progress, and changing what its next node depends on. */
#include "driver/graph/capture_state.h"

enum { ADD_DEPENDENCIES, SET_DEPENDENCIES };

typedef struct {
  CUstreamCaptureStatus status;
  cuuint64_t id;
  CUgraph graph;
  Frontier frontier;
} CaptureInfo;

/* The work of ROCm's libraries is made a node only for a caller that may look at nodes. */
static CaptureInfo describe(const Stream *stream, bool shows_nodes) {
  const Capture *capture = stream->capture;
  if (!capture) return (CaptureInfo){.status = CU_STREAM_CAPTURE_STATUS_NONE};
  Member *member = member_of(stream);
  CUresult status = shows_nodes ? member_enter(stream, &member) : stand_in_check(&member->stand_in, &(bool){false});
  if (capture->is_invalidated || status != CUDA_SUCCESS)
    return (CaptureInfo){.status = CU_STREAM_CAPTURE_STATUS_INVALIDATED};
  return (CaptureInfo){CU_STREAM_CAPTURE_STATUS_ACTIVE, capture->id, capture->graph, member->frontier};
}

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, const CUgraphEdgeData **edges, size_t *count) {
  Stream *stream = NULL;
  TRY(enter_stream_unchecked(handle, &stream));
  REQUIRE(status);
  TRY(capture_check_query(stream));
  *status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (count) *count = 0;
  if (!stream_is_capturing(stream)) return CUDA_SUCCESS;
  lock_acquire(&capture_lock);
  CaptureInfo info = describe(stream, graph || dependencies || count);
  lock_release(&capture_lock);
  *status = info.status;
  if (info.status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return CUDA_SUCCESS;
  if (id) *id = info.id;
  if (graph) *graph = info.graph;
  if (dependencies) *dependencies = info.frontier.nodes;
  if (edges) *edges = info.frontier.edges;
  if (count) *count = info.frontier.count;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, size_t *count) {
  return cuStreamGetCaptureInfo_v3(handle, status, id, graph, dependencies, NULL, count);
}

CUresult cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id) {
  return cuStreamGetCaptureInfo_v2(handle, status, id, NULL, NULL, NULL);
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
  return cuStreamGetCaptureInfo(handle, status, NULL);
}

static CUresult change_dependencies(const Stream *stream, Position position, unsigned flags) {
  Member *member = NULL;
  TRY(member_enter(stream, &member));
  REQUIRE(flags <= SET_DEPENDENCIES && (position.after || position.count == 0));
  for (size_t i = 0; i < position.count; i++) {
    const Node *node = handle_object(position.after[i], HANDLE_NODE);
    REQUIRE(node && node->graph->handle == stream->capture->graph);
    if (position.edges) TRY(edge_check(node, CU_GRAPH_NODE_TYPE_KERNEL, position.edges[i]));
  }
  if (flags == SET_DEPENDENCIES) member->scratch.count = 0;
  return frontier_change(&member->frontier, flags == ADD_DEPENDENCIES, position.after, position.edges, position.count);
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream handle, CUgraphNode *nodes, const CUgraphEdgeData *edges,
                                              size_t count, unsigned flags) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  return LOCKED(&capture_lock, change_dependencies(stream, (Position){NULL, nodes, edges, count}, flags));
}

CUresult cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode *nodes, size_t count, unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(handle, nodes, NULL, count, flags);
}
