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

/* HIP 6 checks the new block against the launch bounds of the old function, so the function may have to go first. */
static CUresult set_kernel(hipGraphExec_t exec, hipGraphNode_t node, const void *params) {
  CUresult status = SET_NODE(Kernel, exec, node, params);
  if (status != CUDA_ERROR_LAUNCH_FAILED) return status;
  hipKernelNodeParams one_thread = *(const hipKernelNodeParams *)params;
  one_thread.blockDim = (dim3){1, 1, 1};
  TRY(SET_NODE(Kernel, exec, node, &one_thread));
  return SET_NODE(Kernel, exec, node, params);
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params) {
  hipKernelNodeParams own;
  Arguments arguments;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_KERNEL));
  TRY(kernel_node_to_hip(params, &own, &arguments));
  return set_kernel(NULL, (hipGraphNode_t)node, &own);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params) {
  hipKernelNodeParams own;
  Arguments arguments;
  TRY(enter_node(node, CU_GRAPH_NODE_TYPE_KERNEL));
  REQUIRE(exec);
  TRY(kernel_node_to_hip(params, &own, &arguments));
  return executable_set_node(exec, node, set_kernel, &own);
}

/* cuGraphKernelNodeGetParams returns an array of pointers to the arguments, which the node must own. HIP's node holds
   only the packed arguments, so the shim keeps the array. */
typedef struct ParameterArray {
  struct ParameterArray *next;
  hipGraphNode_t node;
  uint32_t count;
  void *pointers[];
} ParameterArray;

static ParameterArray *_Atomic parameter_arrays;

bool graph_remembers_nodes(void) { return parameter_arrays != NULL; }

static void remove_view(hipGraphNode_t node) {
  ParameterArray *previous = NULL, *array = parameter_arrays;
  for (; array && array->node != node; array = array->next) previous = array;
  if (!array) return;
  if (previous)
    previous->next = array->next;
  else
    parameter_arrays = array->next;
  free(array);
}

void graph_forget_node(hipGraphNode_t node) {
  lock_acquire(&code_lock);
  remove_view(node);
  lock_release(&code_lock);
}

static ParameterArray *parameter_array_of(hipGraphNode_t node, uint32_t count) {
  ParameterArray *array = parameter_arrays;
  while (array && array->node != node) array = array->next;
  if (array && array->count >= count) return array;
  remove_view(node);
  array = malloc(sizeof *array + count * sizeof(void *));
  if (!array) return NULL;
  *array = (ParameterArray){parameter_arrays, node, count};
  return parameter_arrays = array;
}

static bool runs(const hipKernelNodeParams *own, const Function *function) {
  return function_has_build(function, own->func);
}

static bool runs_any_variant(const hipKernelNodeParams *own, const Function *function) {
  for (int variant = 0; variant < VARIANT_COUNT; variant++) {
    if (runs(own, function->variants[variant])) return true;
  }
  return runs(own, function);
}

static CUresult kernel_node_from_hip(hipGraphNode_t node, const hipKernelNodeParams *own,
                                     CUDA_KERNEL_NODE_PARAMS *params) {
  const Function *function = NULL;
  size_t cursor = 0;
  do function = handle_next_object(&cursor, HANDLE_FUNCTION, NULL);
  while (function && !runs_any_variant(own, function));
  /* A kernel of one of ROCm's libraries has no CUfunction. */
  if (!function || !own->extra) return CUDA_ERROR_INVALID_HANDLE;
  const Signature *signature = function->kernel->signature;
  ParameterArray *array = parameter_array_of(node, signature->parameter_count);
  if (!array) return CUDA_ERROR_OUT_OF_MEMORY;
  char *bytes = own->extra[1];
  for (uint32_t i = 0; i < signature->parameter_count; i++)
    array->pointers[i] = bytes + signature->parameters[i].offset;
  LaunchInfo info = {.dynamic_shared = own->sharedMemBytes};
  const Function *overflow = function->variants[VARIANT_LDS_OVERFLOW];
  if (runs(own, overflow)) memcpy(&info, bytes + overflow->record->launch_info, sizeof info);
  *params = (CUDA_KERNEL_NODE_PARAMS){
      function->handle,         own->gridDim.x,           own->gridDim.y,      own->gridDim.z,  own->blockDim.x,
      own->blockDim.y,          own->blockDim.z,          info.dynamic_shared, array->pointers, NULL,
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
