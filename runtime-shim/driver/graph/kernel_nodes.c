#include "driver/execution/launch.h"
#include "driver/graph/graph.h"

#include <stdlib.h>
#include <string.h>

static CUresult kernel_node_to_hip(const CUDA_KERNEL_NODE_PARAMS *params, hipKernelNodeParams *own,
                                   Arguments *arguments) {
  REQUIRE(params && (params->func || params->kern));
  Function *function = NULL;
  if (params->func) {
    TRY(enter_function(params->func, &function));
  } else {
    Context *context = NULL;
    TRY(context_find(params->ctx, &context));
    TRY(context_use(context));
    TRY(function_resolve(params->kern, context, &function));
  }
  Launch launch = {{params->gridDimX, params->gridDimY, params->gridDimZ},
                   {params->blockDimX, params->blockDimY, params->blockDimZ},
                   params->sharedMemBytes,
                   params->kernelParams,
                   params->extra};
  TRY(launch_prepare(function, &launch, 0, arguments));
  *own = (hipKernelNodeParams){.func = arguments->hip,
                               .gridDim = launch.grid,
                               .blockDim = launch.block,
                               .sharedMemBytes = arguments->dynamic_lds,
                               .extra = arguments->extra};
  return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                 const CUDA_KERNEL_NODE_PARAMS *params) {
  hipKernelNodeParams own;
  Arguments arguments;
  TRY(enter_graph(graph));
  TRY(kernel_node_to_hip(params, &own, &arguments));
  return HIP(hipGraphAddKernelNode, (hipGraphNode_t *)node, (hipGraph_t)graph, (const hipGraphNode_t *)after, count,
             &own);
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params) {
  hipKernelNodeParams own;
  Arguments arguments;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_KERNEL));
  TRY(kernel_node_to_hip(params, &own, &arguments));
  return HIP(hipGraphKernelNodeSetParams, (hipGraphNode_t)node, &own);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params) {
  hipKernelNodeParams own;
  Arguments arguments;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_KERNEL));
  REQUIRE(exec);
  TRY(kernel_node_to_hip(params, &own, &arguments));
  return HIP(hipGraphExecKernelNodeSetParams, (hipGraphExec_t)exec, (hipGraphNode_t)node, &own);
}

/* CUDA answers with an array of pointers that the node owns. HIP's node has the arguments; this is the array. */
typedef struct View {
  struct View *next;
  hipGraphNode_t node;
  uint32_t count;
  void *pointers[];
} View;

static View *_Atomic views;

bool graph_remembers_nodes(void) { return views != NULL; }

static void remove_view(hipGraphNode_t node) {
  View *previous = NULL, *view = views;
  for (; view && view->node != node; view = view->next) previous = view;
  if (!view) return;
  if (previous)
    previous->next = view->next;
  else
    views = view->next;
  free(view);
}

void graph_forget_node(hipGraphNode_t node) {
  lock_acquire(&code_lock);
  remove_view(node);
  lock_release(&code_lock);
}

static View *view_of(hipGraphNode_t node, uint32_t count) {
  View *view = views;
  while (view && view->node != node) view = view->next;
  if (view && view->count >= count) return view;
  remove_view(node);
  view = malloc(sizeof *view + count * sizeof(void *));
  if (!view) return NULL;
  *view = (View){views, node, count};
  return views = view;
}

static bool runs(const hipKernelNodeParams *own, const Function *function) {
  return function && function->hip && ((void *)function->hip == own->func || (void *)function->general == own->func);
}

static CUresult kernel_node_from_hip(hipGraphNode_t node, const hipKernelNodeParams *own,
                                     CUDA_KERNEL_NODE_PARAMS *params) {
  const Function *function = NULL;
  size_t cursor = 0;
  do function = handle_next_object(&cursor, HANDLE_FUNCTION, NULL);
  while (function && !runs(own, function) && !runs(own, function->lds_overflow));
  /* A kernel of one of ROCm's libraries has no CUfunction. */
  if (!function || !own->extra) return CUDA_ERROR_INVALID_HANDLE;
  const Signature *signature = function->kernel->signature;
  View *view = view_of(node, signature->parameter_count);
  if (!view) return CUDA_ERROR_OUT_OF_MEMORY;
  char *bytes = own->extra[1];
  for (uint32_t i = 0; i < signature->parameter_count; i++) view->pointers[i] = bytes + signature->parameters[i].offset;
  LaunchInfo info = {.dynamic_shared = own->sharedMemBytes};
  const Function *overflow = function->lds_overflow;
  if (runs(own, overflow)) memcpy(&info, bytes + overflow->record->launch_info, sizeof info);
  *params = (CUDA_KERNEL_NODE_PARAMS){
      function->handle,         own->gridDim.x,           own->gridDim.y,      own->gridDim.z, own->blockDim.x,
      own->blockDim.y,          own->blockDim.z,          info.dynamic_shared, view->pointers, NULL,
      function->kernel->handle, function->context->handle};
  return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *params) {
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_KERNEL));
  REQUIRE(params);
  hipKernelNodeParams own;
  TRY(HIP(hipGraphKernelNodeGetParams, (hipGraphNode_t)node, &own));
  return LOCKED(&code_lock, kernel_node_from_hip((hipGraphNode_t)node, &own, params));
}

/* CUDA 11's parameters are the start of the later ones. */
typedef union {
  CUDA_KERNEL_NODE_PARAMS current;
  CUDA_KERNEL_NODE_PARAMS_v1 old;
} EitherParams;

static const CUDA_KERNEL_NODE_PARAMS *widen(const CUDA_KERNEL_NODE_PARAMS_v1 *params, EitherParams *wide) {
  if (!params) return NULL;
  wide->old = *params;
  wide->current.kern = NULL;
  wide->current.ctx = NULL;
  return &wide->current;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  EitherParams wide;
  return cuGraphAddKernelNode_v2(node, graph, after, count, widen(params, &wide));
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  EitherParams wide;
  return cuGraphKernelNodeSetParams_v2(node, widen(params, &wide));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  EitherParams wide;
  return cuGraphExecKernelNodeSetParams_v2(exec, node, widen(params, &wide));
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  EitherParams wide;
  REQUIRE(params);
  TRY(cuGraphKernelNodeGetParams_v2(node, &wide.current));
  *params = wide.old;
  return CUDA_SUCCESS;
}
