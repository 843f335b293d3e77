#include "driver/graph/plan.h"
#include "driver/graph/stand_in.h"

#include <stdlib.h>

/* HIP's node that stands for some work having ended. Only the same step has to wait for it. It may be null. */
typedef struct {
  hipGraphNode_t node;
  size_t step;
} End;

typedef struct {
  Plan *plan;
  Steps *steps;
  bool is_body, is_chain, needs_caller;
  End newest;
  /* What the next node of HIP's is to wait for. */
  struct {
    hipGraphNode_t *items;
    size_t count;
  } after;
} Builder;

static Step *last_step(const Builder *builder) { return &builder->steps->items[builder->steps->count - 1]; }

static CUresult open_segment(Builder *builder, const Device *device) {
  if (device) TRY(device_use(device));
  Step *open = builder->steps->count > 0 && last_step(builder)->graph ? last_step(builder) : NULL;
  if (open && !open->device) open->device = device;
  if (open && (!device || device == open->device)) return CUDA_SUCCESS;
  TRY(APPEND(builder->steps, (Step){.device = device}));
  return HIP(hipGraphCreate, &last_step(builder)->graph, 0);
}

static CUresult wait_for(Builder *builder, End end) {
  return end.node && end.step + 1 == builder->steps->count ? APPEND(&builder->after, end.node) : CUDA_SUCCESS;
}

static int by_address(const void *a, const void *b) {
  uintptr_t left = (uintptr_t)*(const hipGraphNode_t *)a, right = (uintptr_t)*(const hipGraphNode_t *)b;
  return (left > right) - (left < right);
}

/* Nodes that do nothing pass on their dependency's end, so the same one may come twice. */
static void drop_repeats(Builder *builder) {
  hipGraphNode_t *nodes = builder->after.items;
  if (builder->after.count < 2) return;
  qsort((void *)nodes, builder->after.count, sizeof(hipGraphNode_t), by_address);
  size_t kept = 1;
  for (size_t i = 1; i < builder->after.count; i++) {
    if (nodes[i] != nodes[kept - 1]) nodes[kept++] = nodes[i];
  }
  builder->after.count = kept;
}

/* `ends` has those of the node's graph by index, and `start` is what that graph's roots wait for. */
static CUresult wait_for_dependencies(Builder *builder, const Node *node, const End *ends, End start) {
  builder->after.count = 0;
  if (builder->is_chain) return wait_for(builder, builder->newest);
  if (node->dependencies.count == 0) return wait_for(builder, start);
  for (size_t i = 0; i < node->dependencies.count; i++)
    TRY(wait_for(builder, ends[node->dependencies.items[i].node->index]));
  drop_repeats(builder);
  return CUDA_SUCCESS;
}

#define AFTER(builder) last_step(builder)->graph, (builder)->after.items, (builder)->after.count

/* One end for all that is waited for. */
static CUresult join(Builder *builder, End *end) {
  *end = (End){builder->after.count == 1 ? builder->after.items[0] : NULL, builder->steps->count - 1};
  return builder->after.count > 1 ? HIP(hipGraphAddEmptyNode, &end->node, AFTER(builder)) : CUDA_SUCCESS;
}

/* Leaves `added` null unless the work is one node that can be changed later. */
static CUresult add_changeable(Builder *builder, const Work *work, hipGraphNode_t *added) {
  HipKernelNode kernel;
  hipMemcpy3DParms copy;
  hipMemsetParams fill;
  if (work->type == CU_GRAPH_NODE_TYPE_MEMCPY && copy_as_node(&work->copy.checked, &copy))
    return HIP(hipGraphAddMemcpyNode, added, AFTER(builder), &copy);
  if (work->type == CU_GRAPH_NODE_TYPE_MEMSET && fill_as_node(&work->fill, &fill))
    return HIP(hipGraphAddMemsetNode, added, AFTER(builder), &fill);
  if (work->type != CU_GRAPH_NODE_TYPE_KERNEL || is_library_work(work)) return CUDA_SUCCESS;
  TRY(kernel_as_node(work, &kernel));
  return HIP(hipGraphAddKernelNode, added, AFTER(builder), &kernel.params);
}

static CUresult add_fixed(Builder *builder, const Work *work, hipGraphNode_t *added) {
  if (is_library_work(work))
    return HIP(hipGraphAddChildGraphNode, added, AFTER(builder), ((const LibraryWork *)work->shared)->graph);
  /* In HIP 6, a change to a host node would reach the launches that are under way. */
  if (work->type == CU_GRAPH_NODE_TYPE_HOST)
    return HIP(hipGraphAddHostNode, added, AFTER(builder),
               &(hipHostNodeParams){(hipHostFn_t)work->host.fn, work->host.userData});
  End start;
  TRY(join(builder, &start));
  Sink sink = {.graph = last_step(builder)->graph, .last = start.node};
  TRY(work->type == CU_GRAPH_NODE_TYPE_MEMCPY ? send_copy(&sink, &work->copy.checked) : send_fill(&sink, &work->fill));
  *added = sink.last;
  return CUDA_SUCCESS;
}

static CUresult add_to_segment(Builder *builder, Node *node, End *end) {
  *end = (End){NULL, builder->steps->count - 1};
  TRY(add_changeable(builder, &node->work, &end->node));
  /* A body is launched later, by a job that must find it as it was. */
  if (!builder->is_body) node->hip = end->node;
  node->step = end->step;
  if (!end->node) TRY(add_fixed(builder, &node->work, &end->node));
  builder->newest = *end;
  return CUDA_SUCCESS;
}

static CUresult build(Builder *builder, const Graph *graph);

static CUresult add_bodies(Builder *builder, const Work *work, Step *step) {
  const GraphCondition *condition = as_condition(work->shared);
  if (condition->has_default) TRY(APPEND(&builder->plan->defaults, condition));
  step->bodies = calloc(work->child_count, sizeof(Steps));
  if (!step->bodies) return CUDA_ERROR_OUT_OF_MEMORY;
  for (unsigned i = 0; i < work->child_count; i++) {
    Builder body = {builder->plan, &step->bodies[i], .is_body = true, .is_chain = true};
    TRY(build(&body, work->children[i]));
    step->needs_caller |= body.needs_caller;
    /* An update may have moved a node to another device. */
    for (size_t j = 0; j < body.steps->count; j++) step->needs_caller |= body.steps->items[j].device != work->device;
  }
  builder->needs_caller |= step->needs_caller;
  return CUDA_SUCCESS;
}

static CUresult add_direct(Builder *builder, const Work *work) {
  TRY(APPEND(builder->steps, (Step){.device = work->device}));
  TRY(work_copy(work, &last_step(builder)->work));
  return work->type == CU_GRAPH_NODE_TYPE_CONDITIONAL ? add_bodies(builder, work, last_step(builder)) : CUDA_SUCCESS;
}

static bool is_direct(const Work *work) {
  switch (work->type) {
  case CU_GRAPH_NODE_TYPE_KERNEL:
    return is_library_work(work) ? ((const LibraryWork *)work->shared)->exec != NULL : kernel_is_direct(work);
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
  case CU_GRAPH_NODE_TYPE_CONDITIONAL: return true;
  default: return false;
  }
}

static bool is_on_device(CUdeviceptr address, const Device *device) {
  Allocation found;
  return allocation_find(address, &found) && !is_host_memory(&found) && found.kind != MEMORY_MANAGED &&
         found.device == device->ordinal;
}

/* By the list in steering.h. */
static bool suits_job(const Work *work) {
  if (is_library_work(work)) return ((const LibraryWork *)work->shared)->is_plain;
  if (work->type == CU_GRAPH_NODE_TYPE_KERNEL) return !kernel_is_direct(work);
  if (work->type == CU_GRAPH_NODE_TYPE_MEMSET)
    return work->fill.height == 1 || is_on_device(work->fill.dst, work->device);
  return work->type != CU_GRAPH_NODE_TYPE_MEMCPY || (is_on_device(work->copy.checked.to.address, work->device) &&
                                                     is_on_device(work->copy.checked.from.address, work->device));
}

static CUresult add_graph(Builder *builder, const Graph *graph, End *end);

static CUresult add_node(Builder *builder, Node *node, End *ends, End start) {
  const Work *work = &node->work;
  End *end = &ends[node->index];
  Plan *plan = builder->plan;
  node->hip = NULL;
  if (work->shared) TRY(holdings_add(&plan->holdings, work->shared, 1));
  if (is_memory_work(work))
    TRY(APPEND(&plan->memory,
               (BlockUse){(GraphBlock *)work->shared, work->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC, false}));
  bool is_child = work->type == CU_GRAPH_NODE_TYPE_GRAPH;
  if (is_child || node->is_disabled || is_memory_work(work) || work->type == CU_GRAPH_NODE_TYPE_EMPTY) {
    TRY(wait_for_dependencies(builder, node, ends, start));
    TRY(join(builder, end));
    return is_child ? add_graph(builder, work->children[0], end) : CUDA_SUCCESS;
  }
  if (builder->is_body) builder->needs_caller |= !suits_job(work);
  if (is_direct(work)) return add_direct(builder, work);
  TRY(open_segment(builder, work->device));
  TRY(wait_for_dependencies(builder, node, ends, start));
  return add_to_segment(builder, node, end);
}

static CUresult add_in_order(Builder *builder, const Graph *graph, const Nodes *order, End *ends, End *end) {
  for (size_t i = 0; i < order->count; i++) TRY(add_node(builder, order->items[i], ends, *end));
  if (builder->is_chain || !graph->parent || order->count == 0) return CUDA_SUCCESS;
  builder->after.count = 0;
  for (size_t i = 0; i < order->count; i++) {
    if (order->items[i]->dependents.count == 0) TRY(wait_for(builder, ends[order->items[i]->index]));
  }
  drop_repeats(builder);
  return join(builder, end);
}

/* Its roots wait for `end`, which then becomes the end of its leaves. */
static CUresult add_graph(Builder *builder, const Graph *graph, End *end) {
  Nodes order;
  CUresult status = graph_order(graph, &order);
  End *ends = calloc(graph->nodes.count + 1, sizeof *ends);
  if (status == CUDA_SUCCESS)
    status = ends ? add_in_order(builder, graph, &order, ends, end) : CUDA_ERROR_OUT_OF_MEMORY;
  free(ends);
  free((void *)order.items);
  return status;
}

static CUresult build(Builder *builder, const Graph *graph) {
  CUresult status = add_graph(builder, graph, &(End){0});
  free((void *)builder->after.items);
  TRY(status);
  for (size_t i = 0; i < builder->steps->count; i++) {
    Step *step = &builder->steps->items[i];
    if (!step->graph) continue;
    if (step->device) TRY(device_use(step->device));
    TRY(HIP(hipGraphInstantiateWithFlags, &step->exec, step->graph, 0));
  }
  return CUDA_SUCCESS;
}

static void steps_free(const Steps *steps) {
  for (size_t i = 0; i < steps->count; i++) {
    Step *step = &steps->items[i];
    if (step->exec) hip.hipGraphExecDestroy(step->exec);
    if (step->graph) hip.hipGraphDestroy(step->graph);
    for (unsigned j = 0; step->bodies && j < step->work.conditional.size; j++) steps_free(&step->bodies[j]);
    free(step->bodies);
    work_dispose(&step->work);
  }
  free(steps->items);
}

static void destroy(Shared *shared) {
  Plan *plan = (Plan *)shared;
  steps_free(&plan->steps);
  holdings_release(&plan->holdings);
  free(plan->memory.items);
  free((void *)plan->defaults.items);
  free(plan);
}

static bool has_library_work(const Graph *graph) {
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Work *work = &graph->nodes.items[i]->work;
    if (work->type == CU_GRAPH_NODE_TYPE_GRAPH ? has_library_work(work->children[0]) : is_library_work(work))
      return true;
  }
  return false;
}

CUresult plan_make(const Graph *graph, Plan **plan) {
  Plan *made = malloc(sizeof *made);
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  *made = (Plan){.shared = {1, destroy}};
  CUresult status = build(&(Builder){made, &made->steps, .is_chain = has_library_work(graph)}, graph);
  if (status == CUDA_SUCCESS)
    *plan = made;
  else
    destroy(&made->shared);
  return status;
}

/* HIP 6 refuses some changes that CUDA allows, such as a block that the old function could not have. */
bool plan_change_node(const Plan *plan, const Node *node) {
  const Work *work = &node->work;
  if (!node->hip || is_library_work(work) || is_direct(work)) return false;
  const Step *step = &plan->steps.items[node->step];
  if (step->device != work->device || device_use(step->device) != CUDA_SUCCESS) return false;
  HipKernelNode kernel;
  hipMemcpy3DParms copy;
  hipMemsetParams fill;
  if (work->type == CU_GRAPH_NODE_TYPE_MEMCPY)
    return copy_as_node(&work->copy.checked, &copy) &&
           hip.hipGraphExecMemcpyNodeSetParams(step->exec, node->hip, &copy) == hipSuccess;
  if (work->type == CU_GRAPH_NODE_TYPE_MEMSET)
    return fill_as_node(&work->fill, &fill) &&
           hip.hipGraphExecMemsetNodeSetParams(step->exec, node->hip, &fill) == hipSuccess;
  return kernel_as_node(work, &kernel) == CUDA_SUCCESS &&
         hip.hipGraphExecKernelNodeSetParams(step->exec, node->hip, &kernel.params) == hipSuccess;
}
