/* The state in which a wave starts: its registers, its arguments and the dispatch packet. */
#pragma once

#include "launch/launch.h"

/* Makes the dispatch packet, followed by the explicit and hidden arguments, and points the launch at them. The caller
 * frees the bytes. */
Region build_dispatch(Launch *launch);

Block *block_create(const Launch *launch);

/* Where a block runs. */
typedef struct {
  RegionCache *regions;
  unsigned multiprocessor;
  Caches *caches;
} BlockLocation;

void block_start(Block *block, const Launch *launch, uint64_t index, BlockLocation location);
void block_destroy(Block *block);
