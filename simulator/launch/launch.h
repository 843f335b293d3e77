#pragma once

#include "loader/code_object.h"

/* Where a kernel finds its dispatch packet, its queue and its arguments; and the packet's index. */
typedef struct {
  uint64_t packet, queue, kernarg, id;
} Dispatch;

typedef struct {
  const Kernel *kernel;
  uint32_t grid[3], block[3];
  uint32_t dynamic_lds;
  uint32_t dynamic_stack; /* If not zero, the whole stack of a kernel whose own is not fixed. */
  uint32_t device_mask;
  uint8_t *arguments; /* kernarg_size bytes, with the explicit ones filled in. */
  Dispatch dispatch;  /* Given in place of `arguments` if AMD's HIP has made the packet. */
} Launch;

/* VGPRs and AGPRs together, as its descriptor has them. */
unsigned vector_registers_of(const Kernel *kernel);

/* How many waves the registers of one multiprocessor hold, and how many blocks it holds in all. */
unsigned resident_waves(const Kernel *kernel);
unsigned resident_blocks(const Kernel *kernel, unsigned threads, size_t dynamic_lds);

/* Returns when every block has ended. `host_is_stuck` says whether nothing but a kernel could now change memory. */
void run_kernel(const Launch *launch, bool (*host_is_stuck)(void));

/* The instructions that all waves of all finished launches have executed. */
uint64_t executed_instructions(void);
