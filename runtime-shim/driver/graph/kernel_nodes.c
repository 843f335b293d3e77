#include "driver/graph/capture_state.h"

#include <stdlib.h>
#include <string.h>

static CUresult prepare(Function *function, const Launch *launch, Work *work) {
  Arguments arguments;
  TRY(launch_prepare(function, launch, 0, &arguments));
  work->context = function->context->handle;
  work->device = function->context->device;
  work->kernel = (KernelWork){.function = function->handle,
                              .grid = launch->grid,
                              .block = launch->block,
                              .shared = launch->shared,
                              .hip = arguments.hip,
                              .hip_block = arguments.block,
                              .dynamic_lds = arguments.dynamic_lds,
                              .launches_kernels = function->record->is_parent};
  return work_keep_buffer(work, arguments.bytes, arguments.size);
}

CUresult kernel_make(const CUDA_KERNEL_NODE_PARAMS *params, Work *work) {
  REQUIRE(params->func || params->kern);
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
  return prepare(function, &launch, work);
}

CUresult kernel_take_attributes(Work *work, const KernelAttributes *attributes) {
  const KernelWork *kernel = &work->kernel;
  if (attributes->cooperative) {
    Function *function = NULL;
    TRY(enter_function(kernel->function, &function));
    TRY(cooperative_check(function, &(Launch){kernel->grid, kernel->block, kernel->shared, NULL, NULL}));
  }
  work->kernel.attributes = *attributes;
  return CUDA_SUCCESS;
}

CUresult capture_kernel(Stream *stream, Function *function, const Launch *launch, bool is_cooperative) {
  Work work = {.type = CU_GRAPH_NODE_TYPE_KERNEL};
  KernelAttributes attributes = {.cooperative = is_cooperative, .priority = stream->priority};
  CUresult status = prepare(function, launch, &work);
  if (status == CUDA_SUCCESS) status = kernel_take_attributes(&work, &attributes);
  if (status == CUDA_SUCCESS) return capture_work(stream, &work, NULL);
  work_dispose(&work);
  return status;
}

CUresult kernel_describe(Work *work, CUDA_KERNEL_NODE_PARAMS *params) {
  const KernelWork *kernel = &work->kernel;
  /* The work of one of ROCm's libraries has no CUfunction. */
  const Function *function = handle_object(kernel->function, HANDLE_FUNCTION);
  if (!function) return CUDA_ERROR_INVALID_HANDLE;
  const Signature *signature = function->kernel->signature;
  if (!work->view) work->view = (void **)calloc(signature->parameter_count + 1, sizeof(void *));
  if (!work->view) return CUDA_ERROR_OUT_OF_MEMORY;
  for (uint32_t i = 0; i < signature->parameter_count; i++)
    work->view[i] = (char *)work->buffer + signature->parameters[i].offset;
  dim3 grid = kernel->grid, block = kernel->block;
  *params = (CUDA_KERNEL_NODE_PARAMS){kernel->function,
                                      grid.x,
                                      grid.y,
                                      grid.z,
                                      block.x,
                                      block.y,
                                      block.z,
                                      kernel->shared,
                                      work->view,
                                      NULL,
                                      function->kernel->handle,
                                      work->context};
  return CUDA_SUCCESS;
}

bool kernel_is_direct(const Work *work) { return work->kernel.attributes.cooperative || work->kernel.launches_kernels; }

CUresult kernel_launch(const Work *work, Stream *stream) {
  const KernelWork *kernel = &work->kernel;
  Function *function = handle_object(kernel->function, HANDLE_FUNCTION);
  if (!function) return CUDA_ERROR_INVALID_HANDLE;
  size_t size = function->kernel->signature->parameter_bytes;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, work->buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  Launch launch = {kernel->grid, kernel->block, kernel->shared, NULL, extra};
  return launch_function(function, &launch, stream, kernel->attributes.cooperative);
}

CUresult kernel_as_node(const Work *work, HipKernelNode *node) {
  const KernelWork *kernel = &work->kernel;
  if (!handle_object(kernel->function, HANDLE_FUNCTION)) return CUDA_ERROR_INVALID_HANDLE;
  *node = (HipKernelNode){.params = {.func = kernel->hip,
                                     .gridDim = kernel->grid,
                                     .blockDim = kernel->hip_block,
                                     .sharedMemBytes = kernel->dynamic_lds,
                                     .extra = node->extra},
                          .extra = {HIP_LAUNCH_PARAM_BUFFER_POINTER, work->buffer ? work->buffer : node,
                                    HIP_LAUNCH_PARAM_BUFFER_SIZE, &node->size, HIP_LAUNCH_PARAM_END},
                          .size = work->buffer_size};
  return CUDA_SUCCESS;
}

void kernel_keep_storage(Work *work, Work *old) {
  if (!old->view || work->kernel.function != old->kernel.function || work->buffer_size != old->buffer_size) return;
  if (work->buffer) memcpy(old->buffer, work->buffer, work->buffer_size);
  free(work->buffer);
  work->buffer = old->buffer;
  work->view = old->view;
  old->buffer = NULL;
  old->view = NULL;
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                                 const CUDA_KERNEL_NODE_PARAMS *params) {
  return node_add(node, GIVEN_POSITION, CU_GRAPH_NODE_TYPE_KERNEL, params, NULL);
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *params) {
  return node_get(node, CU_GRAPH_NODE_TYPE_KERNEL, params);
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params) {
  return node_set(node, CU_GRAPH_NODE_TYPE_KERNEL, params, NULL);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec exec, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params) {
  return executable_set(exec, node, CU_GRAPH_NODE_TYPE_KERNEL, params, NULL);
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
