/* Updating an executable graph whose kernel lies in a child graph. */
#include "program.h"

static CUgraph nested(CUdeviceptr address, unsigned amount) {
  CUgraph parent = NULL, child = NULL;
  CUgraphNode node = NULL;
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
  CUgraphExec executable = NULL;
  MUST(cuGraphInstantiateWithFlags(&executable, nested(address, 1), 0));
  MUST(cuGraphLaunch(executable, NULL));
  VALUE(word_at(address));
  MUST(cuGraphExecUpdate_v2(executable, nested(address, 10), &(CUgraphExecUpdateResultInfo){0}));
  MUST(cuGraphLaunch(executable, NULL));
  VALUE(word_at(address));
}

MAIN(SECTION(child_update))
