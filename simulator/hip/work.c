#include "hip/graph.h"

#include <stdlib.h>

Work work_clone(const Work *work) {
  Work clone = *work;
  if (work->buffer) clone.buffer = duplicate(work->buffer, work->buffer_size);
  if (work->type == hipGraphNodeTypeKernel) function_retain(work->function);
  if (work->type == hipGraphNodeTypeGraph) clone.child = graph_clone(work->child);
  return clone;
}

void work_dispose(Work *work) {
  free(work->buffer);
  if (work->type == hipGraphNodeTypeKernel) function_release(work->function);
  if (work->type == hipGraphNodeTypeGraph) graph_destroy(work->child);
}

hipError_t make_host_call(Work *work, const hipHostNodeParams *parameters) {
  REQUIRE(parameters && parameters->fn, hipErrorInvalidValue);
  *work = (Work){hipGraphNodeTypeHost, .host = *parameters};
  return hipSuccess;
}
