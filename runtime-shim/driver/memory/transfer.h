/* Copies and fills, for streams and for graph nodes. */
#pragma once

#include "driver/execution/stream.h"
#include "driver/memory/allocations.h"

/* What the shim knows of the memory at one end of a transfer. */
typedef struct {
  bool is_pageable, is_host;
  /* A blocking call must wait for the transfer even if the other end is on the device too. */
  bool needs_wait;
  /* Bytes from the address to the end of its allocation or mapping. */
  size_t room;
} Endpoint;

/* Fails unless all `size` bytes are there. Neighbouring mappings count as one. */
CUresult endpoint_find(CUdeviceptr address, size_t size, bool may_be_pageable, Endpoint *endpoint);

/* Bytes from the first of some rows to the end of the last; SIZE_MAX if that overflows. */
size_t span_of_rows(size_t width, size_t pitch, size_t rows);

/* One end of a copy: its first byte, the bytes from one row to the next, and the rows from one slice to the next. */
typedef struct {
  CUdeviceptr address;
  size_t pitch, rows;
} Side;

typedef struct {
  Side to, from;
  size_t width, height, depth;
} Copy;

static inline Copy flat_copy(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return (Copy){{to, size, 1}, {from, size, 1}, size, 1, 1};
}

static inline CUdeviceptr row_of(const Side *side, size_t y, size_t z) {
  return side->address + (z * side->rows + y) * side->pitch;
}

static inline size_t span_of_side(const Copy *copy, const Side *side) {
  return span_of_rows(copy->width, side->pitch, span_of_rows(copy->height, side->rows, copy->depth));
}

/* Each refuses a transfer that is empty, or that leaves its memory. */
CUresult copy_check(const CUDA_MEMCPY3D *c, Copy *copy, Endpoint *target, Endpoint *source);
CUresult fill_check(const CUDA_MEMSET_NODE_PARAMS *fill, Endpoint *endpoint);

/* Where HIP's commands go: onto a stream, or else into a graph as a chain of nodes. */
typedef struct {
  const Stream *stream;
  hipGraph_t graph;
  hipGraphNode_t last;
} Sink;

/* Each gives a checked transfer to HIP, in as many commands as HIP needs to get it right. */
CUresult send_copy(Sink *sink, const Copy *copy);
CUresult send_fill(Sink *sink, const CUDA_MEMSET_NODE_PARAMS *fill);

/* Each describes the one node of HIP's that does a checked transfer, if there is such a node. */
bool copy_as_node(const Copy *copy, hipMemcpy3DParms *own);
bool fill_as_node(const CUDA_MEMSET_NODE_PARAMS *fill, hipMemsetParams *own);

/* Adds the copy to the stream's capture, as one node. */
CUresult capture_copy(Stream *stream, const Copy *copy);

/* An upload from pageable memory, which the program may change as soon as this returns. */
CUresult upload_pageable(Stream *stream, const Copy *copy);
