// CUB's device-wide algorithms on wide keys, pairs and floats, and the cooperative groups that span or split warps.
#include "report.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <vector>

namespace cg = cooperative_groups;

constexpr int COUNT = 30011, BLOCKS = 2, THREADS = 128;

// Floats are small whole numbers, so their sums do not depend on the order.
template <typename T> static T *random_numbers(int bits, long long offset = 0) {
  static unsigned long long state;
  std::vector<T> host(COUNT);
  for (T &value : host) value = T((long long)((state = state * 6364136223846793005 + 1) >> (64 - bits)) + offset);
  T *device;
  MUST(cudaMalloc(&device, COUNT * sizeof(T)));
  MUST(cudaMemcpy(device, host.data(), COUNT * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <typename T> static std::vector<T> fetch(const T *device, int count) {
  std::vector<T> host(count);
  MUST(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

template <typename T> static void print(const char *label, const T *device, int count = COUNT) {
  unsigned long long hash = 0;
  for (T value : fetch(device, count)) hash = hash * 1099511628211 + (long long)value;
  printf("%s: %d numbers, hash %016llx\n", label, count, hash);
}

#define RUN(algorithm, ...)                                                                                            \
  do {                                                                                                                 \
    void *scratch = nullptr;                                                                                           \
    size_t bytes = 0;                                                                                                  \
    for (int pass = 0; pass < 2; pass++) {                                                                             \
      if (pass) MUST(cudaMalloc(&scratch, bytes));                                                                     \
      MUST(cub::algorithm(scratch, bytes, __VA_ARGS__));                                                               \
    }                                                                                                                  \
    MUST(cudaFree(scratch));                                                                                           \
  } while (0)

struct Descending {
  __device__ bool operator()(double a, double b) const { return a > b; }
};

__global__ void groups(const int *in, int *out) {
  __shared__ int staged[THREADS];
  auto grid = cg::this_grid();
  auto block = cg::this_thread_block();
  auto two_warps = cg::tiled_partition<64>(block);
  cg::memcpy_async(block, staged, in + blockIdx.x * THREADS, sizeof staged);
  cg::wait(block);
  int value = staged[THREADS - 1 - threadIdx.x];
  int result = cg::reduce(two_warps, value, cg::greater<int>()) + cg::exclusive_scan(two_warps, value);
  auto side = cg::binary_partition(cg::tiled_partition<32>(block), value % 3 == 0);
  result += cg::reduce(side, value, cg::plus<int>()) + side.thread_rank() + side.shfl(value, 0);
  out[grid.thread_rank()] = result;
  grid.sync();
  result = out[grid.size() - 1 - grid.thread_rank()];
  grid.sync();
  out[grid.thread_rank()] += 3 * result;
}

int main() {
  auto *wide = random_numbers<long long>(40, -(1LL << 39)), *wide_out = random_numbers<long long>(1);
  auto *floats = random_numbers<float>(8, -100), *floats_out = random_numbers<float>(1);
  auto *doubles = random_numbers<double>(10, -500), *doubles_out = random_numbers<double>(1);
  auto *ints = random_numbers<int>(20), *ints_out = random_numbers<int>(1), *count = random_numbers<int>(1);
  auto *pixels = random_numbers<unsigned char>(8);

  RUN(DeviceReduce::Sum, floats, floats_out, COUNT);
  print("reduce", floats_out, 1);
  RUN(DeviceScan::ExclusiveSum, doubles, doubles_out, COUNT);
  print("scan", doubles_out);
  RUN(DeviceRadixSort::SortPairs, wide, wide_out, ints, ints_out, COUNT);
  print("radix sort, keys", wide_out);
  print("radix sort, values", ints_out);
  RUN(DeviceHistogram::HistogramEven, pixels, ints_out, 257, 0, 256, COUNT);
  print("histogram", ints_out, 256);
  RUN(DeviceMergeSort::StableSortPairs, doubles, ints, COUNT, Descending());
  print("merge sort", ints);
  RUN(DeviceSelect::Unique, doubles, doubles_out, count, COUNT);
  print("unique", doubles_out, fetch(count, 1)[0]);

  void *arguments[] = {&ints, &ints_out};
  MUST(cudaLaunchCooperativeKernel((void *)groups, BLOCKS, THREADS, arguments));
  print("groups", ints_out, BLOCKS * THREADS);
}
