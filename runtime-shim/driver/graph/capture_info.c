/* Reading a capture in progress, and changing what its next node depends on. */
#include "driver/graph/capture_state.h"
#include "driver/graph/graph.h"
#include "driver/memory/graph_memory.h"

static CUstreamCaptureStatus describe(const Stream *stream, Frontier *frontier) {
  const Capture *capture = stream->capture;
  if (!capture) return CU_STREAM_CAPTURE_STATUS_NONE;
  if (capture->is_invalidated || capture_frontier(stream->hip, frontier) != CUDA_SUCCESS)
    return CU_STREAM_CAPTURE_STATUS_INVALIDATED;
  return CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, size_t *count) {
  Stream *stream = NULL;
  TRY(enter_stream_unchecked(handle, &stream));
  REQUIRE(status);
  TRY(capture_check_query(stream));
  *status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (!stream_is_capturing(stream)) return CUDA_SUCCESS;
  Frontier frontier = {0};
  lock_acquire(&capture_lock);
  *status = describe(stream, &frontier);
  lock_release(&capture_lock);
  if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return CUDA_SUCCESS;
  if (id) *id = frontier.id;
  if (graph) *graph = (CUgraph)frontier.graph;
  if (dependencies) *dependencies = (const CUgraphNode *)frontier.nodes;
  if (count) *count = frontier.count;
  return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
  return cuStreamGetCaptureInfo(handle, status, NULL);
}

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, const CUgraphEdgeData **edges, size_t *count) {
  static CUgraphEdgeData plain_edges[4096];
  size_t own_count = 0;
  TRY(cuStreamGetCaptureInfo_v2(handle, status, id, graph, dependencies, &own_count));
  if (edges && own_count > COUNT_OF(plain_edges)) return UNSUPPORTED("edge data for over 4096 capture dependencies");
  if (edges) *edges = plain_edges;
  if (count) *count = own_count;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id) {
  return cuStreamGetCaptureInfo_v2(handle, status, id, NULL, NULL, NULL);
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream handle, CUgraphNode *nodes, const CUgraphEdgeData *edges,
                                              size_t count, unsigned flags) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  TRY(graph_check_edges(edges, count));
  if (!stream_is_capturing(stream)) return CUDA_ERROR_ILLEGAL_STATE;
  if (flags == SET_DEPENDENCIES) graph_memory_branch(stream);
  return HIP(hipStreamUpdateCaptureDependencies, stream->hip, (hipGraphNode_t *)nodes, count, flags);
}

CUresult cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode *nodes, size_t count, unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(handle, nodes, NULL, count, flags);
}

CUresult capture_event_node(Stream *stream, EventNodeAdder add, hipEvent_t event) {
  if (!stream_is_capturing(stream)) return CUDA_ERROR_ILLEGAL_STATE;
  Frontier after;
  TRY(capture_frontier(stream->hip, &after));
  hipGraphNode_t node = NULL;
  TRY(from_hip(add(&node, after.graph, after.nodes, after.count, event)));
  return HIP(hipStreamUpdateCaptureDependencies, stream->hip, &node, 1, SET_DEPENDENCIES);
}
