/* Copy and fill nodes. */
#include "driver/graph/graph.h"

static unsigned long long allocation_id(CUdeviceptr address) {
  Allocation allocation;
  return allocation_find(address, &allocation) ? allocation.id : 0;
}

CUresult copy_make(const CUDA_MEMCPY3D *params, Work *work) {
  Endpoint target, source;
  work->copy.given = *params;
  TRY(copy_check(params, &work->copy.checked, &target, &source));
  work->allocations[0] = allocation_id(work->copy.checked.to.address);
  work->allocations[1] = allocation_id(work->copy.checked.from.address);
  return CUDA_SUCCESS;
}

CUresult fill_make(const CUDA_MEMSET_NODE_PARAMS *params, Work *work) {
  work->fill = *params;
  work->allocations[0] = allocation_id(params->dst);
  return fill_check(params, &(Endpoint){0});
}

static CUmemorytype memory_type(const Side *side) {
  Endpoint endpoint = {0};
  endpoint_find(side->address, 1, true, &endpoint);
  return endpoint.is_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

CUresult capture_copy(Stream *stream, const Copy *copy) {
  CUDA_MEMCPY3D params = {.srcMemoryType = memory_type(&copy->from),
                          .srcPitch = copy->from.pitch,
                          .srcHeight = copy->from.rows,
                          .dstMemoryType = memory_type(&copy->to),
                          .dstPitch = copy->to.pitch,
                          .dstHeight = copy->to.rows,
                          .WidthInBytes = copy->width,
                          .Height = copy->height,
                          .Depth = copy->depth};
  if (params.srcMemoryType == CU_MEMORYTYPE_HOST)
    params.srcHost = as_pointer(copy->from.address);
  else
    params.srcDevice = copy->from.address;
  if (params.dstMemoryType == CU_MEMORYTYPE_HOST)
    params.dstHost = as_pointer(copy->to.address);
  else
    params.dstDevice = copy->to.address;
  return capture_node(stream, CU_GRAPH_NODE_TYPE_MEMCPY, &params, NULL);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_MEMCPY3D *copy, CUcontext context) {
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_MEMCPY, copy, context);
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *copy) {
  return node_get(node, CU_GRAPH_NODE_TYPE_MEMCPY, copy);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D *copy) {
  return node_set(node, CU_GRAPH_NODE_TYPE_MEMCPY, copy, NULL);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D *copy,
                                        CUcontext context) {
  return executable_set(exec, node, CU_GRAPH_NODE_TYPE_MEMCPY, copy, context);
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context) {
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_MEMSET, fill, context);
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *fill) {
  return node_get(node, CU_GRAPH_NODE_TYPE_MEMSET, fill);
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill) {
  return node_set(node, CU_GRAPH_NODE_TYPE_MEMSET, fill, NULL);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill,
                                        CUcontext context) {
  return executable_set(exec, node, CU_GRAPH_NODE_TYPE_MEMSET, fill, context);
}
