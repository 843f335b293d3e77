/* The engines that run a graph, and the plans and heuristics that lead a program to them. */
#include "libraries/cudnn/graph.h"
#include "libraries/cudnn/launch.h"

#define KIND(name) CUDNN_BACKEND_##name##_DESCRIPTOR

/* A program takes the first that suits it, unless it times them all. So only one that benchmarks waits for a search. */
static const struct {
  Effort effort;
  bool is_deterministic;
} engines[] = {{GUESS, false}, {SEARCH, false}, {GUESS, true}};

static cudnnStatus_t set_integer(Backend *d, int name, int64_t value) {
  return attribute_set(d, name, CUDNN_TYPE_INT64, 1, &value);
}

static cudnnStatus_t complete_engine(Backend *d) {
  int64_t index = integer_of(d, ATTR(ENGINE_GLOBAL_INDEX), 0, -1);
  REQUIRE(part_of(d, ATTR(ENGINE_OPERATION_GRAPH), KIND(OPERATIONGRAPH)) && (uint64_t)index < COUNT_OF(engines));
  TRY(attribute_set(d, ATTR(ENGINE_KNOB_INFO), CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, NULL));
  TRY(attribute_set(d, ATTR(ENGINE_LAYOUT_INFO), CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, NULL));
  TRY(attribute_set(d, ATTR(ENGINE_BEHAVIOR_NOTE), CUDNN_TYPE_BEHAVIOR_NOTE, 0, NULL));
  return attribute_set(d, ATTR(ENGINE_NUMERICAL_NOTE), CUDNN_TYPE_NUMERICAL_NOTE, !engines[index].is_deterministic,
                       &(int){CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC});
}

static cudnnStatus_t complete_configuration(Backend *d) {
  REQUIRE(part_of(d, ATTR(ENGINECFG_ENGINE), KIND(ENGINE)) && !length_of(d, ATTR(ENGINECFG_KNOB_CHOICES)));
  TRY(attribute_set(d, ATTR(ENGINECFG_INTERMEDIATE_INFO), CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, NULL));
  return attribute_set(d, ATTR(ENGINECFG_KNOB_CHOICES), CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, NULL);
}

static void release_all(void *(*descriptors)[COUNT_OF(engines)]) {
  for (size_t i = 0; i < COUNT_OF(engines); i++) do_cudnnBackendDestroyDescriptor((*descriptors)[i]);
}

static cudnnStatus_t complete_heuristics(Backend *d) {
  const Backend *graph = part_of(d, ATTR(ENGINEHEUR_OPERATION_GRAPH), KIND(OPERATIONGRAPH));
  __attribute__((cleanup(release_all))) void *made[COUNT_OF(engines)] = {NULL}, *results[COUNT_OF(engines)] = {NULL};
  REQUIRE(graph);
  for (size_t i = 0; i < COUNT_OF(engines); i++) {
    TRY(do_cudnnBackendCreateDescriptor(KIND(ENGINE), &made[i]));
    TRY(attribute_set(made[i], ATTR(ENGINE_OPERATION_GRAPH), CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, (const void *)&graph));
    TRY(set_integer(made[i], ATTR(ENGINE_GLOBAL_INDEX), (int64_t)i));
    TRY(do_cudnnBackendFinalize(made[i]));
    TRY(do_cudnnBackendCreateDescriptor(KIND(ENGINECFG), &results[i]));
    TRY(attribute_set(results[i], ATTR(ENGINECFG_ENGINE), CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, (const void *)&made[i]));
    TRY(do_cudnnBackendFinalize(results[i]));
  }
  return attribute_set(d, ATTR(ENGINEHEUR_RESULTS), CUDNN_TYPE_BACKEND_DESCRIPTOR, COUNT_OF(results),
                       (const void *)results);
}

static const Backend *engine_of(const Backend *plan) {
  return part_of(part_of(plan, ATTR(EXECUTION_PLAN_ENGINE_CONFIG), KIND(ENGINECFG)), ATTR(ENGINECFG_ENGINE),
                 KIND(ENGINE));
}

static const Backend *graph_of(const Backend *plan) {
  return part_of(engine_of(plan), ATTR(ENGINE_OPERATION_GRAPH), KIND(OPERATIONGRAPH));
}

static cudnnStatus_t read_plan(const Backend *plan, Graph *g, Effort *effort) {
  TRY(read_graph(graph_of(plan), g));
  int64_t index = integer_of(engine_of(plan), ATTR(ENGINE_GLOBAL_INDEX), 0, 0);
  for (int i = 0; i < g->operation_count; i++)
    g->operations[i].problem.is_deterministic = engines[index].is_deterministic;
  if (effort) *effort = engines[index].effort;
  return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t complete_plan(Backend *d, Graph *g) {
  Effort effort = GUESS;
  TRY(read_plan(d, g, &effort));
  cudnnHandle_t handle = pointer_of(d, ATTR(EXECUTION_PLAN_HANDLE), 0);
  if (!handle) handle = pointer_of(graph_of(d), ATTR(OPERATIONGRAPH_HANDLE), 0);
  size_t most = 0;
  for (const Operation *o = g->operations; handle && o < g->operations + g->operation_count; o++) {
    Cost cost = {0};
    if (o->is_convolution) TRY(problem_cost(handle, &o->problem, effort, &cost));
    if (cost.workspace_size > most) most = cost.workspace_size;
  }
  return set_integer(d, ATTR(EXECUTION_PLAN_WORKSPACE_SIZE), (int64_t)(g->virtual_size + most));
}

static cudnnStatus_t check_variant_pack(const Backend *d) {
  if (length_of(d, ATTR(VARIANT_PACK_OVERRIDE_UNIQUE_IDS)))
    return UNSUPPORTED("overriding the shapes of a graph's tensors");
  REQUIRE(length_of(d, ATTR(VARIANT_PACK_UNIQUE_IDS)) == length_of(d, ATTR(VARIANT_PACK_DATA_POINTERS)));
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t complete(Backend *d) {
  Graph g;
  g.operation_count = g.value_count = 0;
  switch (d->kind) {
  case KIND(TENSOR): return read_value(d, g.values);
  case KIND(CONVOLUTION): return read_convolution(d, &g.operations->problem.convolution);
  case KIND(POINTWISE): return read_pointwise(d, &g.operations->pointwise);
  case KIND(OPERATIONGRAPH):
    TRY(read_graph(d, &g));
    return set_integer(d, ATTR(OPERATIONGRAPH_ENGINE_GLOBAL_COUNT), COUNT_OF(engines));
  case KIND(ENGINEHEUR): return complete_heuristics(d);
  case KIND(ENGINE): return complete_engine(d);
  case KIND(ENGINECFG): return complete_configuration(d);
  case KIND(EXECUTION_PLAN): return complete_plan(d, &g);
  case KIND(VARIANT_PACK): return check_variant_pack(d);
  default: return read_operation(d, &g);
  }
}

static void *address_of(const Value *value, const Backend *pack, char *workspace) {
  if (value->is_virtual) return workspace ? workspace + value->offset : NULL;
  for (int64_t i = 0; i < length_of(pack, ATTR(VARIANT_PACK_UNIQUE_IDS)); i++) {
    if (integer_of(pack, ATTR(VARIANT_PACK_UNIQUE_IDS), i, 0) == value->id)
      return pointer_of(pack, ATTR(VARIANT_PACK_DATA_POINTERS), i);
  }
  return NULL;
}

static cudnnStatus_t run_operation(cudnnHandle_t handle, const Graph *g, const Operation *o, void *const *addresses,
                                   Data data) {
  Strided operands[ROLE_COUNT] = {0};
  for (Role role = 0; role < ROLE_COUNT; role++) {
    if (o->operands[role] < 0) continue;
    data.tensors[role] = addresses[o->operands[role]];
    operands[role] = strided(&g->values[o->operands[role]].tensor, data.tensors[role]);
  }
  data.alpha = o->alpha;
  data.beta = o->beta;
  if (o->is_convolution) return problem_solve(handle, &o->problem, data);
  Pointwise p = o->pointwise;
  p.a = operands[X], p.b = operands[W], p.y = operands[Y];
  return run_pointwise(handle, p);
}

cudnnStatus_t do_cudnnBackendExecute(cudnnHandle_t handle, void *execution_plan, void *variant_pack) {
  const Backend *plan = execution_plan, *pack = variant_pack;
  REQUIRE(handle && plan && plan->kind == KIND(EXECUTION_PLAN) && pack && pack->kind == KIND(VARIANT_PACK));
  REQUIRE(plan->is_final && pack->is_final);
  Graph g;
  TRY(read_plan(plan, &g, NULL));
  char *workspace = pointer_of(pack, ATTR(VARIANT_PACK_WORKSPACE), 0);
  void *addresses[COUNT_OF(g.values)];
  for (int i = 0; i < g.value_count; i++) {
    addresses[i] = address_of(&g.values[i], pack, workspace);
    REQUIRE(addresses[i]);
  }
  Data rest = {.workspace = workspace ? workspace + g.virtual_size : NULL,
               integer_of(plan, ATTR(EXECUTION_PLAN_WORKSPACE_SIZE), 0, 0) - g.virtual_size};
  for (int i = 0; i < g.operation_count; i++) TRY(run_operation(handle, &g, &g.operations[i], addresses, rest));
  return CUDNN_STATUS_SUCCESS;
}
