#pragma once

#include "loader/code_object.h"

typedef struct {
  const Kernel *kernel;
  uint32_t grid[3], block[3];
  uint32_t dynamic_lds, stack_limit;
  uint32_t device_mask;
  uint8_t *arguments; /* kernarg_size bytes, with the explicit ones filled in. */
} Launch;

/* How many blocks one multiprocessor holds, as HIP reckons it. */
unsigned resident_blocks(const Kernel *kernel, unsigned threads, size_t dynamic_lds);

/* Returns when every block has ended. `host_is_stuck` says whether nothing but a kernel could now change memory. */
void run_kernel(const Launch *launch, bool (*host_is_stuck)(void));

/* The instructions that all waves of all finished launches have executed. */
uint64_t executed_instructions(void);
