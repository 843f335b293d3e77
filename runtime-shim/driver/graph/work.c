#include "driver/execution/stream_values.h"
#include "driver/graph/conditions.h"
#include "driver/graph/graph.h"

#include <stdlib.h>
#include <string.h>

CUresult work_keep_buffer(Work *work, const void *bytes, size_t size) {
  if (size == 0) return CUDA_SUCCESS;
  work->buffer = malloc(size);
  if (!work->buffer) return CUDA_ERROR_OUT_OF_MEMORY;
  memcpy(work->buffer, bytes, size);
  work->buffer_size = size;
  return CUDA_SUCCESS;
}

CUresult work_copy(const Work *work, Work *copy) {
  *copy = *work;
  copy->buffer = NULL;
  copy->view = NULL;
  copy->children = NULL;
  copy->child_count = 0;
  if (copy->shared) shared_retain(copy->shared, 1);
  return work_keep_buffer(copy, work->buffer, work->buffer_size);
}

#define IS_SAME(field) (memcmp(&one->field, &other->field, sizeof one->field) == 0)

bool work_is_same(const Work *one, const Work *other) {
  if (one->type != other->type || one->context != other->context || one->shared != other->shared) return false;
  if (one->buffer_size != other->buffer_size) return false;
  if (one->buffer_size > 0 && memcmp(one->buffer, other->buffer, one->buffer_size) != 0) return false;
  switch (one->type) {
  case CU_GRAPH_NODE_TYPE_KERNEL:
    return one->kernel.function == other->kernel.function && one->kernel.hip == other->kernel.hip &&
           IS_SAME(kernel.grid) && IS_SAME(kernel.block) && IS_SAME(kernel.shared);
  case CU_GRAPH_NODE_TYPE_HOST: return one->host.fn == other->host.fn && one->host.userData == other->host.userData;
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return one->event == other->event;
  case CU_GRAPH_NODE_TYPE_MEMCPY: return IS_SAME(allocations) && IS_SAME(copy.checked);
  case CU_GRAPH_NODE_TYPE_MEMSET: return IS_SAME(allocations) && IS_SAME(fill);
  default: return true;
  }
}

void work_dispose(Work *work) {
  for (unsigned i = 0; i < work->child_count; i++) graph_destroy(work->children[i]);
  if (work->shared) shared_release(work->shared, 1);
  free((void *)work->children);
  free(work->buffer);
  free((void *)work->view);
}

static CUresult place(Work *work, CUcontext handle) {
  Context *context = NULL;
  TRY(context_find(handle, &context));
  work->context = context->handle;
  work->device = context->device;
  return context_use(context);
}

static CUresult operations_make(const CUDA_BATCH_MEM_OP_NODE_PARAMS *params, Work *work) {
  TRY(place(work, params->ctx));
  TRY(memory_operations_check(params->count, params->paramArray, params->flags));
  return work_keep_buffer(work, params->paramArray, params->count * sizeof *params->paramArray);
}

/* An event is recorded only on its own device, but any may wait for it. */
static CUresult event_make(CUevent event, Work *work) {
  REQUIRE(event);
  const Context *context = event_context(event);
  if (!context) return CUDA_ERROR_INVALID_HANDLE;
  work->event = event;
  if (work->type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) work->device = context->device;
  return CUDA_SUCCESS;
}

static CUresult refuse_type(CUgraphNodeType type) {
  const char *name = constant_name("CUgraphNodeType", type);
  REQUIRE(name);
  log_line("%s is not supported", name);
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult work_make(CUgraphNodeType type, const void *params, CUcontext context, Work *work) {
  *work = (Work){.type = type};
  REQUIRE(params || type == CU_GRAPH_NODE_TYPE_EMPTY);
  switch (type) {
  case CU_GRAPH_NODE_TYPE_EMPTY: return CUDA_SUCCESS;
  case CU_GRAPH_NODE_TYPE_KERNEL: return kernel_make(params, work);
  case CU_GRAPH_NODE_TYPE_GRAPH: return child_make(params, work);
  case CU_GRAPH_NODE_TYPE_CONDITIONAL:
    TRY(place(work, ((const CUDA_CONDITIONAL_NODE_PARAMS *)params)->ctx));
    return conditional_make(params, work);
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: return operations_make(params, work);
  case CU_GRAPH_NODE_TYPE_MEM_ALLOC: return allocation_make(params, work);
  case CU_GRAPH_NODE_TYPE_MEM_FREE: work->freed = *(const CUdeviceptr *)params; return CUDA_SUCCESS;
  case CU_GRAPH_NODE_TYPE_MEMCPY: TRY(place(work, context)); return copy_make(params, work);
  case CU_GRAPH_NODE_TYPE_MEMSET: TRY(place(work, context)); return fill_make(params, work);
  case CU_GRAPH_NODE_TYPE_HOST:
    work->host = *(const CUDA_HOST_NODE_PARAMS *)params;
    return work->host.fn ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return event_make(*(const CUevent *)params, work);
  default: return refuse_type(type);
  }
}

CUresult work_describe(Work *work, void *params) {
  REQUIRE(params);
  switch (work->type) {
  case CU_GRAPH_NODE_TYPE_KERNEL: return kernel_describe(work, params);
  case CU_GRAPH_NODE_TYPE_CONDITIONAL: *(CUDA_CONDITIONAL_NODE_PARAMS *)params = work->conditional; break;
  case CU_GRAPH_NODE_TYPE_GRAPH: *(CUgraph *)params = work->children[0]->handle; break;
  case CU_GRAPH_NODE_TYPE_MEMCPY: *(CUDA_MEMCPY3D *)params = work->copy.given; break;
  case CU_GRAPH_NODE_TYPE_MEMSET: *(CUDA_MEMSET_NODE_PARAMS *)params = work->fill; break;
  case CU_GRAPH_NODE_TYPE_HOST: *(CUDA_HOST_NODE_PARAMS *)params = work->host; break;
  case CU_GRAPH_NODE_TYPE_MEM_ALLOC: *(CUDA_MEM_ALLOC_NODE_PARAMS *)params = work->allocation; break;
  case CU_GRAPH_NODE_TYPE_MEM_FREE: *(CUdeviceptr *)params = work->freed; break;
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT: *(CUevent *)params = work->event; break;
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
    *(CUDA_BATCH_MEM_OP_NODE_PARAMS *)params =
        (CUDA_BATCH_MEM_OP_NODE_PARAMS){work->context, operations_count(work), work->buffer, 0};
    break;
  default: break;
  }
  return CUDA_SUCCESS;
}
