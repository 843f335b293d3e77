/* What the address spaces have in common: where each lane's bytes are, and what is done with them. */
#pragma once

#include "decode/decoder.h"
#include "vector/floats.h"

typedef enum { GLOBAL, FLAT, SCRATCH, BUFFER, LDS } Space;
typedef enum { LOAD, STORE, ATOMIC } Action;

typedef struct {
  const FloatMode *mode;
  bool flush_input, flush_output; /* For an f32 add. */
} AtomicMode;

/* The value that an atomic leaves in memory. `other` is its second operand, such as the value to compare with. */
typedef uint64_t Combine(uint64_t old, uint64_t data, uint64_t other, const AtomicMode *mode);

enum {
  SIGNED = 1,
  LOW_HALF = 2,
  HIGH_HALF = 4,
  TWO_OPERANDS = 8,
  COMPARES_FIRST = 16,
  NEEDS_DEVICE_MEMORY = 32, /* PCIe has no such atomic, so it cannot reach host memory. */
};

typedef struct Transfer {
  const char *name;
  Action action;
  uint8_t bytes, flags;
  Combine *combine;
} Transfer;

/* By the name that follows "atomic_", or that follows "ds_" with any "_rtn" taken out. */
const Transfer *find_atomic(const char *name);

typedef struct {
  uintptr_t at[LANES]; /* Each lane's bytes, as a host address. */
  /* `cached` leaves out memory that no kernel can write, since that cannot go stale. */
  LaneMask in_lds, on_host, cached;
} Located;

/* Finds the bytes of each active lane, or faults. */
void locate(Wave *wave, const MemoryInstruction *in, int32_t offset, Located *located);
/* The region that holds an access to global memory, or a fault. */
const Region *locate_global(Wave *wave, uint64_t address, unsigned size, Action action);

/* Takes the modifiers that steer the caches, and gives the first level in which a load with them looks. */
CacheLevel take_cache_level(Decoder *decoder);

Execute execute_transfer, execute_two_addresses, execute_typed_load;
Execute execute_swizzle, execute_gather, execute_gather_inactive, execute_scatter, execute_append, execute_consume;
