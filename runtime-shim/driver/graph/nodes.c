/* The calls that take a node of any type. */
#include "driver/graph/graph.h"

#include <string.h>

static bool holds(const Graph *outer, const Graph *inner) {
  while (inner && inner != outer) inner = graph_above(inner);
  return inner != NULL;
}

/* A graph cannot be moved into itself. */
static CUresult make_for(CUgraph graph, CUgraphNodeType type, const void *params, CUcontext context, Work *work) {
  const CUDA_CHILD_GRAPH_NODE_PARAMS *child = type == CU_GRAPH_NODE_TYPE_GRAPH ? params : NULL;
  if (child && child->ownership)
    REQUIRE(!holds(handle_object(child->graph, HANDLE_GRAPH), handle_object(graph, HANDLE_GRAPH)));
  CUresult status = work_make(type, params, context, work);
  if (status != CUDA_SUCCESS) work_dispose(work);
  return status;
}

CUresult node_add(CUgraphNode *handle, Position position, CUgraphNodeType type, const void *params, CUcontext context) {
  Work work;
  Node *node = NULL;
  TRY(position_check(position, type));
  REQUIRE(handle);
  TRY(make_for(position.graph, type, params, context, &work));
  TRY(graph_add(position, &work, &node));
  *handle = node->handle;
  return CUDA_SUCCESS;
}

CUresult node_get(CUgraphNode handle, CUgraphNodeType type, void *params) {
  Node *node = NULL;
  TRY(enter_node_of(type, handle, &node));
  return work_describe(&node->work, params);
}

CUresult node_set(CUgraphNode handle, CUgraphNodeType type, const void *params, CUcontext context) {
  Node *node = NULL;
  Work work;
  TRY(enter_node_of(type, handle, &node));
  if (is_memory_work(&node->work) || type == CU_GRAPH_NODE_TYPE_CONDITIONAL) return CUDA_ERROR_NOT_SUPPORTED;
  if (type == CU_GRAPH_NODE_TYPE_GRAPH && node->work.children[0]->has_memory) return CUDA_ERROR_NOT_SUPPORTED;
  TRY(make_for(node->graph->handle, type, params, context ? context : node->work.context, &work));
  CUresult status = CUDA_SUCCESS;
  if (type == CU_GRAPH_NODE_TYPE_KERNEL) status = kernel_take_attributes(&work, &node->work.kernel.attributes);
  if (type == CU_GRAPH_NODE_TYPE_KERNEL && status == CUDA_SUCCESS) kernel_keep_storage(&work, &node->work);
  work_dispose(status == CUDA_SUCCESS ? &node->work : &work);
  TRY(status);
  node->work = work;
  node_adopt_children(node);
  return CUDA_SUCCESS;
}

/* In CUgraphNodeParams, a node's parameters start with the struct that its own cuGraphAdd*Node takes. Only a copy's are
   nested in another struct. */
static void *own_params(CUgraphNodeParams *params) {
  void *start = params->reserved1;
  return params->type == CU_GRAPH_NODE_TYPE_MEMCPY ? &((CUDA_MEMCPY_NODE_PARAMS *)start)->copyParams : start;
}

/* Null for a type whose context, if it has one, is among its own parameters. */
static CUcontext *own_context(CUgraphNodeParams *params) {
  void *start = params->reserved1;
  if (params->type == CU_GRAPH_NODE_TYPE_MEMCPY) return &((CUDA_MEMCPY_NODE_PARAMS *)start)->copyCtx;
  return params->type == CU_GRAPH_NODE_TYPE_MEMSET ? &((CUDA_MEMSET_NODE_PARAMS_v2 *)start)->ctx : NULL;
}

#define UNPACKED(params) (params)->type, own_params(params), own_context(params) ? *own_context(params) : NULL

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges,
                           size_t count, CUgraphNodeParams *params) {
  REQUIRE(params);
  TRY(node_add(node, (Position){graph, after, edges, count}, UNPACKED(params)));
  void *own = own_params(params);
  const Node *added = handle_object(*node, HANDLE_NODE);
  if (params->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
    ((CUDA_MEM_ALLOC_NODE_PARAMS *)own)->dptr = added->work.allocation.dptr;
  if (params->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
    ((CUDA_CONDITIONAL_NODE_PARAMS *)own)->phGraph_out = added->work.conditional.phGraph_out;
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *params) {
  REQUIRE(params);
  return node_set(node, UNPACKED(params));
}

CUresult cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraphNodeParams *params) {
  REQUIRE(params);
  return executable_set(exec, node, UNPACKED(params));
}

CUresult work_to_params(Work *work, CUgraphNodeParams *params) {
  enum { INVALID_OWNERSHIP = -1 };
  memset(params, 0, sizeof *params);
  params->type = work->type;
  if (own_context(params)) *own_context(params) = work->context;
  if (params->type == CU_GRAPH_NODE_TYPE_GRAPH)
    ((CUDA_CHILD_GRAPH_NODE_PARAMS *)own_params(params))->ownership = INVALID_OWNERSHIP;
  return work_describe(work, own_params(params));
}

CUresult cuGraphNodeGetParams(CUgraphNode handle, CUgraphNodeParams *params) {
  Node *node = NULL;
  TRY(enter_node(handle, &node));
  REQUIRE(params);
  return work_to_params(&node->work, params);
}

CUresult cuGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                        CUgraphNodeParams *params) {
  return cuGraphAddNode_v2(node, graph, after, NULL, count, params);
}

/* The forms of CUDA 13.4 also read a preferred context for some nodes, which makes no difference here. */
CUresult cuGraphAddNode_v3(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges,
                           size_t count, CUgraphNodeParams *params) {
  return cuGraphAddNode_v2(node, graph, after, edges, count, params);
}

CUresult cuGraphNodeSetParams_v2(CUgraphNode node, CUgraphNodeParams *params) {
  return cuGraphNodeSetParams(node, params);
}

/* The body of a call that reads one value from a node. */
#define TELL(answer, value)                                                                                            \
  Node *node = NULL;                                                                                                   \
  TRY(enter_node(handle, &node));                                                                                      \
  REQUIRE(answer);                                                                                                     \
  *(answer) = (value);                                                                                                 \
  return CUDA_SUCCESS

CUresult cuGraphNodeGetType(CUgraphNode handle, CUgraphNodeType *type) { TELL(type, node->work.type); }
CUresult cuGraphNodeGetContainingGraph(CUgraphNode handle, CUgraph *graph) { TELL(graph, node->graph->handle); }
CUresult cuGraphNodeGetLocalId(CUgraphNode handle, unsigned *id) { TELL(id, node->id); }
CUresult cuGraphNodeGetToolsId(CUgraphNode handle, unsigned long long *id) {
  TELL(id, node->graph->id << 32 | node->id);
}
