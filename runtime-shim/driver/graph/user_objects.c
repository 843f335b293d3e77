/* User objects, which are the program's own resources that graphs keep alive. As with NVIDIA's driver, a destructor
   runs in the thread that drops the last reference. */
#include "driver/graph/graph.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
  Shared shared;
  CUuserObject handle;
  void (*destructor)(void *);
  void *data;
} UserObject;

static void destroy(Shared *shared) {
  UserObject *object = (UserObject *)shared;
  handle_destroy(object->handle);
  object->destructor(object->data);
  free(object);
}

static bool is_count(unsigned count) { return count > 0 && count <= INT_MAX; }

static CUresult enter_object(CUuserObject handle, unsigned count, Shared **object) {
  TRY(enter_driver());
  *object = handle_object(handle, HANDLE_USER_OBJECT);
  return *object && is_count(count) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuUserObjectCreate(CUuserObject *handle, void *data, CUhostFn destructor, unsigned count, unsigned flags) {
  TRY(enter_driver());
  REQUIRE(handle && destructor && is_count(count) && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  UserObject *object = malloc(sizeof *object);
  if (!object) return CUDA_ERROR_OUT_OF_MEMORY;
  *object = (UserObject){{count, destroy}, NULL, (void (*)(void *))destructor, data};
  *handle = object->handle = handle_create(HANDLE_USER_OBJECT, object, NULL);
  if (*handle) return CUDA_SUCCESS;
  free(object);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuUserObjectRetain(CUuserObject handle, unsigned count) {
  Shared *object = NULL;
  TRY(enter_object(handle, count, &object));
  shared_retain(object, count);
  return CUDA_SUCCESS;
}

CUresult cuUserObjectRelease(CUuserObject handle, unsigned count) {
  Shared *object = NULL;
  TRY(enter_object(handle, count, &object));
  REQUIRE(count <= object->references);
  shared_release(object, count);
  return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph graph_handle, CUuserObject handle, unsigned count, unsigned flags) {
  Graph *graph = NULL;
  Shared *object = NULL;
  TRY(enter_graph(graph_handle, &graph));
  TRY(enter_object(handle, count, &object));
  REQUIRE(flags == 0 || (flags == CU_GRAPH_USER_OBJECT_MOVE && count <= object->references));
  TRY(holdings_add(&graph->holdings, object, count));
  if (flags == CU_GRAPH_USER_OBJECT_MOVE) shared_release(object, count);
  return CUDA_SUCCESS;
}

/* It releases no more than the graph has, since the others' references would be left dangling. */
CUresult cuGraphReleaseUserObject(CUgraph graph_handle, CUuserObject handle, unsigned count) {
  Graph *graph = NULL;
  Shared *object = NULL;
  TRY(enter_graph(graph_handle, &graph));
  TRY(enter_object(handle, count, &object));
  Holdings *holdings = &graph->holdings;
  size_t released = 0;
  for (size_t i = holdings->count; i-- > 0 && released < count;) {
    Holding *holding = &holdings->items[i];
    if (holding->shared != object) continue;
    size_t taken = smaller((size_t)holding->references, count - released);
    released += taken;
    holding->references -= (long long)taken;
    if (holding->references == 0) *holding = holdings->items[--holdings->count];
  }
  if (released > 0) shared_release(object, (long long)released);
  return CUDA_SUCCESS;
}
