#pragma once

#include "hip/work.h"

typedef enum { ON_DEVICE, MAPPED, PINNED, MANAGED, REGISTERED } AllocationKind;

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
} Allocation;

Allocation *allocation_at(const void *address);
