/* What a wave finds when it starts. */
#pragma once

#include "launch/launch.h"

/* The dispatch packet, followed by the explicit and hidden arguments. The caller frees its bytes. */
Region build_dispatch(const Launch *launch);

Block *block_create(const Launch *launch);

/* Where a block runs. */
typedef struct {
  RegionCache *regions;
  unsigned multiprocessor;
  Caches *caches;
} Seat;

void block_start(Block *block, const Launch *launch, uint64_t index, Seat seat);
void block_destroy(Block *block);
