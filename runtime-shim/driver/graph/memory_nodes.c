/* Nodes that allocate and free memory. */
#include "driver/graph/graph.h"
#include "driver/memory/graph_memory.h"

#define LONGEST_SEARCH 1024

CUresult allocation_make(const CUDA_MEM_ALLOC_NODE_PARAMS *params, Work *work) {
  const CUmemPoolProps *pool = &params->poolProps;
  REQUIRE(params->bytesize > 0 && pool->allocType == CU_MEM_ALLOCATION_TYPE_PINNED);
  if (pool->handleTypes) return CUDA_ERROR_NOT_SUPPORTED;
  if (pool->location.type > CU_MEM_LOCATION_TYPE_DEVICE) return UNSUPPORTED("a graph's allocation of host memory");
  REQUIRE(pool->location.type == CU_MEM_LOCATION_TYPE_DEVICE && is_device(pool->location.id));
  REQUIRE(params->accessDescCount <= (size_t)device_count && (params->accessDescs || params->accessDescCount == 0));
  for (size_t i = 0; i < params->accessDescCount; i++) {
    CUmemAccessDesc access = params->accessDescs[i];
    REQUIRE(access.location.type == CU_MEM_LOCATION_TYPE_DEVICE && is_device(access.location.id));
    if (access.flags && access.location.id != pool->location.id)
      TRY(device_keep_peer(&devices[access.location.id], pool->location.id));
  }
  TRY(work_keep_buffer(work, params->accessDescs, params->accessDescCount * sizeof(CUmemAccessDesc)));
  work->allocation = *params;
  work->allocation.accessDescs = work->buffer;
  return CUDA_SUCCESS;
}

/* Marks the new node and the recent ones that it follows. One pass down the indexes finds them all, unless the program
   has added edges that run backwards. */
static void mark_ancestors(Node *node) {
  const Nodes *all = &node->graph->nodes;
  node->mark = unique_id();
  for (size_t i = all->count; i-- > all->count - smaller(all->count, LONGEST_SEARCH);) {
    const Edges *before = &all->items[i]->dependencies;
    if (all->items[i]->mark != node->mark) continue;
    for (size_t j = 0; j < before->count; j++) before->items[j].node->mark = node->mark;
  }
}

/* The smallest block that fits, of those that a node before this one has freed. */
static GraphBlock *take_freed(Node *node, const Device *device, size_t size) {
  FreedBlocks *freed = &node->graph->freed;
  FreedBlock *best = NULL;
  if (freed->count > 0) mark_ancestors(node);
  for (size_t i = 0; i < freed->count; i++) {
    FreedBlock *each = &freed->items[i];
    if (each->by->mark != node->mark && each->follower->mark != node->mark) continue;
    each->follower = node;
    if (each->block->device == device && each->block->size >= size && (!best || each->block->size < best->block->size))
      best = each;
  }
  if (!best) return NULL;
  GraphBlock *block = best->block;
  *best = freed->items[--freed->count];
  return block;
}

/* For a node that is about to be removed. */
static void forget_follower(const Node *node) {
  const FreedBlocks *freed = &node->graph->freed;
  for (size_t i = 0; i < freed->count; i++) {
    if (freed->items[i].follower == node) freed->items[i].follower = freed->items[i].by;
  }
}

static CUresult attach_allocation(Node *node, GraphBlock **block) {
  CUDA_MEM_ALLOC_NODE_PARAMS *params = &node->work.allocation;
  const Device *device = &devices[params->poolProps.location.id];
  *block = take_freed(node, device, params->bytesize);
  if (*block) {
    shared_retain(&(*block)->shared, 1);
    (*block)->ends_freed = false;
  } else {
    CUresult status = graph_block_create(device, params->bytesize, block);
    if (status != CUDA_SUCCESS) forget_follower(node);
    TRY(status);
    (*block)->owner = node->graph->id;
  }
  params->dptr = (*block)->address;
  return CUDA_SUCCESS;
}

/* A block is freed either in the graph that allocates it, or in others. */
static CUresult attach_free(Node *node, GraphBlock **found) {
  Graph *graph = node->graph;
  GraphBlock *block = graph_block_at(node->work.freed);
  REQUIRE(block && !block->ends_freed && block->freed_in != graph->id);
  if (block->owner == graph->id) {
    REQUIRE(!block->freed_in);
    TRY(APPEND(&graph->freed, (FreedBlock){block, node, node}));
    block->ends_freed = true;
  } else {
    block->freed_in = graph->id;
  }
  shared_retain(&block->shared, 1);
  *found = block;
  return CUDA_SUCCESS;
}

CUresult memory_node_attach(Node *node) {
  Graph *graph = node->graph;
  if (graph->parent && !is_body(graph)) return CUDA_ERROR_NOT_SUPPORTED;
  GraphBlock *block = NULL;
  TRY(node->work.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC ? attach_allocation(node, &block) : attach_free(node, &block));
  node->work.shared = &block->shared;
  graph->has_memory = true;
  graph_tell_parents(graph);
  return CUDA_SUCCESS;
}

CUresult capture_allocation(Stream *stream, const Device *device, size_t size, CUdeviceptr *address) {
  CUDA_MEM_ALLOC_NODE_PARAMS params = {.bytesize = size};
  params.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  params.poolProps.location = (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, device->ordinal};
  CUgraphNode node = NULL;
  TRY(capture_node(stream, CU_GRAPH_NODE_TYPE_MEM_ALLOC, &params, &node));
  TRY(cuGraphMemAllocNodeGetParams(node, &params));
  *address = params.dptr;
  return CUDA_SUCCESS;
}

CUresult cuGraphAddMemAllocNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                CUDA_MEM_ALLOC_NODE_PARAMS *params) {
  TRY(node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_MEM_ALLOC, params, NULL));
  params->dptr = ((const Node *)handle_object(*node, HANDLE_NODE))->work.allocation.dptr;
  return CUDA_SUCCESS;
}

CUresult cuGraphAddMemFreeNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                               CUdeviceptr address) {
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_MEM_FREE, &address, NULL);
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *params) {
  return node_get(node, CU_GRAPH_NODE_TYPE_MEM_ALLOC, params);
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr *address) {
  return node_get(node, CU_GRAPH_NODE_TYPE_MEM_FREE, address);
}
