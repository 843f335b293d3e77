/* The memory of allocation nodes. HIP's own nodes rest on its pools and its virtual memory, so they are never used. The
   shim allocates a block when its node is made, and keeps it while a graph, a launch or the program can use it. */
#pragma once

#include "driver/execution/stream.h"
#include "driver/graph/shared.h"

typedef struct GraphBlock {
  Shared shared;
  CUdeviceptr address;
  size_t size;
  const Device *device;
  /* Whether the launches so far leave it allocated, which counts as a reference. */
  bool is_allocated;
  /* The ids of the graph that allocates it, and of the last other graph that frees it. */
  unsigned long long owner, freed_in;
  /* Whether the owner frees it, and no later node of the owner's allocates it again. */
  bool ends_freed;
} GraphBlock;

/* It starts with one reference. */
CUresult graph_block_create(const Device *device, size_t size, GraphBlock **block);
/* Null unless a block starts there. */
GraphBlock *graph_block_at(CUdeviceptr address);

typedef struct {
  GraphBlock *block;
  bool allocates;
  /* Scratch space for a launch. */
  bool was_allocated;
} BlockUse;

/* A graph's allocations and frees, in the order in which they happen. */
typedef struct {
  BlockUse *items;
  size_t count;
} BlockUses;

/* Refuses a launch that would allocate what is allocated, or free what is not. The caller must hold the blocks. */
CUresult graph_memory_launch(const BlockUses *uses, bool frees_on_launch);
/* Frees what a launch has left allocated. */
CUresult graph_memory_free(CUdeviceptr address);

/* Adds an allocation node to the stream's capture. */
CUresult capture_allocation(Stream *stream, const Device *device, size_t size, CUdeviceptr *address);
