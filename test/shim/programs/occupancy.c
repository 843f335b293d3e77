/* Occupancy, and cooperative grids of that size. The kernel is in occupancy.ptx. */
#include "program.h"

static int multiprocessors(void) {
  int count = 0;
  MUST(cuDeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
  return count;
}

static int resident(int threads, unsigned shared) {
  int blocks = 0;
  MUST(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel("meet"), threads, shared));
  return blocks;
}

static CUresult meet(int blocks, int threads, unsigned shared, CUstream stream, CUdeviceptr counter) {
  return cuLaunchCooperativeKernel(kernel("meet"), blocks, 1, 1, threads, 1, 1, shared, stream, (void *[]){&counter});
}

/* Prints the blocks for each multiprocessor, having checked that a full grid runs and that one more block is refused.
 */
static void fill(int threads, unsigned shared) {
  int blocks = resident(threads, shared) * multiprocessors();
  CUdeviceptr counter = zeroed(8);
  MUST(meet(blocks, threads, shared, NULL, counter));
  if (meet(blocks + 1, threads, shared, NULL, counter) != CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE) exit(1);
  printf("%u\n", word_at(counter) / multiprocessors());
}

static void by_threads(void) {
  start_with_module();
  static const int sizes[] = {32, 256, 640, 1024};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) fill(sizes[i], 0);
}

static void by_shared_memory(void) {
  start_with_module();
  static const unsigned sizes[] = {9300, 20000, 49152};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) fill(64, sizes[i]);
}

/* The kernel has this many blocks resident with the size that it is told, and fewer with a byte more. */
static void available_shared_memory(void) {
  start_with_module();
  size_t size = 0;
  MUST(cuOccupancyAvailableDynamicSMemPerBlock(&size, kernel("meet"), 3, 64));
  printf("%d\n%d\n", resident(64, size), resident(64, size + 1));
}

/* Each grid follows the work before it in its stream, and precedes that after. */
static void two_streams(void) {
  start_with_module();
  int blocks = resident(640, 0) * multiprocessors();
  CUstream streams[2];
  CUdeviceptr counters[] = {zeroed(8), zeroed(8)};
  for (int i = 0; i < 2; i++) {
    MUST(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
    MUST(cuMemsetD32_v2(counters[i], 1000, 1));
    MUST(cuCtxSynchronize());
  }
  for (int i = 0; i < 2; i++) {
    MUST(cuMemsetD32Async(counters[i], 0, 1, streams[i]));
    MUST(meet(blocks, 640, 0, streams[i], counters[i]));
    MUST(cuMemcpyDtoDAsync_v2(counters[i] + 4, counters[i], 4, streams[i]));
  }
  for (int i = 1; i >= 0; i--) {
    MUST(cuStreamSynchronize(streams[i]));
    MUST(cuStreamDestroy_v2(streams[i]));
    printf("%u\n", word_at(counters[i] + 4) / multiprocessors());
  }
}

static void once(void) {
  start_with_module();
  fill(256, 0);
}

static void largest(void) {
  start_with_module();
  int grid = 0, threads = 0;
  MUST(cuOccupancyMaxPotentialBlockSize(&grid, &threads, kernel("meet"), NULL, 0, 0));
  printf("%d\n%d\n", threads, resident(1024, 0));
}

MAIN(SECTION(by_threads), SECTION(by_shared_memory), SECTION(available_shared_memory), SECTION(two_streams),
     SECTION(once), SECTION(largest))
