/* What CUDA's manual promises of child graphs, and of launches that are still under way. */
#include "program.h"

#include <stdatomic.h>
#include <unistd.h>

static CUgraphNode node;
static CUgraphExec executable;

static CUgraph nested(CUdeviceptr address, unsigned amount) {
  CUgraph parent = NULL, child = NULL;
  CUDA_KERNEL_NODE_PARAMS params = {kernel("add"), 1, 1, 1, 1, 1, 1, .kernelParams = (void *[]){&address, &amount}};
  MUST(cuGraphCreate(&parent, 0));
  MUST(cuGraphCreate(&child, 0));
  MUST(cuGraphAddKernelNode_v2(&node, child, NULL, 0, &params));
  MUST(cuGraphAddChildGraphNode(&node, parent, NULL, 0, child));
  return parent;
}

static void child_update(void) {
  start_with_module();
  CUdeviceptr address = zeroed(4);
  MUST(cuGraphInstantiateWithFlags(&executable, nested(address, 1), 0));
  MUST(cuGraphLaunch(executable, NULL));
  VALUE(word_at(address));
  MUST(cuGraphExecUpdate_v2(executable, nested(address, 10), &(CUgraphExecUpdateResultInfo){0}));
  MUST(cuGraphLaunch(executable, NULL));
  VALUE(word_at(address));
}

static atomic_bool is_open;
static CUstream held;

static void wait_at_gate(void *unused) {
  (void)unused;
  while (!is_open) usleep(1000);
}

static void say(void *word) { printf("%s\n", (const char *)word); }

/* Launches a graph that says "first", on a stream that does nothing until the gate opens. */
static void launch_behind_gate(void) {
  CUgraph graph = NULL;
  start();
  MUST(cuStreamCreate(&held, CU_STREAM_NON_BLOCKING));
  MUST(cuGraphCreate(&graph, 0));
  MUST(cuGraphAddHostNode(&node, graph, NULL, 0, &(CUDA_HOST_NODE_PARAMS){(CUhostFn)say, "first"}));
  MUST(cuGraphInstantiateWithFlags(&executable, graph, 0));
  MUST(cuLaunchHostFunc(held, (CUhostFn)wait_at_gate, NULL));
  MUST(cuGraphLaunch(executable, held));
}

static void open_gate(void) {
  puts("open");
  is_open = true;
  MUST(cuCtxSynchronize());
}

static void destroyed(void) {
  launch_behind_gate();
  MUST(cuGraphExecDestroy(executable));
  open_gate();
}

static void changed_and_launched_elsewhere(void) {
  CUstream other = NULL;
  launch_behind_gate();
  MUST(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
  MUST(cuGraphExecHostNodeSetParams(executable, node, &(CUDA_HOST_NODE_PARAMS){(CUhostFn)say, "second"}));
  MUST(cuGraphLaunch(executable, other));
  cuStreamQuery(other);
  usleep(20000);
  open_gate();
}

MAIN(SECTION(child_update), SECTION(destroyed), SECTION(changed_and_launched_elsewhere))
