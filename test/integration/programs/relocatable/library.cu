// This part comes out of an archive. main.cu has private things of the same names.
#include "shapes.cuh"

static __device__ int secret = 7;
static __device__ __noinline__ int combine(int a, int b) { return a * b + secret; }
static __device__ int subtract(int a, int b) { return a - b; }
static __global__ void private_kernel(int *out) { *out = combine(secret++, 2); }

__device__ Operation operations[2] = {combine, subtract};

__device__ Matrix squared(Matrix matrix) {
  Matrix result = {};
  for (int i = 0; i < 27; i++)
    result.cells[i / 9][i % 3] += matrix.cells[i / 9][i / 3 % 3] * matrix.cells[i / 3 % 3][i % 3];
  return result;
}

__device__ int neighbour_of(int value) {
  __shared__ int values[64];
  values[threadIdx.x] = value;
  __syncthreads();
  return values[(threadIdx.x + 33) % 64];
}

void run_private_kernel(int *out) { private_kernel<<<1, 1>>>(out); }
