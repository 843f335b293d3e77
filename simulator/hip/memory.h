#pragma once

#include "hip/work.h"

typedef enum { ON_DEVICE, MAPPED, IMPORTED, PINNED, MANAGED, REGISTERED } AllocationKind;

/* Advice has no effect here, and is remembered for the whole allocation. */
typedef struct {
  bool read_mostly;
  int preferred_location, last_prefetch;
  uint32_t accessed_by;
} Advice;

/* The record behind a Region, with the same lifetime. */
typedef struct {
  AllocationKind kind;
  Device *device;
  uint64_t address, size;
  unsigned flags;
  uint8_t *bytes;
  bool freed; /* The free is waiting for earlier work. */
  hipMemGenericAllocationHandle_t physical;
  Advice advice;
  int file; /* That holds its bytes once it is exported, or else -1. */
} Allocation;

Allocation *allocation_at(const void *address);

/* Moves the bytes into a file, unless `*file` is one already. Gives up the runtime's lock while work is writing. */
hipError_t provide_file(int *file, uint8_t *bytes, uint64_t size);
