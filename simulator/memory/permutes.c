/* LDS instructions that move data between lanes and touch no memory. An inactive lane supplies zero. */
#include "memory/access.h"
#include "support/bits.h"

static void deliver(Wave *wave, const MemoryInstruction *in, const Register moved) {
  merge_lanes(wave->vgpr[in->result.index], moved, active_lanes(wave));
  counters_issue(&wave->counters, &wave->counters.shared, in->loaded);
}

static unsigned addressed_lane(const Wave *wave, const MemoryInstruction *in, unsigned lane) {
  return (wave->vgpr[in->address.index][lane] + (uint32_t)in->offsets[0]) / 4 % LANES;
}

static uint32_t supplied(const Wave *wave, const MemoryInstruction *in, unsigned lane, LaneMask readable) {
  return wave->vgpr[in->data[0].index][lane] & -(readable >> lane & 1);
}

static void gather(Wave *wave, const MemoryInstruction *in, LaneMask readable) {
  Register moved;
  EACH_LANE(lane) moved[lane] = supplied(wave, in, addressed_lane(wave, in, lane), readable);
  deliver(wave, in, moved);
}

void execute_gather(Wave *wave, const Instruction *in) { gather(wave, &in->memory, active_lanes(wave)); }
void execute_gather_inactive(Wave *wave, const Instruction *in) { gather(wave, &in->memory, ALL_LANES); }

void execute_scatter(Wave *wave, const Instruction *instruction) {
  const MemoryInstruction *in = &instruction->memory;
  Register moved = {0};
  EACH_LANE_OF(active_lanes(wave), lane) moved[addressed_lane(wave, in, lane)] = supplied(wave, in, lane, ALL_LANES);
  deliver(wave, in, moved);
}

static unsigned swizzled_lane(unsigned pattern, unsigned lane) {
  enum { FFT = 0xe000, ROTATION = 0xc000, QUADS = 0x8000, ROTATE_RIGHT = 0x400 };
  unsigned mask = pattern & 31, middle = pattern >> 5 & 31;
  if (pattern >= FFT) return reverse_bits(lane) >> 27 >> __builtin_popcount(mask) | (lane & mask);
  if (pattern >= ROTATION)
    return (lane & mask) | ((pattern & ROTATE_RIGHT ? lane - middle : lane + middle) & ~mask & 31);
  if (pattern >= QUADS) return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
  return ((lane & mask) | middle) ^ (pattern >> 10 & 31);
}

void execute_swizzle(Wave *wave, const Instruction *instruction) {
  const MemoryInstruction *in = &instruction->memory;
  Register moved;
  EACH_LANE(lane) moved[lane] = supplied(wave, in, swizzled_lane((unsigned)in->offsets[0], lane), active_lanes(wave));
  deliver(wave, in, moved);
}
