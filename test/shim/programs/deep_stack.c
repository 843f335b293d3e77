/* Stacks beyond the 16 KiB that HIP gives a kernel that recurses. The kernels are in deep_stack.ptx. */
#include "program.h"

static void sum_to(const char *name, unsigned depth) {
  CUdeviceptr sum = zeroed(4);
  MUST(launch(kernel(name), 1, 64, NULL, (void *[]){&sum, &depth}));
  CUresult status = cuCtxSynchronize();
  if (status == CUDA_SUCCESS)
    printf("%u\n", word_at(sum));
  else
    puts(name_of(status));
}

static void limit_set_first(void) {
  start_with_module();
  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 65536));
  sum_to("recurse", 1000);
}

static void limit_raised(void) {
  start_with_module();
  sum_to("recurse", 10);
  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4000));
  sum_to("recurse", 50);
  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 65536));
  sum_to("recurse", 1000);
  MUST(cuModuleUnload(module));
}

static void largest_limit(void) {
  start_with_module();
  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, (size_t)500 * 1024));
  sum_to("recurse", 1500);
  sum_to("recurse", 100000);
}

static void large_frames(void) {
  start_with_module();
  sum_to("frame_20k", 10);
  sum_to("frame_80k", 10);
  sum_to("frame_20k", 100000);
}

/* The node holds the code from before the limit was raised, and then that from after. */
static void in_a_graph(void) {
  start_with_module();
  CUgraph graph = NULL;
  CUgraphNode node = NULL;
  CUgraphExec exec = NULL;
  CUdeviceptr sum = zeroed(4);
  unsigned depth = 1000;
  CUDA_KERNEL_NODE_PARAMS params = {kernel("recurse"), 1, 1, 1, 1, 1, 1, 0, (void *[]){&sum, &depth}}, found;
  MUST(cuGraphCreate(&graph, 0));
  MUST(cuGraphAddKernelNode_v2(&node, graph, NULL, 0, &params));
  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 65536));
  sum_to("recurse", 1000);
  for (int i = 0; i < 2; i++) {
    MUST(cuGraphKernelNodeGetParams_v2(node, &found));
    printf("%s\n", found.func == params.func ? "same" : "other");
    MUST(cuGraphKernelNodeSetParams_v2(node, &params));
  }
  MUST(cuGraphInstantiateWithFlags(&exec, graph, 0));
  MUST(cuGraphLaunch(exec, NULL));
  printf("%u\n", word_at(sum));
}

MAIN(SECTION(limit_set_first), SECTION(limit_raised), SECTION(largest_limit), SECTION(large_frames),
     SECTION(in_a_graph))
