// The grid's barrier through libcudadevrt, as Numba calls it.
#include <cstdio>

extern "C" __device__ unsigned long long cudaCGGetIntrinsicHandle(cudaCGScope scope);
extern "C" __device__ cudaError_t cudaCGSynchronize(unsigned long long handle, unsigned flags);

constexpr int COUNT = 6 * 64;
__device__ int values[COUNT];

__global__ void reverse_and_add() {
  int i = (blockIdx.y * 3 + blockIdx.x) * 64 + threadIdx.y * 8 + threadIdx.x, own = i;
  for (int round = 0; round < 3; round++) {
    values[i] = own;
    cudaCGSynchronize(cudaCGGetIntrinsicHandle(cudaCGScopeGrid), 0);
    own += values[COUNT - 1 - i];
    cudaCGSynchronize(cudaCGGetIntrinsicHandle(cudaCGScopeGrid), 0);
  }
  values[i] = own;
}

int main() {
  int results[COUNT], right = 0;
  cudaLaunchCooperativeKernel((void *)reverse_and_add, dim3(3, 2), dim3(8, 8), nullptr);
  cudaError_t status = cudaMemcpyFromSymbol(results, values, sizeof results);
  for (int value : results) right += value == 4 * (COUNT - 1);
  printf("%s, %d of %d are right\n", cudaGetErrorName(status), right, COUNT);
}
