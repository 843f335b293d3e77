/* The state that instructions act on. */
#pragma once

#include "machine/address_space.h"
#include "machine/caches.h"
#include "machine/counters.h"
#include "machine/target.h"

/* Instructions work on 32 lanes at a time. That is all of a wave on RDNA, and each of its halves in turn on GFX9. */
enum { LANES = 32, MAX_HALVES = 2, MAX_WAVE_SIZE = MAX_HALVES * LANES };
typedef uint32_t LaneMask;
typedef uint64_t WaveMask;
typedef uint32_t Register[LANES];
typedef uint32_t WaveRegister[MAX_WAVE_SIZE];
#define ALL_LANES UINT32_MAX

#define EACH_LANE(lane) for (unsigned lane = 0; (lane) < LANES; (lane)++) // NOLINT(bugprone-macro-parentheses)
#define EACH_LANE_OF(mask, lane) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                      \
  for (LaneMask rest = (mask), lane = 0; rest && ((lane) = (unsigned)__builtin_ctz(rest), true); rest &= rest - 1)

/* A table, because a loop over it vectorises where one over a shift may not. */
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const LaneMask LANE_BIT[LANES] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                         FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

/* Indexes into Wave.sgpr. NO_LANES is a mask that stays zero, and writes to `null` land in DISCARD. */
enum { NUMBERED_SGPRS = 106, VCC = 106, TTMP = 108, M0 = 124, EXEC = 126, SCC = 128 };
enum { NO_LANES = 130, FLAT_SCRATCH = 132, DISCARD = 134 };

/* The high words of flat addresses in LDS and scratch. */
enum { SHARED_APERTURE = 0x10000, PRIVATE_APERTURE = 0x20000 };

/* Where a kernel is told that scratch lies, and the buffer descriptor for it: swizzled, adding the lane, a wave to a
 * row. */
#define SCRATCH_BACKING (UINT64_C(0x8000) << 32)
#define SCRATCH_DESCRIPTOR_WORD1 (1U << 31 | (uint32_t)(SCRATCH_BACKING >> 32))
INLINE uint32_t scratch_descriptor_word3(const Generation *generation) {
  return generation->gfx9 ? 0x00ea4fac : 0x21c14fac;
}

/* The bit of the mode register that s_set_gpr_idx_on sets. */
enum { INDEXING_MODE = 1 << 27 };

/* The mode register, taken apart. Index 0 is for f32; index 1 for f16 and f64. */
typedef struct {
  uint8_t rounding[2];
  bool flush_input[2], flush_output[2];
  bool ieee, clamp_nan_to_zero, saturate_half;
} FloatMode;

typedef enum { RUNNING, YIELDED, AT_BARRIER, ENDED } WaveState;

/* What the scheduler remembers in order to tell a wave that spins from one that works. */
typedef struct {
  int64_t budget;
  uint64_t checkpoint;
  uint64_t quiet_slices, checkpoint_slice, period;
  bool changed_memory, polled, read_host;
} Progress;

typedef struct Block Block;

typedef struct {
  uint32_t sgpr[SGPR_FILE];
  Register *vgpr; /* The current half's registers. Between instructions that is the first half. */
  Register *halves[MAX_HALVES];
  unsigned half, half_count;
  unsigned vgpr_count, agpr_count;
  FloatMode floats;
  WaveState state;
  uint64_t pc; /* The address of the next basic block. */
  const struct Instruction *current;
  Program *program;
  const Generation *generation;
  const char *kernel;
  Block *block;
  RegionCache *regions;
  CachePath vector_caches, scalar_cache;
  uint32_t mode, hardware_id;
  uint64_t scratch_address;
  uint8_t *scratch; /* Each lane's bytes lie together, scratch_stride apart. */
  uint32_t scratch_size, scratch_stride;
  bool barrier_signalled, barrier_complete;
  unsigned short_turn; /* Instructions after which it yields, unless zero. */
  unsigned short_turns_left;
  /* The basic block in which it yielded; paused_at is the next instruction there. */
  struct BasicBlock *paused;
  unsigned paused_at;
  Progress progress;
  Counters counters;
} Wave;

struct Block {
  uint8_t *lds;
  uint32_t lds_size;
  Wave *waves;
  unsigned wave_count, alive, signals;
  bool leaves_barriers_together, counts_runs;
};

/* Ends the process, naming the kernel and the current instruction. */
_Noreturn void fault(const Wave *wave, const char *format, ...) PRINTF(2);

void wave_set_mode(Wave *wave, uint32_t mode);
void wave_signal_barrier(Wave *wave);
void wave_await_barrier(Wave *wave);
void wave_end(Wave *wave);
/* Runs until the wave ends, waits or has spent its budget. Returns the number of instructions executed. */
uint64_t wave_run(Wave *wave);

/* A wave that polls memory or sleeps is probably waiting for another, so its turn ends sooner. */
INLINE void wave_note_poll(Wave *wave) {
  wave->progress.polled = true;
  wave->progress.budget -= 64;
}

/* Switches to the wave's other half. Returns false on coming back to the first. */
INLINE bool next_half(Wave *wave) {
  if (wave->half_count == 1) return false;
  wave->half ^= 1;
  wave->vgpr = wave->halves[wave->half];
  return wave->half;
}
#define EACH_HALF(wave) for (bool more = true; more; more = next_half(wave))

/* The EXEC mask of the current half. */
INLINE LaneMask active_lanes(const Wave *wave) { return wave->sgpr[EXEC + wave->half]; }
INLINE unsigned first_lane(const Wave *wave) { return wave->half * LANES; }

INLINE unsigned lanes_in(const Wave *wave) { return wave->half_count * LANES; }
INLINE uint64_t sgpr_pair(const Wave *wave, unsigned index) {
  return wave->sgpr[index] | (uint64_t)wave->sgpr[index + 1] << 32;
}

INLINE WaveMask active_in_wave(const Wave *wave) { return sgpr_pair(wave, EXEC) & low_bits(lanes_in(wave)); }
INLINE uint32_t *lane_in_wave(const Wave *wave, unsigned vgpr, unsigned lane) {
  return &wave->halves[lane / LANES][vgpr][lane % LANES];
}

INLINE void merge_lanes(uint32_t *restrict to, const uint32_t *restrict from, LaneMask lanes) {
  EACH_LANE(lane) {
    uint32_t chosen = lanes & LANE_BIT[lane] ? UINT32_MAX : 0;
    to[lane] = (from[lane] & chosen) | (to[lane] & ~chosen);
  }
}

INLINE void read_wave(const Wave *wave, unsigned vgpr, WaveRegister to) {
  memcpy(to, wave->halves[0][vgpr], sizeof(Register));
  if (wave->half_count == MAX_HALVES) memcpy(to + LANES, wave->halves[1][vgpr], sizeof(Register));
}

INLINE void merge_wave(Wave *wave, unsigned vgpr, const WaveRegister from, WaveMask lanes) {
  EACH_HALF(wave) merge_lanes(wave->vgpr[vgpr], from + first_lane(wave), (LaneMask)(lanes >> first_lane(wave)));
}
