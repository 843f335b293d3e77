/* A kernel with an aligned build, in blocks that may use it and blocks that may not. */
#include "program.h"

#include <stdbool.h>

#define ROWS 2

static const unsigned widths[] = {64, 48, 16};

static unsigned launched_sum(unsigned width, bool is_cooperative) {
  CUdeviceptr sum = zeroed(4);
  void *params[] = {&sum};
  MUST(is_cooperative ? cuLaunchCooperativeKernel(kernel("swap"), 1, 1, 1, width, ROWS, 1, 0, NULL, params)
                      : cuLaunchKernel(kernel("swap"), 1, 1, 1, width, ROWS, 1, 0, NULL, params, NULL));
  return word_at(sum);
}

static void launches(void) {
  start_with_module();
  for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
    printf("width %u: %u, cooperatively %u\n", widths[i], launched_sum(widths[i], false),
           launched_sum(widths[i], true));
}

static void nodes(void) {
  start_with_module();
  CUdeviceptr sum = zeroed(4);
  CUgraph graph = NULL;
  CUgraphNode node = NULL;
  CUDA_KERNEL_NODE_PARAMS params = {kernel("swap"), 1, 1, 1, 32, ROWS, 1, 0, (void *[]){&sum}, NULL, NULL, NULL}, read;
  MUST(cuGraphCreate(&graph, 0));
  MUST(cuGraphAddKernelNode_v2(&node, graph, NULL, 0, &params));
  for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
    CUgraphExec exec = NULL;
    params.blockDimX = widths[i];
    MUST(cuGraphKernelNodeSetParams_v2(node, &params));
    MUST(cuGraphKernelNodeGetParams_v2(node, &read));
    VALUE(read.func == params.func);
    MUST(cuGraphInstantiateWithFlags(&exec, graph, 0));
    MUST(cuGraphLaunch(exec, NULL));
    VALUE(word_at(sum));
  }
}

static void columns(void) {
  start_with_module();
  static const unsigned shapes[][2] = {{96, 1}, {64, 2}, {16, 4}, {48, 2}};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    CUdeviceptr sum = zeroed(4);
    MUST(cuLaunchKernel(kernel("swap_columns"), 1, 1, 1, shapes[i][0], shapes[i][1], 1, 0, NULL, (void *[]){&sum},
                        NULL));
    printf("%u by %u: %u\n", shapes[i][0], shapes[i][1], word_at(sum));
  }
}

MAIN(SECTION(launches), SECTION(nodes), SECTION(columns))
