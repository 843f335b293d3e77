__global__ void saxpy_kernel(int count, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = a * x[i] + y[i];
}

void saxpy(int count, float a, const float *x, float *y) { saxpy_kernel<<<(count + 255) / 256, 256>>>(count, a, x, y); }
