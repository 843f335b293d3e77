/* Stream capture is HIP's own, so that it also sees what ROCm's libraries put on a stream. */
#include "driver/graph/graph.h"

#define SET_DEPENDENCIES 1

static atomic_int captures_in_progress;

bool is_any_capture_in_progress(void) { return captures_in_progress > 0; }

bool stream_is_capturing(const Stream *stream) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  if (stream->hip && is_any_capture_in_progress()) hip.hipStreamIsCapturing(stream->hip, &status);
  return status != hipStreamCaptureStatusNone;
}

hipStreamCaptureMode capture_relax(void) {
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  hip.hipThreadExchangeStreamCaptureMode(&mode);
  return mode;
}

void capture_restore(hipStreamCaptureMode mode) { hip.hipThreadExchangeStreamCaptureMode(&mode); }

static bool is_capture_mode(CUstreamCaptureMode mode) { return mode >= 0 && mode <= hipStreamCaptureModeRelaxed; }

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  TRY(enter_driver());
  REQUIRE(mode && is_capture_mode(*mode));
  return HIP(hipThreadExchangeStreamCaptureMode, (hipStreamCaptureMode *)mode);
}

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  REQUIRE(is_capture_mode(mode));
  if (!stream->hip) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  TRY(HIP(hipStreamBeginCapture, stream->hip, (hipStreamCaptureMode)mode));
  captures_in_progress++;
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream handle) { return cuStreamBeginCapture_v2(handle, hipStreamCaptureModeGlobal); }

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  if (!stream_is_capturing(stream)) return CUDA_ERROR_ILLEGAL_STATE;
  hipGraph_t captured = NULL;
  CUresult status = HIP(hipStreamEndCapture, stream->hip, &captured);
  if (!stream_is_capturing(stream)) captures_in_progress--;
  if (graph)
    *graph = status == CUDA_SUCCESS ? (CUgraph)captured : NULL;
  else if (status == CUDA_SUCCESS)
    hip.hipGraphDestroy(captured);
  return status;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  REQUIRE(status);
  return HIP(hipStreamIsCapturing, stream->hip, (hipStreamCaptureStatus *)status);
}

CUresult cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, size_t *count) {
  TRY(cuStreamIsCapturing(handle, status));
  if (*status != hipStreamCaptureStatusActive) return CUDA_SUCCESS;
  Stream *stream = NULL;
  TRY(stream_find(handle, &stream));
  unsigned long long own_id = 0;
  hipGraph_t own_graph = NULL;
  const hipGraphNode_t *nodes = NULL;
  size_t own_count = 0;
  TRY(HIP(hipStreamGetCaptureInfo_v2, stream->hip, (hipStreamCaptureStatus *)status, &own_id, &own_graph, &nodes,
          &own_count));
  if (id) *id = own_id;
  if (graph) *graph = (CUgraph)own_graph;
  if (dependencies) *dependencies = (const CUgraphNode *)nodes;
  if (count) *count = own_count;
  return CUDA_SUCCESS;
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
  return HIP(hipStreamUpdateCaptureDependencies, stream->hip, (hipGraphNode_t *)nodes, count, flags);
}

CUresult cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode *nodes, size_t count, unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(handle, nodes, NULL, count, flags);
}

CUresult capture_event_node(Stream *stream, EventNodeAdder add, hipEvent_t event) {
  if (!stream_is_capturing(stream)) return CUDA_ERROR_ILLEGAL_STATE;
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  unsigned long long id = 0;
  hipGraph_t graph = NULL;
  const hipGraphNode_t *after = NULL;
  size_t count = 0;
  TRY(HIP(hipStreamGetCaptureInfo_v2, stream->hip, &status, &id, &graph, &after, &count));
  if (status != hipStreamCaptureStatusActive) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  hipGraphNode_t node = NULL;
  TRY(from_hip(add(&node, graph, after, count, event)));
  return HIP(hipStreamUpdateCaptureDependencies, stream->hip, &node, 1, SET_DEPENDENCIES);
}
