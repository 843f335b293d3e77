// Thrust, CUB and cooperative groups. It ends with work still in flight.
#include "report.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/device/device_histogram.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
#include <vector>

namespace cg = cooperative_groups;
using Numbers = thrust::device_vector<unsigned>;

constexpr int COUNT = 20000, BINS = 64;

struct ByLastDigits {
  __device__ bool operator()(unsigned a, unsigned b) const { return a % 100 < b % 100; }
};

__global__ void groups(unsigned *data) {
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  unsigned &mine = data[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned value = cg::reduce(tile, mine, cg::plus<unsigned>()) + cg::inclusive_scan(tile, mine) + tile.shfl(mine, 3);
  mine = value + cg::labeled_partition(tile, mine % 3).size();
}

static void print(const char *label, const Numbers &numbers) {
  std::vector<unsigned> host(numbers.size());
  thrust::copy(numbers.begin(), numbers.end(), host.begin());
  unsigned hash = 0;
  for (unsigned number : host) hash = hash * 31 + number;
  printf("%s: %zu numbers, hash %08x\n", label, host.size(), hash);
}

int main() {
  std::vector<unsigned> host(COUNT);
  unsigned seed = 1;
  for (unsigned &number : host) number = (seed = seed * 1664525 + 1013904223) >> 18;
  const Numbers input(host.begin(), host.end());
  VALUE(thrust::reduce(input.begin(), input.end()));

  Numbers work(COUNT);
  thrust::inclusive_scan(input.begin(), input.end(), work.begin());
  print("scan", work);
  work = input;
  thrust::stable_sort(work.begin(), work.end(), ByLastDigits());
  print("merge sort", work);
  thrust::sort(work.begin(), work.end());
  print("radix sort", work);
  work.erase(thrust::unique(work.begin(), work.end()), work.end());
  print("unique", work);

  Numbers bins(BINS);
  size_t bytes = 0;
  auto histogram = [&](void *scratch) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, input.data().get(), bins.data().get(), BINS + 1, 0U,
                                               1U << 14, COUNT);
  };
  MUST(histogram(nullptr));
  Numbers scratch(bytes / 4 + 1);
  MUST(histogram(scratch.data().get()));
  print("histogram", bins);

  work = input;
  groups<<<4, 128>>>(work.data().get());
  print("groups", work);
  for (int i = 0; i < 20; i++) groups<<<4, 128>>>(work.data().get());
  exit(0);
}
