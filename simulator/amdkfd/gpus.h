/* The GPUs that ZLUDA_SIMULATE names. */
#pragma once

#include "machine/target.h"

#include <stdatomic.h>

enum { FIRST_GPU_ID = 1000, FIRST_RENDER_MINOR = 128 };

typedef struct {
  const Target *target;
  unsigned index;
  _Atomic uint64_t vram_used;
} Gpu;

unsigned gpu_count(void);
Gpu *gpu_at(unsigned index);
/* By the id that the topology gives it. Null if there is none. */
Gpu *gpu_with_id(uint32_t id);

/* Its bit in a region's access mask. */
INLINE uint32_t gpu_bit(const Gpu *gpu) { return 1U << gpu->index; }

/* The counter that stamps signals, at 100 MHz. */
INLINE uint64_t gpu_ticks(void) { return nanoseconds() / 10; }
