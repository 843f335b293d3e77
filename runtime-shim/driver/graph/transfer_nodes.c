/* Copy and fill nodes. */
#include "driver/graph/transfer_nodes.h"
#include "driver/graph/capture_state.h"
#include "driver/graph/graph.h"
#include "driver/memory/transfer.h"

#include <stdlib.h>

/* One that has been checked. */
typedef struct {
  CUgraphNodeType type;
  union {
    Copy copy;
    CUDA_MEMSET_NODE_PARAMS fill;
  };
} Transfer;

typedef struct Compound {
  hipGraphNode_t node;
  Transfer transfer;
  struct Compound *next;
} Compound;

static Lock lock = LOCK_INITIALIZER;
static Compound *buckets[1021];
static atomic_int compound_count;

static Compound **link_of(hipGraphNode_t node) {
  Compound **link = &buckets[(uintptr_t)node % COUNT_OF(buckets)];
  while (*link && (*link)->node != node) link = &(*link)->next;
  return link;
}

static bool is_child_graph(hipGraphNode_t node) {
  hipGraphNodeType type = hipGraphNodeTypeKernel;
  return hip.hipGraphNodeGetType(node, &type) == hipSuccess && type == hipGraphNodeTypeGraph;
}

static bool recall(hipGraphNode_t node, Transfer *transfer) {
  if (compound_count == 0 || !is_child_graph(node)) return false;
  lock_acquire(&lock);
  const Compound *compound = *link_of(node);
  if (compound) *transfer = compound->transfer;
  lock_release(&lock);
  return compound != NULL;
}

static CUresult remember(hipGraphNode_t node, const Transfer *transfer) {
  Compound **link = link_of(node);
  if (!*link) {
    *link = calloc(1, sizeof **link);
    if (!*link) return CUDA_ERROR_OUT_OF_MEMORY;
    compound_count++;
  }
  (*link)->node = node;
  (*link)->transfer = *transfer;
  return CUDA_SUCCESS;
}

bool are_there_compound_nodes(void) { return compound_count > 0; }

void compound_node_type(hipGraphNode_t node, CUgraphNodeType *type) {
  Transfer transfer;
  if (recall(node, &transfer)) *type = transfer.type;
}

CUresult compound_node_clone(hipGraphNode_t node, hipGraph_t clone) {
  Transfer transfer;
  hipGraphNode_t twin = NULL;
  if (!recall(node, &transfer)) return CUDA_SUCCESS;
  TRY(HIP(hipGraphNodeFindInClone, &twin, node, clone));
  return LOCKED(&lock, remember(twin, &transfer));
}

void compound_node_forget(hipGraphNode_t node) {
  lock_acquire(&lock);
  Compound **link = link_of(node), *compound = *link;
  if (compound) {
    *link = compound->next;
    compound_count--;
  }
  lock_release(&lock);
  free(compound);
}

static CUresult send(hipGraph_t graph, const Transfer *transfer) {
  Sink sink = {.graph = graph};
  return transfer->type == CU_GRAPH_NODE_TYPE_MEMCPY ? send_copy(&sink, &transfer->copy)
                                                     : send_fill(&sink, &transfer->fill);
}

static CUresult add(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                    const Transfer *transfer) {
  hipMemcpy3DParms copy;
  hipMemsetParams fill;
  if (transfer->type == CU_GRAPH_NODE_TYPE_MEMCPY && copy_as_node(&transfer->copy, &copy))
    return HIP(hipGraphAddMemcpyNode, node, graph, after, count, &copy);
  if (transfer->type == CU_GRAPH_NODE_TYPE_MEMSET && fill_as_node(&transfer->fill, &fill))
    return HIP(hipGraphAddMemsetNode, node, graph, after, count, &fill);
  hipGraph_t chain = NULL;
  TRY(HIP(hipGraphCreate, &chain, 0));
  CUresult status = send(chain, transfer);
  if (status == CUDA_SUCCESS) status = HIP(hipGraphAddChildGraphNode, node, graph, after, count, chain);
  hip.hipGraphDestroy(chain);
  return status == CUDA_SUCCESS ? LOCKED(&lock, remember(*node, transfer)) : status;
}

static CUresult set_simple(hipGraphExec_t exec, hipGraphNode_t node, const Transfer *transfer) {
  hipMemcpy3DParms copy;
  hipMemsetParams fill;
  if (transfer->type == CU_GRAPH_NODE_TYPE_MEMCPY && copy_as_node(&transfer->copy, &copy))
    return exec ? HIP(hipGraphExecMemcpyNodeSetParams, exec, node, &copy)
                : HIP(hipGraphMemcpyNodeSetParams, node, &copy);
  if (transfer->type == CU_GRAPH_NODE_TYPE_MEMSET && fill_as_node(&transfer->fill, &fill))
    return exec ? HIP(hipGraphExecMemsetNodeSetParams, exec, node, &fill)
                : HIP(hipGraphMemsetNodeSetParams, node, &fill);
  return UNSUPPORTED("changing a plain node into a pitched fill, a pitched copy within pageable memory, or a transfer "
                     "across mappings");
}

static CUresult clear(hipGraph_t graph) {
  for (;;) {
    hipGraphNode_t node = NULL;
    size_t count = 1;
    TRY(HIP(hipGraphGetNodes, graph, &node, &count));
    if (count == 0) return CUDA_SUCCESS;
    TRY(HIP(hipGraphDestroyNode, node));
  }
}

static CUresult set_compound(hipGraphNode_t node, const Transfer *transfer) {
  hipGraph_t chain = NULL;
  TRY(HIP(hipGraphChildGraphNodeGetGraph, node, &chain));
  TRY(clear(chain));
  return send(chain, transfer);
}

/* In the executable graph, or if that is null in the node's own. */
static CUresult set(hipGraphExec_t exec, hipGraphNode_t node, const void *transfer) {
  if (!is_child_graph(node)) return set_simple(exec, node, transfer);
  if (!exec) return set_compound(node, transfer);
  /* Any other executable graph with a child is changed through its copy (executable.c). */
  return UNSUPPORTED("changing such a copy or fill in an executable graph in which a library allocates memory");
}

static CUresult set_in_graph(CUgraphNode handle, const Transfer *transfer) {
  hipGraphNode_t node = (hipGraphNode_t)handle;
  TRY(set(NULL, node, transfer));
  return is_child_graph(node) ? LOCKED(&lock, remember(node, transfer)) : CUDA_SUCCESS;
}

static CUresult check_copy(const CUDA_MEMCPY3D *copy, Transfer *transfer) {
  Endpoint target, source;
  transfer->type = CU_GRAPH_NODE_TYPE_MEMCPY;
  return copy_check(copy, &transfer->copy, &target, &source);
}

static CUresult check_fill(const CUDA_MEMSET_NODE_PARAMS *fill, Transfer *transfer) {
  TRY(fill_check(fill, &(Endpoint){0}));
  *transfer = (Transfer){CU_GRAPH_NODE_TYPE_MEMSET, .fill = *fill};
  return CUDA_SUCCESS;
}

/* A copy or fill node runs on the device of its context, or of the current one. */
static CUresult enter_graph_in(const void *handle, CUcontext context_handle) {
  TRY(enter_graph(handle));
  Context *context = NULL;
  TRY(context_find(context_handle, &context));
  return context_use(context);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_MEMCPY3D *copy, CUcontext context) {
  Transfer transfer;
  TRY(enter_graph_in(graph, context));
  TRY(check_copy(copy, &transfer));
  return add((hipGraphNode_t *)node, (hipGraph_t)graph, (const hipGraphNode_t *)after, count, &transfer);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D *copy) {
  Transfer transfer;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMCPY));
  TRY(check_copy(copy, &transfer));
  return set_in_graph(node, &transfer);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D *copy,
                                        CUcontext context) {
  Transfer transfer;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMCPY));
  TRY(enter_graph_in(exec, context));
  TRY(check_copy(copy, &transfer));
  return executable_set_node(exec, node, set, &transfer);
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context) {
  Transfer transfer;
  TRY(enter_graph_in(graph, context));
  TRY(check_fill(fill, &transfer));
  return add((hipGraphNode_t *)node, (hipGraph_t)graph, (const hipGraphNode_t *)after, count, &transfer);
}

CUresult capture_fill(Stream *stream, const CUDA_MEMSET_NODE_PARAMS *fill) {
  Frontier after;
  hipGraphNode_t node = NULL;
  TRY(capture_frontier(stream->hip, &after));
  TRY(add(&node, after.graph, after.nodes, after.count, &(Transfer){CU_GRAPH_NODE_TYPE_MEMSET, .fill = *fill}));
  return HIP(hipStreamUpdateCaptureDependencies, stream->hip, &node, 1, SET_DEPENDENCIES);
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill) {
  Transfer transfer;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMSET));
  TRY(check_fill(fill, &transfer));
  return set_in_graph(node, &transfer);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *fill,
                                        CUcontext context) {
  Transfer transfer;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMSET));
  TRY(enter_graph_in(exec, context));
  TRY(check_fill(fill, &transfer));
  return executable_set_node(exec, node, set, &transfer);
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *fill) {
  Transfer transfer;
  hipMemsetParams own;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_MEMSET));
  REQUIRE(fill);
  if (recall((hipGraphNode_t)node, &transfer)) {
    *fill = transfer.fill;
    return CUDA_SUCCESS;
  }
  TRY(HIP(hipGraphMemsetNodeGetParams, (hipGraphNode_t)node, &own));
  *fill = (CUDA_MEMSET_NODE_PARAMS){(uintptr_t)own.dst, own.pitch, own.value, own.elementSize, own.width, own.height};
  return CUDA_SUCCESS;
}
