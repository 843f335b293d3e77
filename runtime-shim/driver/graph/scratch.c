/* The scratch memory of CUDA's libraries. */
#include "driver/graph/capture_state.h"
#include "libraries/common/host.h"

static CUresult take(const Stream *stream, size_t size, CUdeviceptr *address) {
  Graph *graph = stream->capture ? handle_object(stream->capture->graph, HANDLE_GRAPH) : NULL;
  if (!graph) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  Member *member = member_of(stream);
  ScratchBlock *best = NULL;
  for (size_t i = 0; i < member->scratch.count; i++) {
    ScratchBlock *each = &member->scratch.items[i];
    if (!each->is_taken && each->block->size >= size && (!best || each->block->size < best->block->size)) best = each;
  }
  if (!best) {
    GraphBlock *block = NULL;
    TRY(graph_block_create(stream->context->device, size, &block));
    CUresult status = holdings_add(&graph->holdings, &block->shared, 1);
    shared_release(&block->shared, 1);
    TRY(status);
    TRY(APPEND(&member->scratch, (ScratchBlock){block, false}));
    best = &member->scratch.items[member->scratch.count - 1];
  }
  best->is_taken = true;
  *address = best->block->address;
  return CUDA_SUCCESS;
}

CUresult zluda_take_scratch(CUdeviceptr *address, size_t size, CUstream handle) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  if (!stream_is_capturing(stream)) return cuMemAllocAsync(address, size, handle);
  return LOCKED(&capture_lock, take(stream, size, address));
}

void zluda_release_scratch(CUdeviceptr address, CUstream handle) {
  Stream *stream = NULL;
  if (stream_find(handle, &stream) != CUDA_SUCCESS) return;
  lock_acquire(&capture_lock);
  bool is_captured = stream->capture && handle_object(stream->capture->graph, HANDLE_GRAPH);
  Member *member = is_captured ? member_of(stream) : NULL;
  for (size_t i = 0; member && i < member->scratch.count; i++) {
    if (member->scratch.items[i].block->address == address) member->scratch.items[i].is_taken = false;
  }
  lock_release(&capture_lock);
  if (!is_captured) cuMemFreeAsync(address, handle);
}
