/* ROCm's libraries put their work straight on a stream of HIP's. So while a program's stream captures, they are given
   a stand-in, on which HIP captures in relaxed mode. What it has gathered becomes one kernel node of the shim's graph
   whenever something else is about to follow. A stand-in sees no event of the program's, and never forks. */
#pragma once

#include "driver/execution/stream.h"
#include "driver/graph/shared.h"

typedef struct {
  Shared shared;
  hipGraph_t graph;
  /* Null unless it allocates memory. HIP cannot copy such a graph, so every launch uses this one. */
  hipGraphExec_t exec;
  /* Whether it is only kernels and fills, one after another. */
  bool is_plain;
} LibraryWork;

typedef struct {
  HipStream *stream;
  bool is_capturing;
} StandIn;

CUresult stand_in_begin(StandIn *stand_in, const Stream *stream);
/* Fails if HIP has invalidated its capture, for something that a library did. */
CUresult stand_in_check(const StandIn *stand_in, bool *has_work);
/* Gives the work so far, with one reference, or null. The stand-in goes on capturing. */
CUresult stand_in_take(StandIn *stand_in, LibraryWork **work);
/* Also after a failure of any of the above. */
void stand_in_end(StandIn *stand_in);
