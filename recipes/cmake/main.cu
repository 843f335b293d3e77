#include <cstdio>

void saxpy(int count, float a, const float *x, float *y);

__global__ void ramp(float *values) { values[threadIdx.x] = threadIdx.x; }

int main() {
  const int count = 100;
  float *x = nullptr, last = 0;
  cudaMalloc(&x, 2 * count * sizeof *x);
  float *y = x + count;
  ramp<<<1, count>>>(x);
  ramp<<<1, count>>>(y);
  saxpy(count, 2, x, y);
  cudaMemcpy(&last, y + count - 1, sizeof last, cudaMemcpyDeviceToHost);
  if (cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  std::printf("2 * 99 + 99 = %g\n", last);
}
