/* Adding nodes to a capture. */
#include "driver/graph/capture_state.h"

#include <stdlib.h>

void frontier_free(const Frontier *frontier) {
  free((void *)frontier->nodes);
  free(frontier->edges);
}

/* Leaves out a node that it has already, or that the program has destroyed. */
static void extend(Frontier *frontier, unsigned long long mark, const CUgraphNode *nodes, const CUgraphEdgeData *edges,
                   size_t count) {
  for (size_t i = 0; i < count; i++) {
    Node *node = handle_object(nodes[i], HANDLE_NODE);
    if (!node || node->mark == mark) continue;
    node->mark = mark;
    if (edges) frontier->edges[frontier->count] = edges[i];
    frontier->nodes[frontier->count++] = nodes[i];
  }
}

CUresult frontier_change(Frontier *frontier, bool keeps_own, const CUgraphNode *nodes, const CUgraphEdgeData *edges,
                         size_t count) {
  size_t kept = keeps_own ? frontier->count : 0, room = kept + count + 1;
  Frontier next = {(CUgraphNode *)calloc(room, sizeof(CUgraphNode)), calloc(room, sizeof(CUgraphEdgeData)), 0};
  if (!next.nodes || !next.edges) {
    frontier_free(&next);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  unsigned long long mark = unique_id();
  extend(&next, mark, frontier->nodes, frontier->edges, kept);
  extend(&next, mark, nodes, edges, count);
  frontier_free(frontier);
  *frontier = next;
  return CUDA_SUCCESS;
}

Member *member_of(const Stream *stream) {
  Member *member = &stream->capture->origin;
  while (member->stream != stream) member = member->next;
  return member;
}

/* Takes over the work. */
static CUresult append(Member *member, Work *work, CUgraphNode *handle) {
  Frontier *frontier = &member->frontier;
  Position position = {member->stream->capture->graph, frontier->nodes, frontier->edges, frontier->count};
  Node *node = NULL;
  CUresult status = position_check(position, work->type);
  if (status != CUDA_SUCCESS) {
    work_dispose(work);
    return status;
  }
  TRY(graph_add(position, work, &node));
  if (handle) *handle = node->handle;
  return frontier_change(frontier, false, &node->handle, NULL, 1);
}

static CUresult add_library_work(Member *member) {
  LibraryWork *library = NULL;
  TRY(stand_in_take(&member->stand_in, &library));
  if (!library) return CUDA_SUCCESS;
  const Context *context = member->stream->context;
  return append(member,
                &(Work){CU_GRAPH_NODE_TYPE_KERNEL, context->handle, context->device, .shared = &library->shared}, NULL);
}

CUresult member_enter(const Stream *stream, Member **member) {
  Capture *capture = stream->capture;
  if (!capture) return CUDA_ERROR_ILLEGAL_STATE;
  *member = member_of(stream);
  if (capture->is_invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  CUresult status = add_library_work(*member);
  return status == CUDA_SUCCESS ? status : capture_invalidate(capture, status);
}

static CUresult add(const Stream *stream, Work *work, CUgraphNode *node) {
  Member *member = NULL;
  CUresult status = member_enter(stream, &member);
  if (status == CUDA_SUCCESS) return append(member, work, node);
  work_dispose(work);
  return status;
}

CUresult capture_work(Stream *stream, Work *work, CUgraphNode *node) {
  return LOCKED(&capture_lock, add(stream, work, node));
}

CUresult capture_node(Stream *stream, CUgraphNodeType type, const void *params, CUgraphNode *node) {
  Work work;
  CUresult status = work_make(type, params, stream->context->handle, &work);
  if (status == CUDA_SUCCESS) return capture_work(stream, &work, node);
  work_dispose(&work);
  return status;
}
