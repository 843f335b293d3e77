// Relocatable device code: calls, variables, function pointers and virtual functions across three parts.
#include "shapes.cuh"

constexpr int THREADS = 64;

static __device__ int secret = 1000;
static __device__ __noinline__ int combine(int a, int b) { return a + b + secret; }
static __global__ void private_kernel(int *out) { *out = combine(secret++, 2); }

__device__ int *destroyed_address = &destroyed;

__device__ bool is_even(int number) { return number == 0 || is_odd(number - 1); }

__global__ void measure(Shape **shapes, int *out) {
  out[threadIdx.x] = shapes[threadIdx.x]->area();
  atomicAdd(&total, out[threadIdx.x]);
  delete shapes[threadIdx.x];
}

__global__ void apply(int *out) {
  Operation operation = threadIdx.x % 3 == 2 ? combine : operations[threadIdx.x % 3];
  out[threadIdx.x] = operation(threadIdx.x, 5) * 2 + is_even(threadIdx.x % 7);
}

__global__ void exchange(int *out) {
  __shared__ int own[THREADS];
  extern __shared__ int dynamic[];
  int i = threadIdx.x;
  own[i] = i;
  dynamic[i] = i * i;
  Matrix matrix = squared({{{i, 1, 2}, {3, i, 5}, {6, 7, -i}}});
  int theirs = neighbour_of(matrix.cells[i % 3][i % 2]);
  out[i] = theirs + own[THREADS - 1 - i] + dynamic[i ^ 1];
}

__global__ void report() { printf("destroyed %d, tally %d\n", *destroyed_address, tally<int>()); }

static void print(const char *label, const int *device, int count) {
  int host[THREADS];
  MUST(cudaGetLastError());
  MUST(cudaMemcpy(host, device, count * sizeof(int), cudaMemcpyDeviceToHost));
  printf("%s:", label);
  for (int i = 0; i < count; i++) printf(" %d", host[i]);
  printf("\n");
}

int main() {
  int *out;
  Shape **shapes;
  const int factors[] = {2, 3};
  MUST(cudaMalloc(&out, THREADS * sizeof *out));
  MUST(cudaMalloc(&shapes, THREADS * sizeof *shapes));
  MUST(cudaMemcpyToSymbol(scale, factors, sizeof factors));

  build_shapes(shapes, THREADS);
  measure<<<1, THREADS>>>(shapes, out);
  print("areas", out, THREADS);
  VALUE(total);
  for (int round = 0; round < 2; round++) {
    private_kernel<<<1, 1>>>(out);
    run_private_kernel(out + 1);
    print("private", out, 2);
  }
  apply<<<1, THREADS>>>(out);
  print("operations", out, THREADS);
  exchange<<<1, THREADS, THREADS * sizeof(int)>>>(out);
  print("exchange", out, THREADS);
  add_to_tally<<<1, 2>>>(1);
  report<<<1, 1>>>();
  MUST(cudaDeviceSynchronize());
}
