#include "driver/graph/stand_in.h"

#include <stdlib.h>

static CUresult open_capture(StandIn *stand_in) {
  TRY(HIP(hipStreamBeginCapture, stand_in->stream->hip, hipStreamCaptureModeRelaxed));
  stand_in->is_capturing = true;
  return CUDA_SUCCESS;
}

/* Before HIP 7.14 a capture that fails stays on its stream, and ending it again crashes. */
static CUresult close_capture(StandIn *stand_in, hipGraph_t *graph) {
  stand_in->is_capturing = false;
  return HIP(hipStreamEndCapture, stand_in->stream->hip, graph);
}

CUresult stand_in_begin(StandIn *stand_in, const Stream *stream) {
  StreamKind kind = {stream->context->device, hipStreamNonBlocking, stream->priority, .is_stand_in = true};
  TRY(hip_stream_take(kind, &stand_in->stream));
  return open_capture(stand_in);
}

CUresult stand_in_check(const StandIn *stand_in, bool *has_work) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  const hipGraphNode_t *last = NULL;
  size_t count = 0;
  if (stand_in->is_capturing)
    TRY(HIP(hipStreamGetCaptureInfo_v2, stand_in->stream->hip, &status, NULL, NULL, &last, &count));
  *has_work = count > 0;
  return status == hipStreamCaptureStatusActive ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

static void destroy(Shared *shared) {
  LibraryWork *work = (LibraryWork *)shared;
  if (work->exec) hip.hipGraphExecDestroy(work->exec);
  if (work->graph) hip.hipGraphDestroy(work->graph);
  free(work);
}

static CUresult examine_nodes(LibraryWork *work, hipGraphNode_t *nodes, size_t count) {
  size_t leaves = 0;
  bool allocates = false;
  TRY(HIP(hipGraphGetNodes, work->graph, nodes, &count));
  for (size_t i = 0; i < count; i++) {
    hipGraphNodeType type = hipGraphNodeTypeKernel;
    size_t dependents = 0;
    TRY(HIP(hipGraphNodeGetType, nodes[i], &type));
    TRY(HIP(hipGraphNodeGetDependentNodes, nodes[i], NULL, &dependents));
    leaves += dependents == 0;
    work->is_plain &= dependents <= 1 && leaves <= 1;
    work->is_plain &= type == hipGraphNodeTypeKernel || type == hipGraphNodeTypeMemset;
    allocates |= type == hipGraphNodeTypeMemAlloc || type == hipGraphNodeTypeMemFree;
  }
  return allocates ? HIP(hipGraphInstantiateWithFlags, &work->exec, work->graph, 0) : CUDA_SUCCESS;
}

static CUresult gather(StandIn *stand_in, LibraryWork *work) {
  size_t count = 0;
  TRY(device_use(stand_in->stream->kind.device));
  TRY(close_capture(stand_in, &work->graph));
  TRY(open_capture(stand_in));
  TRY(HIP(hipGraphGetNodes, work->graph, NULL, &count));
  hipGraphNode_t *nodes = (hipGraphNode_t *)calloc(count, sizeof(hipGraphNode_t));
  CUresult status = nodes ? examine_nodes(work, nodes, count) : CUDA_ERROR_OUT_OF_MEMORY;
  free((void *)nodes);
  return status;
}

CUresult stand_in_take(StandIn *stand_in, LibraryWork **work) {
  bool has_work = false;
  *work = NULL;
  TRY(stand_in_check(stand_in, &has_work));
  if (!has_work) return CUDA_SUCCESS;
  LibraryWork *made = malloc(sizeof *made);
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  *made = (LibraryWork){{1, destroy}, .is_plain = true};
  CUresult status = gather(stand_in, made);
  if (status == CUDA_SUCCESS)
    *work = made;
  else
    destroy(&made->shared);
  return status;
}

static void discard(StandIn *stand_in) {
  hipGraph_t graph = NULL;
  if (stand_in->is_capturing && close_capture(stand_in, &graph) == CUDA_SUCCESS) hip.hipGraphDestroy(graph);
}

static bool is_stuck(hipStream_t stream) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  hip.hipStreamIsCapturing(stream, &status);
  return status != hipStreamCaptureStatusNone;
}

void stand_in_end(StandIn *stand_in) {
  if (!stand_in->stream) return;
  hipStream_t stream = stand_in->stream->hip;
  discard(stand_in);
  /* Only a capture that succeeds clears the stream of one that has failed. */
  if (is_stuck(stream) && open_capture(stand_in) == CUDA_SUCCESS) {
    hip.hipStreamUpdateCaptureDependencies(stream, NULL, 0, hipStreamSetCaptureDependencies);
    discard(stand_in);
  }
  if (!is_stuck(stream)) hip_stream_release(stand_in->stream);
}
