/* Conditional nodes. */
#include "graphs.h"

enum { IF, WHILE, SWITCH, ASSIGN_DEFAULT = 1 };

static CUgraphNode node;
static CUgraph *bodies;

static CUgraphConditionalHandle new_condition(CUgraph of, unsigned value) {
  CUgraphConditionalHandle condition = 0;
  MUST(cuGraphConditionalHandleCreate(&condition, of, context, value, ASSIGN_DEFAULT));
  return condition;
}

/* Sets `node` and `bodies`. */
static CUresult add(CUgraph to, CUgraphNode after, CUgraphConditionalHandle condition, int type, unsigned size) {
  CUDA_CONDITIONAL_NODE_PARAMS own = {condition, type, size, NULL, context};
  CUgraphNodeParams *params = generic(CU_GRAPH_NODE_TYPE_CONDITIONAL, &own, sizeof own);
  CUresult status = cuGraphAddNode(&node, to, AFTER(after), params);
  memcpy(&own, params->reserved1, sizeof own);
  if (status == CUDA_SUCCESS) bodies = own.phGraph_out;
  return status;
}

static CUgraphNode decide(CUgraph to, CUgraphNode after, CUgraphConditionalHandle condition, CUdeviceptr counter,
                          unsigned step) {
  CUgraphNode made = NULL;
  void *arguments[] = {&condition, &counter, &step};
  CUDA_KERNEL_NODE_PARAMS params = {kernel("decide"), 1, 1, 1, 1, 1, 1, .kernelParams = arguments};
  MUST(cuGraphAddKernelNode_v2(&made, to, AFTER(after), &params));
  return made;
}

#define COUNTER (word + 4)

static unsigned launched_with(unsigned value) {
  set_word(COUNTER, value);
  return launched();
}

/* Appends 8, then 1 more than the number of each body that runs, and then 9. */
static CUgraph branching(int type, unsigned size) {
  CUgraph made = new_graph();
  CUgraphConditionalHandle condition = new_condition(made, 0);
  MUST(add(made, decide(made, append(made, NULL, 8), condition, COUNTER, 0), condition, type, size));
  append(made, node, 9);
  for (unsigned i = 0; i < size; i++) {
    CUgraphNode last = append(bodies[i], NULL, i + 1);
    if (type == WHILE) decide(bodies[i], last, condition, COUNTER, 1);
  }
  return made;
}

static void kinds(void) {
  prepare();
  const unsigned shapes[][2] = {{IF, 1}, {IF, 2}, {WHILE, 1}, {SWITCH, 3}};
  for (int i = 0; i < 4; i++) {
    MUST(instantiate(branching((int)shapes[i][0], shapes[i][1])));
    for (unsigned value = 0; value < 4; value++) printf("%u ", launched_with(value));
    VALUE(type_of(node));
  }
}

static void defaults(void) {
  prepare();
  CUgraphConditionalHandle condition = new_condition(graph, 1);
  MUST(add(graph, NULL, condition, WHILE, 1));
  decide(bodies[0], append(bodies[0], NULL, 1), condition, COUNTER, 1);
  MUST(instantiate(graph));
  VALUE(launched_with(3));
  VALUE(launched_with(2));
}

/* A loop, whose body has a branch that is taken by default and that turns itself off. */
static void nest(bool is_handle_in_body) {
  graph = new_graph();
  CUgraphConditionalHandle outer = new_condition(graph, 1);
  MUST(add(graph, NULL, outer, WHILE, 1));
  CUgraph body = bodies[0];
  CUgraphConditionalHandle inner = new_condition(is_handle_in_body ? body : graph, 1);
  MUST(add(body, append(body, NULL, 1), inner, IF, 2));
  decide(bodies[0], append(bodies[0], NULL, 2), inner, word + 8, 0);
  append(bodies[1], NULL, 3);
  decide(body, node, outer, COUNTER, 1);
  MUST(instantiate(graph));
}

static void nested(void) {
  prepare();
  nest(false);
  VALUE(launched_with(3));
  VALUE(launched_with(2));
  nest(true);
  VALUE(launched_with(3));
  VALUE(launched_with(2));
}

static void does_not_block(void) {
  prepare();
  MUST(instantiate(branching(WHILE, 1)));
  VALUE(launched_with(1));
  set_word(COUNTER, 2);
  close_gate(stream);
  MUST(cuGraphLaunch(executable, stream));
  append_on(stream, 7);
  SHOW(cuStreamQuery(stream));
  VALUE(open_gate());
  VALUE(digits());
}

/* There are more streams than a GPU of AMD's has queues for them. */
static void many_streams(void) {
  prepare();
  MUST(instantiate(branching(IF, 1)));
  set_word(COUNTER, 1);
  CUstream streams[6] = {NULL};
  for (int i = 1; i < 6; i++) MUST(cuStreamCreateWithPriority(&streams[i], 0, -(i == 5)));
  for (int i = 0; i < 6; i++) {
    MUST(cuGraphLaunch(executable, streams[i]));
    if (i % 3 == 2) VALUE(digits());
  }
}

static void captured_body(void) {
  prepare();
  unsigned *pinned = NULL;
  MUST(cuMemAllocHost_v2((void **)&pinned, 1 << 20));
  CUdeviceptr large = zeroed(1 << 20);
  CUgraphConditionalHandle condition = new_condition(graph, 1);
  MUST(add(graph, NULL, condition, WHILE, 1));
  begin_capture_to(bodies[0], NULL);
  MUST(cuMemsetD32Async(large, 4, 1, stream));
  MUST(cuMemcpyDtoHAsync_v2(pinned, large, 1 << 20, stream));
  append_on(stream, 5);
  SHOW(append_kind_on(stream));
  MUST(launch(kernel("decide"), 1, 1, stream, (void *[]){&condition, &(CUdeviceptr){COUNTER}, &(unsigned){1}}));
  VALUE(end_capture() == bodies[0]);
  MUST(instantiate(graph));
  set_word(COUNTER, 2);
  MUST(cuGraphLaunch(executable, stream));
  MUST(cuMemcpyDtoHAsync_v2(pinned, large, 1 << 20, stream));
  VALUE(digits());
  VALUE(*pinned);
}

static void branches_in_a_body(void) {
  prepare();
  MUST(add(graph, NULL, new_condition(graph, 1), IF, 1));
  CUgraphNode root = append(bodies[0], NULL, 1), ends[6], child = NULL;
  for (int i = 0; i < 6; i++) {
    CUDA_MEMSET_NODE_PARAMS fill = {word + 16 + 4 * (size_t)i, 4, 6, 4, 1, 1};
    MUST(cuGraphAddMemsetNode(&ends[i], bodies[0], &root, 1, &fill, context));
  }
  MUST(cuGraphAddChildGraphNode(&child, bodies[0], ends, 6, chain(2, 3)));
  VALUE(run_once_as(graph));
  VALUE(word_at(word + 36));
}

static void updates(void) {
  prepare();
  graph = branching(IF, 2);
  MUST(instantiate(graph));
  SHOW(cuGraphExecKernelNodeSetParams_v2(executable, node_at(bodies[0], 0), appending(5)));
  VALUE(launched_with(1));
  SHOW(cuGraphNodeSetEnabled(executable, node_at(bodies[1], 0), 0));
  VALUE(launched_with(0));
  CUgraph second = branching(IF, 2);
  MUST(cuGraphKernelNodeSetParams_v2(node_at(bodies[0], 0), appending(6)));
  SHOW(update(second));
  MUST(cuGraphDestroy(second));
  VALUE(launched_with(1));
  SHOW(update(branching(SWITCH, 2)));
  VALUE(info.result);
  SHOW(update(branching(IF, 1)));
  VALUE(info.result);
  VALUE(launched_with(1));
}

static void bad_nodes(void) {
  prepare();
  CUgraphConditionalHandle condition = 0;
  SHOW(cuGraphConditionalHandleCreate(&condition, graph, context, 0, 2));
  SHOW(cuGraphConditionalHandleCreate(&condition, NULL, context, 0, 0));
  SHOW(cuGraphConditionalHandleCreate(NULL, graph, context, 0, 0));
  SHOW(cuGraphConditionalHandleCreate(&condition, new_graph(), NULL, 0, 0));
  condition = new_condition(graph, 0);
  CUgraph clone = NULL;
  CUDA_GRAPH_INSTANTIATE_PARAMS params = {0};
  SHOW(cuGraphClone(&clone, graph));
  SHOW(cuGraphInstantiateWithParams(&executable, graph, &params));
  VALUE(params.result_out);
  SHOW(add(graph, NULL, condition, IF, 0));
  SHOW(add(graph, NULL, condition, IF, 3));
  SHOW(add(graph, NULL, condition, WHILE, 2));
  SHOW(add(graph, NULL, condition, 3, 1));
  SHOW(add(graph, NULL, 0, IF, 1));
  SHOW(add(graph, NULL, condition, IF, 1));
  SHOW(add(graph, NULL, condition, IF, 1));
  SHOW(cuGraphClone(&clone, graph));
  SHOW(cuGraphAddChildGraphNode(&(CUgraphNode){0}, new_graph(), NULL, 0, graph));
  SHOW(instantiate(graph));
  VALUE(launched());
  SHOW(instantiate(graph));
  SHOW(add(new_graph(), NULL, new_condition(new_graph(), 0), IF, 1));
}

static CUgraph new_body(void) {
  graph = new_graph();
  MUST(add(graph, NULL, new_condition(graph, 1), IF, 1));
  return bodies[0];
}

static void bad_bodies(void) {
  prepare();
  CUgraphNode inner = NULL;
  CUgraph clone = NULL;
  SHOW(cuGraphAddHostNode(&inner, new_body(), NULL, 0, &(CUDA_HOST_NODE_PARAMS){(CUhostFn)do_nothing, NULL}));
  CUDA_GRAPH_INSTANTIATE_PARAMS params = {0};
  SHOW(cuGraphInstantiateWithParams(&executable, graph, &params));
  VALUE(params.result_out);
  SHOW(cuGraphAddEventRecordNode(&inner, new_body(), NULL, 0, new_event()));
  SHOW(instantiate(graph));
  SHOW(cuGraphAddMemAllocNode(&inner, new_body(), NULL, 0, allocating(4)));
  SHOW(instantiate(graph));
  SHOW(cuGraphClone(&clone, new_body()));
  SHOW(instantiate(new_body()));
  SHOW(cuGraphDestroyNode(node));
  SHOW(instantiate(graph));
  new_body();
  SHOW(cuGraphAddNode(&inner, new_graph(), NULL, 0, moving(graph)));
  SHOW(cuGraphDestroy(new_body()));
}

MAIN(SECTION(kinds), SECTION(defaults), SECTION(nested), SECTION(does_not_block), SECTION(many_streams),
     SECTION(captured_body), SECTION(branches_in_a_body), SECTION(updates), SECTION(bad_nodes), SECTION(bad_bodies))
