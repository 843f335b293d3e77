/* Waits for memory. */
#include "decode/families.h"

#include <stdatomic.h>

/* The immediate holds how many accesses may remain, a byte for each kind. */
enum { VECTOR = 0, SHARED = 8, SCALAR = 16, UNLIMITED = 0xff };

static uint32_t limits(unsigned vector, unsigned shared, unsigned scalar) {
  return vector << VECTOR | shared << SHARED | scalar << SCALAR;
}

static void wait_for_loads(Wave *wave, const Instruction *in) {
  Counters *counters = &wave->counters;
  counters_wait(counters, &counters->vector, in->scalar.immediate >> VECTOR & UNLIMITED);
  counters_wait(counters, &counters->shared, in->scalar.immediate >> SHARED & UNLIMITED);
  counters_wait_scalar(counters, in->scalar.immediate >> SCALAR & UNLIMITED);
}

static void wait_for_stores_too(Wave *wave, const Instruction *in) {
  wait_for_loads(wave, in);
  atomic_thread_fence(memory_order_seq_cst);
}

static unsigned field_of(unsigned immediate, Field field) { return immediate >> field.shift & low_bits(field.bits); }

typedef enum { NONE, LOW, HIGH, ZERO, LEGACY } Limit;

static const struct Wait {
  const char *name;
  Execute *execute;
  Limit vector, shared, scalar;
} WAITS[] = {
    {"s_waitcnt", wait_for_loads, LEGACY, LEGACY, LEGACY},
    {"s_waitcnt_vmcnt", wait_for_loads, LOW, NONE, NONE},
    {"s_waitcnt_lgkmcnt", wait_for_loads, NONE, LOW, LOW},
    {"s_waitcnt_expcnt", wait_for_loads, NONE, NONE, NONE},
    {"s_waitcnt_vscnt", wait_for_stores_too, NONE, NONE, NONE},
    {"s_wait_loadcnt", wait_for_loads, LOW, NONE, NONE},
    {"s_wait_dscnt", wait_for_loads, NONE, LOW, NONE},
    {"s_wait_kmcnt", wait_for_loads, NONE, NONE, LOW},
    {"s_wait_loadcnt_dscnt", wait_for_loads, HIGH, LOW, NONE},
    {"s_wait_storecnt", wait_for_stores_too, NONE, NONE, NONE},
    {"s_wait_storecnt_dscnt", wait_for_stores_too, NONE, LOW, NONE},
    {"s_wait_expcnt", wait_for_loads, NONE, NONE, NONE},
    {"s_wait_samplecnt", wait_for_loads, NONE, NONE, NONE},
    {"s_wait_bvhcnt", wait_for_loads, NONE, NONE, NONE},
    {"s_wait_idle", wait_for_stores_too, ZERO, ZERO, ZERO},
};

static unsigned limit_of(Limit limit, unsigned immediate, unsigned legacy) {
  switch (limit) {
  case LOW: return immediate & 63;
  case HIGH: return immediate >> 8 & 63;
  case ZERO: return 0;
  case LEGACY: return legacy;
  default: return UNLIMITED;
  }
}

bool decode_wait(Decoder *decoder) {
  const struct Wait *wait = FIND(WAITS, decoder->name);
  if (!wait) return false;
  if (decoder->operand_count == 2 && take_operand(decoder, U32).kind != CONSTANT)
    refuse(decoder, "a count in an SGPR is not simulated");
  unsigned immediate = take_immediate(decoder);

  const Generation *generation = decoder->generation;
  unsigned vmcnt = field_of(immediate, generation->vmcnt_low) | field_of(immediate, generation->vmcnt_high) << 4;
  unsigned lgkmcnt = field_of(immediate, generation->lgkmcnt);
  /* RDNA 4 has no such fields, and there s_waitcnt waits for everything. */
  decoder->out->scalar.immediate =
      limits(limit_of(wait->vector, immediate, vmcnt), limit_of(wait->shared, immediate, lgkmcnt),
             limit_of(wait->scalar, immediate, lgkmcnt));
  bool counts_stores = generation->gfx9 && wait->vector == LEGACY && vmcnt == 0;
  decoder->out->execute = counts_stores ? wait_for_stores_too : wait->execute;
  return true;
}
