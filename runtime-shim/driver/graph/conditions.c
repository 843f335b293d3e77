#include "driver/graph/conditions.h"

#include <stdlib.h>

#define ASSIGN_DEFAULT 1
#define CONDITIONS_IN_PAGE 1024

/* Conditions are used again and never freed, since freeing host memory waits for the device. */
static Lock lock = LOCK_INITIALIZER;
static GraphCondition *unused;

static void destroy(Shared *shared) {
  GraphCondition *condition = (GraphCondition *)shared;
  lock_acquire(&lock);
  condition->next_unused = unused;
  unused = condition;
  lock_release(&lock);
}

GraphCondition *as_condition(Shared *shared) { return shared->destroy == destroy ? (GraphCondition *)shared : NULL; }

static CUresult add_page(void) {
  void *words = NULL;
  GraphCondition *page = calloc(CONDITIONS_IN_PAGE, sizeof *page);
  unsigned flags = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;
  CUresult status =
      page ? HIP(hipHostMalloc, &words, CONDITIONS_IN_PAGE * sizeof(uint32_t), flags) : CUDA_ERROR_OUT_OF_MEMORY;
  if (status != CUDA_SUCCESS) {
    free(page);
    return status;
  }
  for (size_t i = 0; i < CONDITIONS_IN_PAGE; i++) {
    page[i] = (GraphCondition){.value = (_Atomic uint32_t *)words + i, .next_unused = unused};
    unused = &page[i];
  }
  return CUDA_SUCCESS;
}

static CUresult take(GraphCondition **condition) {
  if (!unused) TRY(add_page());
  *condition = unused;
  unused = unused->next_unused;
  return CUDA_SUCCESS;
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph_handle,
                                        CUcontext context_handle, unsigned value, unsigned flags) {
  Graph *graph = NULL;
  Context *context = NULL;
  GraphCondition *condition = NULL;
  TRY(enter_graph(graph_handle, &graph));
  REQUIRE(handle && flags <= ASSIGN_DEFAULT);
  if (!context_handle) return CUDA_ERROR_INVALID_CONTEXT;
  TRY(context_find(context_handle, &context));
  TRY(context_use(context));
  TRY(LOCKED(&lock, take(&condition)));
  *condition = (GraphCondition){{1, destroy}, condition->value, value, .has_default = flags == ASSIGN_DEFAULT};
  *condition->value = 0;
  *handle = (uintptr_t)condition->value;
  CUresult status = holdings_add(&graph->holdings, &condition->shared, 1);
  shared_release(&condition->shared, 1);
  TRY(status);
  graph->has_conditions = true;
  graph_tell_parents(graph);
  return CUDA_SUCCESS;
}

CUresult conditional_make(const CUDA_CONDITIONAL_NODE_PARAMS *params, Work *work) {
  unsigned most = params->type == CU_GRAPH_COND_TYPE_SWITCH ? UINT32_MAX
                  : params->type == CU_GRAPH_COND_TYPE_IF   ? 2
                                                            : 1;
  REQUIRE(constant_name("CUgraphConditionalNodeType", params->type) && params->size > 0 && params->size <= most);
  work->children = (Graph **)calloc(params->size, sizeof(Graph *));
  work->view = (void **)calloc(params->size, sizeof(CUgraph));
  if (!work->children || !work->view) return CUDA_ERROR_OUT_OF_MEMORY;
  work->conditional = *params;
  work->conditional.phGraph_out = (CUgraph *)work->view;
  for (unsigned i = 0; i < params->size; i++) {
    TRY(graph_create(true, &work->children[i]));
    work->conditional.phGraph_out[i] = work->children[work->child_count++]->handle;
  }
  return CUDA_SUCCESS;
}

static GraphCondition *find(const Graph *graph, CUgraphConditionalHandle handle) {
  for (; graph; graph = graph_above(graph)) {
    for (size_t i = graph->holdings.count; i-- > 0;) {
      GraphCondition *condition = as_condition(graph->holdings.items[i].shared);
      if (condition && (uintptr_t)condition->value == handle) return condition;
    }
  }
  return NULL;
}

CUresult conditional_attach(Node *node) {
  GraphCondition *condition = find(node->graph, node->work.conditional.handle);
  REQUIRE(condition && !condition->has_node);
  condition->has_node = true;
  node->work.shared = &condition->shared;
  shared_retain(node->work.shared, 1);
  node->graph->has_conditions = true;
  graph_tell_parents(node->graph);
  return CUDA_SUCCESS;
}

void conditional_detach(const Node *node) {
  if (node->work.shared) as_condition(node->work.shared)->has_node = false;
}
