/* LDS instructions that move data between lanes and touch no memory. An inactive lane supplies zero. */
#include "memory/access.h"
#include "support/bits.h"

#define EACH_LANE_IN(wave) for (unsigned lane = 0, lanes = lanes_in(wave); lane < lanes; lane++)

static void deliver(Wave *wave, const MemoryInstruction *in, const WaveRegister moved) {
  merge_wave(wave, in->result.index, moved, active_in_wave(wave));
  counters_issue(&wave->counters, &wave->counters.shared, in->loaded);
}

static void read_addressed_lanes(const Wave *wave, const MemoryInstruction *in, WaveRegister addressed) {
  read_wave(wave, in->address.index, addressed);
  EACH_LANE_IN(wave) addressed[lane] = (addressed[lane] + (uint32_t)in->offsets[0]) / 4 & (lanes - 1);
}

static void gather(Wave *wave, const MemoryInstruction *in, const WaveRegister sources, WaveMask readable) {
  WaveRegister data, moved;
  read_wave(wave, in->data[0].index, data);
  EACH_LANE_IN(wave) moved[lane] = data[sources[lane]] & -(uint32_t)(readable >> sources[lane] & 1);
  deliver(wave, in, moved);
}

static void gather_addressed(Wave *wave, const MemoryInstruction *in, WaveMask readable) {
  WaveRegister sources;
  read_addressed_lanes(wave, in, sources);
  gather(wave, in, sources, readable);
}

void execute_gather(Wave *wave, const Instruction *in) { gather_addressed(wave, &in->memory, active_in_wave(wave)); }
void execute_gather_inactive(Wave *wave, const Instruction *in) { gather_addressed(wave, &in->memory, UINT64_MAX); }

void execute_scatter(Wave *wave, const Instruction *instruction) {
  const MemoryInstruction *in = &instruction->memory;
  WaveRegister destinations, moved = {0};
  read_addressed_lanes(wave, in, destinations);
  EACH_LANE_IN(wave) {
    if (active_in_wave(wave) >> lane & 1) moved[destinations[lane]] = *lane_in_wave(wave, in->data[0].index, lane);
  }
  deliver(wave, in, moved);
}

/* The lane that ds_swizzle reads, within a group of 32. */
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
  WaveRegister sources;
  EACH_LANE_IN(wave) sources[lane] = (lane & LANES) | swizzled_lane((unsigned)in->offsets[0], lane % LANES);
  gather(wave, in, sources, active_in_wave(wave));
}
