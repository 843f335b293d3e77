// A kernel that launches another, in a graph's node and in a conditional node's body.
#include <cstdio>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

__device__ int digits;

__global__ void child(int digit) { digits = digits * 10 + digit; }
__global__ void parent(int digit) { child<<<1, 1>>>(digit); }

int main() {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaGraphNode_t node;
  int digit = 4, found = 0;
  void *arguments[] = {&digit};
  cudaKernelNodeParams kernel = {(void *)parent, 1, 1, 0, arguments, nullptr};
  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
  SHOW(cudaGraphInstantiate(&executable, graph));
  SHOW(cudaGraphLaunch(executable, 0));
  digit = 5;
  SHOW(cudaGraphExecKernelNodeSetParams(executable, node, &kernel));
  SHOW(cudaGraphLaunch(executable, 0));
  cudaMemcpyFromSymbol(&found, digits, sizeof found);
  SHOW(found);

  cudaGraphNodeParams branch = {cudaGraphNodeTypeConditional};
  cudaGraphConditionalHandleCreate(&branch.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
  branch.conditional.type = cudaGraphCondTypeIf;
  branch.conditional.size = 1;
  SHOW(cudaGraphAddNode(&node, graph, nullptr, 0, &branch));
  SHOW(cudaGraphAddKernelNode(&node, branch.conditional.phGraph_out[0], nullptr, 0, &kernel));
  cudaGraphInstantiateParams params = {};
  SHOW(cudaGraphInstantiateWithParams(&executable, graph, &params));
  SHOW(params.result_out);
  SHOW(params.errNode_out == node);
}
