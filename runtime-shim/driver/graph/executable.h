/* An executable graph keeps a copy of its graph, to which updates are made, and a plan that is made from that. */
#pragma once

#include "driver/graph/launches.h"

typedef struct {
  CUgraphExec handle;
  unsigned long long id, flags;
  Graph *graph;
  /* Null after a change that HIP could not make in place. The next launch makes another. */
  Plan *plan;
  /* How many nodes HIP has changed in the plan. */
  size_t changes;
  LaunchEnd *last_launch;
  /* The program's graph whose memory or conditions it uses, which may have gone. */
  CUgraph source;
  unsigned long long source_id;
  /* Launches may come from several threads at once. */
  Lock launching;
} Executable;

static inline CUresult enter_executable(CUgraphExec handle, Executable **executable) {
  TRY(enter_driver());
  *executable = handle_object(handle, HANDLE_EXECUTABLE_GRAPH);
  return *executable ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void executable_drop_plan(Executable *executable);
/* Releases what one graph of its copy holds, once the launches so far have ended. */
void executable_drop_holdings(const Executable *executable, Graph *graph);

/* Memory and conditions serve one executable at a time. */
static inline bool is_taken(const Graph *graph) { return graph->executables > 0; }
/* The graph may be null. */
void executable_set_source(Executable *executable, Graph *graph);
