/* Invalidation and write-back. No cache here holds dirty lines, so the latter only orders the host's own accesses. */
#include "decode/families.h"
#include "memory/access.h"

#include <stdatomic.h>

enum { UNIT = 1, ARRAY = 2, SCALAR = 4, IF_BEYOND_UNIT = 8, COUNTED = 16 };

static const struct CacheControl {
  const char *name;
  unsigned effects;
} CONTROLS[] = {
    {"buffer_wbinvl1", UNIT},
    {"buffer_wbinvl1_vol", UNIT},
    {"buffer_inv", UNIT | IF_BEYOND_UNIT},
    {"buffer_gl0_inv", UNIT},
    {"buffer_gl1_inv", ARRAY},
    {"s_gl1_inv", ARRAY},
    {"global_inv", UNIT | IF_BEYOND_UNIT | COUNTED},
    {"global_wbinv", UNIT | IF_BEYOND_UNIT},
    {"s_dcache_inv", SCALAR},
    {"s_dcache_inv_vol", SCALAR},
    {"buffer_invl2", 0},
    {"buffer_wbl2", 0},
    {"global_wb", 0},
    {"s_dcache_wb", 0},
    {"s_dcache_wb_vol", 0},
};

static void control(Wave *wave, const Instruction *in) {
  unsigned effects = in->scalar.immediate;
  atomic_thread_fence(memory_order_seq_cst);
  if (effects & UNIT) cache_invalidate(wave->vector_caches.levels[UNIT_LEVEL]);
  if (effects & ARRAY) cache_invalidate(wave->vector_caches.levels[ARRAY_LEVEL]);
  if (effects & SCALAR) cache_invalidate(wave->scalar_cache.levels[UNIT_LEVEL]);
  if (effects & COUNTED) counters_issue(&wave->counters, &wave->counters.vector, (Span){0, 0});
}

bool decode_cache_control(Decoder *decoder) {
  const struct CacheControl *found = FIND(CONTROLS, decoder->name);
  if (!found) return false;
  /* A modifier stands where an operand would, and take_modifier finds it there too. */
  bool is_beyond_unit = take_cache_level(decoder) != UNIT_LEVEL;
  take_immediate(decoder);
  decoder->out->scalar.immediate =
      found->effects & IF_BEYOND_UNIT && !is_beyond_unit ? found->effects & ~UNIT : found->effects;
  decoder->out->execute = control;
  return true;
}
