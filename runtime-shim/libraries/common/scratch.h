/* Device memory that lasts for one call's work on a stream. Taking it can be captured. */
#pragma once

#include "libraries/common/driver.h"

typedef struct {
  CUdeviceptr address;
  CUstream stream;
} Scratch;

static inline void scratch_release(const Scratch *scratch) {
  if (scratch->address) driver.zluda_release_scratch(scratch->address, scratch->stream);
}

/* Declares scratch memory that is given back when the function returns. */
#define SCRATCH(name, queue) __attribute__((cleanup(scratch_release))) Scratch name = {0, (queue).stream}

/* Null if there is no memory. */
static inline void *scratch_take(Scratch *scratch, size_t size) {
  if (driver.zluda_take_scratch(&scratch->address, size ? size : 1, scratch->stream) != CUDA_SUCCESS)
    scratch->address = 0;
  return (void *)(uintptr_t)scratch->address;
}

/* Adds an aligned piece to a block of memory whose size is `*total`, and gives its offset. */
static inline size_t reserve(size_t *total, size_t size) {
  size_t offset = *total, alignment = 256;
  *total += (size + alignment - 1) / alignment * alignment;
  return offset;
}
