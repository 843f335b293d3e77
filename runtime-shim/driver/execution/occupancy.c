/* Occupancy: HIP's estimate from the chip's registers and LDS, within CUDA's limits on a kernel. */
#include "driver/module/lds_overflow.h"

/* A count of threads does not tell a block's width, and so whether the aligned build or the general one will run.
   Blocks that wait for each other must all be resident, so this takes the smaller answer. */
static CUresult ask_hip(const Function *function, int threads, size_t dynamic_shared, int *blocks) {
  TRY(HIP(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, blocks, function->hip, threads, dynamic_shared));
  if (function->general == function->hip) return CUDA_SUCCESS;
  int general = 0;
  TRY(HIP(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, &general, function->general, threads, dynamic_shared));
  if (general < *blocks) *blocks = general;
  return CUDA_SUCCESS;
}

CUresult function_occupancy(const Function *function, int threads, size_t dynamic_shared, int *blocks) {
  *blocks = 0;
  if ((uint32_t)threads > kernel_max_threads(function->kernel->signature, function->record)) return CUDA_SUCCESS;
  if (dynamic_shared > function_max_dynamic_shared(function)) return CUDA_SUCCESS;
  if (!overflows_lds(function, dynamic_shared)) TRY(ask_hip(function, threads, dynamic_shared, blocks));
  /* The block can be launched, so one fits whatever HIP's estimate. */
  *blocks = (int)smaller(larger((size_t)*blocks, 1), MAX_BLOCKS_PER_MULTIPROCESSOR);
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
  int most = (int)kernel_max_threads(function->kernel->signature, function->record);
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
  size_t each = (size_t)(ATTRIBUTE(function->context->device, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / blocks);
  *dynamic_shared = smaller(each - smaller(each, function->record->lds), function_max_dynamic_shared(function));
  return CUDA_SUCCESS;
}
