// For nvcc -G, which inlines nothing and keeps variables on the stack, so that barriers and shuffles lie in callees.
#include "report.cuh"

#include <cooperative_groups.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda_fp16.h>

constexpr int THREADS = 64;

struct Counter {
  int state;
  __device__ virtual int next() { return state += 1; }
};

struct Doubler : Counter {
  __device__ int next() override { return state *= 2; }
};

struct Mixed {
  char letter;
  double weight;
  short pair[2];
};

__device__ Doubler *slots;
__constant__ int primes[] = {2, 3, 5, 7};

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__device__ Mixed swapped(Mixed m) { return {char(m.letter + 1), m.weight * 1.5, {m.pair[1], m.pair[0]}}; }

__global__ void construct() {
  void *slot = &slots[threadIdx.x];
  Counter *counter = threadIdx.x % 2 ? new (slot) Counter : new (slot) Doubler;
  counter->state = threadIdx.x;
}

__global__ void call_virtually(int *out) {
  Counter *counter = &slots[threadIdx.x];
  counter->next();
  out[threadIdx.x] = counter->next();
}

__global__ void control(int *out, Mixed mixed) {
  int i = threadIdx.x, history[5];
  for (int k = 0; k < 5; k++) history[k] = i * primes[k % 4] + k;
  switch (i % 4) {
  case 0: out[i] = fibonacci(i % 7); return;
  case 1: mixed = swapped(mixed); [[fallthrough]];
  case 2: out[i] = mixed.letter + int(mixed.weight * i) - mixed.pair[0]; break;
  default: out[i] = history[i % 5] + int((1LL << 40) / (i + 1) % 1000);
  }
}

__global__ void mathematics(int *out) {
  double x = threadIdx.x + 0.25;
  float rough = sinf(x) + logf(x) + __half2float(__hmul(__float2half(x), __float2half(0.1f)));
  out[threadIdx.x] = int(pow(x, 1.5) + 100 * cos(x * 1e9)) + int(rough * 8);
}

__global__ void cooperate(int *out) {
  using Sort = cub::BlockRadixSort<int, THREADS, 1>;
  using Scan = cub::BlockScan<int, THREADS>;
  __shared__ Sort::TempStorage sorting;
  __shared__ Scan::TempStorage scanning;
  int keys[] = {int(threadIdx.x * 37 % 101)}, sum;
  Sort(sorting).Sort(keys, 0, 8);
  Scan(scanning).ExclusiveSum(keys[0], sum);
  auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  out[threadIdx.x] = tile.shfl_xor(sum, 1) + __syncthreads_count(keys[0] % 3) + __popc(tile.ballot(sum & 1));
}

static void print(const char *label, const int *device) {
  int host[THREADS];
  MUST(cudaGetLastError());
  MUST(cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost));
  printf("%s:", label);
  for (int value : host) printf(" %d", value);
  printf("\n");
}

int main() {
  int *out;
  void *objects;
  MUST(cudaMalloc(&out, THREADS * sizeof *out));
  MUST(cudaMalloc(&objects, THREADS * sizeof(Doubler)));
  MUST(cudaMemcpyToSymbol(slots, &objects, sizeof objects));
  MUST(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  construct<<<1, THREADS>>>();
  call_virtually<<<1, THREADS>>>(out);
  print("virtual", out);
  control<<<1, THREADS>>>(out, {'a', 2.5, {-3, 9}});
  print("control", out);
  mathematics<<<1, THREADS>>>(out);
  print("mathematics", out);
  cooperate<<<1, THREADS>>>(out);
  print("cooperate", out);
}
