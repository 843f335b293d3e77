/* Memory that is allocated during a capture. HIP's allocation nodes rest on its pools and its virtual memory, so they
   are never used. The shim allocates at once instead, and keeps the memory while the graph, its executable form or the
   program can use it. */
#pragma once

#include "driver/execution/stream.h"
#include "driver/memory/allocations.h"

/* Both are for a stream that is capturing. */
CUresult graph_memory_allocate(const Stream *stream, const Device *device, size_t size, CUdeviceptr *address);
CUresult graph_memory_capture_free(const Stream *stream, CUdeviceptr address);
/* Frees what a launch has left allocated. */
CUresult graph_memory_free(CUdeviceptr address);

/* The stream's next node need not follow its earlier ones, so it cannot have their memory. */
void graph_memory_branch(const Stream *stream);
/* The graph is null if the capture has failed. */
void graph_memory_end_capture(const struct Capture *capture, CUgraph graph);

/* As in CUDA, a graph with memory cannot be cloned or nested, has one executable form at a time, and can update only
   that one. */
CUresult graph_memory_check_copy(CUgraph graph);
CUresult graph_memory_check_instantiate(CUgraph graph);
bool graph_memory_allows_update(CUgraphExec exec, CUgraph graph);

void graph_memory_instantiate(CUgraphExec exec, CUgraph graph, bool frees_on_launch);
/* Refuses a launch that would allocate what the last one has left allocated. */
CUresult graph_memory_launch(CUgraphExec exec);
/* For a graph or an executable one that is being destroyed. */
void graph_memory_disown(const void *owner);
