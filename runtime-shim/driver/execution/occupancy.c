/* Occupancy: what the chip's registers and LDS hold, within CUDA's limits on a kernel. */
#include "driver/device/chips.h"
#include "driver/module/lds_overflow.h"

#define SIMDS_PER_MULTIPROCESSOR 4

/* HIP's answer is right on Vega and CDNA. On RDNA, releases up to 6.3 at least answer for half of a multiprocessor. */
static CUresult limit_by_registers(const Device *device, hipFunction_t build, int threads, size_t *blocks) {
  int answer = 0;
  if (chip_is_rdna(device->target)) {
    TRY(HIP(hipFuncGetAttribute, &answer, HIP_FUNC_ATTRIBUTE_NUM_REGS, build));
    size_t waves = smaller(SIMDS_PER_MULTIPROCESSOR * chip_waves_per_simd(device->target, larger(answer, 1)),
                           ATTRIBUTE(device, MAX_THREADS_PER_MULTIPROCESSOR) / WARP_SIZE);
    answer = (int)(waves * WARP_SIZE / round_up(threads, WARP_SIZE));
  } else {
    TRY(HIP(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, &answer, build, threads, 0));
  }
  *blocks = smaller(*blocks, answer);
  return CUDA_SUCCESS;
}

size_t lds_granule(const Device *device) { return chip_is_rdna(device->target) ? 1024 : 512; }

CUresult function_occupancy(const Function *function, int threads, size_t dynamic_shared, int *blocks) {
  *blocks = 0;
  if ((uint32_t)threads > kernel_max_threads(function->kernel->signature, function->record)) return CUDA_SUCCESS;
  if (dynamic_shared > function_max_dynamic_shared(function)) return CUDA_SUCCESS;
  /* It would run the general build, which may not have been compiled. */
  if ((uint32_t)threads > function->record->assumed_threads) {
    *blocks = 1;
    return CUDA_SUCCESS;
  }
  const Device *device = function->context->device;
  size_t lds = round_up(function->record->lds + dynamic_shared, lds_granule(device));
  size_t most =
      smaller(ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / larger(lds, 1), MAX_BLOCKS_PER_MULTIPROCESSOR);
  if (function->record->has_half_waves) threads *= 2;
  /* A count of threads does not tell a block's width, and so whether the aligned build or the general one will run.
     Blocks that wait for each other must all be resident, so this takes the smaller answer. */
  TRY(limit_by_registers(device, function->hip, threads, &most));
  if (function->general != function->hip) TRY(limit_by_registers(device, function->general, threads, &most));
  /* The block can be launched, so one fits, even if it overflows LDS. */
  *blocks = (int)larger(most, 1);
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction handle, int threads,
                                                              size_t dynamic_shared, unsigned flags) {
  Function *function = NULL;
  TRY(enter_function(handle, &function));
  REQUIRE(blocks && threads > 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
  return function_occupancy(function, threads, dynamic_shared, blocks);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction handle, int threads,
                                                     size_t dynamic_shared) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, handle, threads, dynamic_shared, 0);
}

/* The largest block among those that keep the most threads resident. */
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, CUfunction handle,
                                                   CUoccupancyB2DSize shared_for, size_t dynamic_shared, int limit,
                                                   unsigned flags) {
  Function *function = NULL;
  TRY(enter_function(handle, &function));
  REQUIRE(grid && block && limit >= 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
  const KernelRecord *record = function->record;
  int most = (int)smaller(kernel_max_threads(function->kernel->signature, record), record->assumed_threads);
  if (limit > 0 && limit < most) most = limit;
  int best_blocks = 0, best_threads = 0;
  for (int threads = most; threads > 0; threads = (threads - 1) / WARP_SIZE * WARP_SIZE) {
    int blocks = 0;
    size_t shared = shared_for ? ((size_t (*)(int))shared_for)(threads) : dynamic_shared;
    TRY(function_occupancy(function, threads, shared, &blocks));
    if (blocks * threads <= best_blocks * best_threads) continue;
    best_blocks = blocks;
    best_threads = threads;
  }
  *block = best_threads;
  *grid = best_blocks * ATTRIBUTE(function->context->device, MULTIPROCESSOR_COUNT);
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *grid, int *block, CUfunction handle, CUoccupancyB2DSize shared_for,
                                          size_t dynamic_shared, int limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, handle, shared_for, dynamic_shared, limit, 0);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *dynamic_shared, CUfunction handle, int blocks, int threads) {
  Function *function = NULL;
  TRY(enter_function(handle, &function));
  REQUIRE(dynamic_shared && blocks > 0 && threads > 0);
  int possible = 0;
  TRY(function_occupancy(function, threads, 0, &possible));
  REQUIRE(blocks <= possible);
  const Device *device = function->context->device;
  size_t each = smaller(ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / blocks,
                        ATTRIBUTE(device, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  each -= each % lds_granule(device);
  *dynamic_shared = smaller(each - smaller(each, function->record->lds), function_max_dynamic_shared(function));
  return CUDA_SUCCESS;
}
