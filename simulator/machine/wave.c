#include "machine/wave.h"

#include "decode/program.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Hardware lets waves leave a barrier together, and real kernels count on it: llama.cpp's softmax reads a word just
 * after one, and overwrites it before the next. So, unless the order is seeded, the waves take a few short
 * turns before any takes a whole one. On hardware, none could get even that far ahead while it waits for a load. */
enum { SHORT_TURNS = 4, STEPS_IN_A_SHORT_TURN = 8 };

void fault(const Wave *wave, const char *format, ...) {
  char problem[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  if (!wave->current) fatal("kernel %s: %s", wave->kernel, problem);
  program_fault(wave->program, wave->current->address, wave->kernel, problem);
}

void wave_set_mode(Wave *wave, uint32_t mode) {
  bool legacy = wave->generation->legacy_float_modes;
  wave->mode = mode;
  wave->floats = (FloatMode){
      .rounding = {mode & 3, mode >> 2 & 3},
      .flush_input = {!(mode & 0x10), !(mode & 0x40)},
      .flush_output = {!(mode & 0x20), !(mode & 0x80)},
      .clamp_nan_to_zero = !legacy || mode & 0x100,
      .ieee = legacy && mode & 0x200,
      .saturate_half = mode >> 23 & 1,
  };
}

static void complete_barrier_if_full(Block *block) {
  if (block->signals == 0 || block->signals < block->alive) return;
  block->signals = 0;
  for (Wave *wave = block->waves; wave < block->waves + block->wave_count; wave++) {
    wave->barrier_signalled = false;
    wave->barrier_complete = wave->state != AT_BARRIER;
    if (wave->state == AT_BARRIER) wave->state = RUNNING;
  }
}

void wave_signal_barrier(Wave *wave) {
  if (wave->barrier_signalled) fault(wave, "the wave signals a barrier that it has signalled already");
  wave->barrier_signalled = true;
  wave->block->signals++;
  complete_barrier_if_full(wave->block);
}

static void begin_short_turn(Wave *wave) {
  wave->short_turn = wave->short_turns_left ? STEPS_IN_A_SHORT_TURN : 0;
  if (wave->short_turns_left) wave->short_turns_left--;
}

void wave_await_barrier(Wave *wave) {
  if (wave->block->leaves_barriers_together) {
    wave->short_turns_left = wave->block->alive > 1 ? SHORT_TURNS : 0;
    begin_short_turn(wave);
  }
  if (wave->barrier_complete || wave->block->wave_count == 1)
    wave->barrier_complete = false;
  else if (wave->barrier_signalled)
    wave->state = AT_BARRIER;
  else
    fault(wave, "deadlock: the wave waits at a barrier that it has not signalled");
}

void wave_end(Wave *wave) {
  wave->state = ENDED;
  wave->block->alive--;
  wave->block->signals -= wave->barrier_signalled;
  complete_barrier_if_full(wave->block);
}

static _Noreturn void fault_on_early_use(const Wave *wave, Span span) {
  unsigned unit = span.first;
  while (!wave->counters.awaited[unit]) unit++;
  if (unit < SGPR_FILE) fault(wave, "s%u is used before the wait for its load", unit);
  unsigned index = (unit - SGPR_FILE) / 2;
  fault(wave, "%c%u is used before the wait for its load", index < FIRST_AGPR ? 'v' : 'a', index % FIRST_AGPR);
}

static _Noreturn void fault_on_missing_register(const Wave *wave, const Instruction *in) {
  if (in->vgprs > wave->vgpr_count)
    fault(wave, "v%u is beyond the kernel's %u VGPRs", in->vgprs - 1U, wave->vgpr_count);
  fault(wave, "a%u is beyond the kernel's %u AGPRs", in->agprs - 1U, wave->agpr_count);
}

static BasicBlock *next_basic_block(Wave *wave) {
  if (wave->pc - wave->program->address >= wave->program->size || wave->pc % 4) {
    const Region *region = region_cache_find(wave->regions, wave->pc);
    if (!region || !region->program || wave->pc % 4) fault(wave, "jump to 0x%" PRIx64 ", which is not code", wave->pc);
    wave->program = region->program;
  }
  return program_basic_block_at(wave->program, wave->pc, wave->kernel);
}

/* Spends the wave's short turn on this basic block, and returns the index at which to stop. */
static unsigned take_short_turn(Wave *wave, BasicBlock *basic_block, unsigned first) {
  unsigned count = (unsigned)smaller(basic_block->count - first, wave->short_turn);
  wave->short_turn -= count;
  if (wave->short_turn == 0) {
    wave->state = YIELDED;
    begin_short_turn(wave);
  }
  wave->paused = first + count < basic_block->count ? basic_block : NULL;
  return wave->paused_at = first + count;
}

/* A time slice ends only between basic blocks, so that a wave which spins ends its slices in states that repeat. */
static bool may_go_on(const Wave *wave) {
  return wave->progress.budget > 0 || wave->paused || (wave->short_turn && wave->block->leaves_barriers_together);
}

uint64_t wave_run(Wave *wave) {
  uint64_t executed = 0;
  while (wave->state == RUNNING && may_go_on(wave)) {
    BasicBlock *basic_block = wave->paused ? wave->paused : next_basic_block(wave);
    unsigned first = wave->paused ? wave->paused_at : 0;
    wave->pc = basic_block->end;
    wave->paused = NULL;
    unsigned last = wave->short_turn ? take_short_turn(wave, basic_block, first) : basic_block->count;
    for (const Instruction *in = basic_block->instructions + first, *end = basic_block->instructions + last; in < end;
         in++) {
      wave->current = in;
      if (in->vgprs > wave->vgpr_count || in->agprs > wave->agpr_count) fault_on_missing_register(wave, in);
      if (wave->counters.awaited_results)
        for (unsigned i = 0; i < in->use_count; i++)
          if (counters_await(&wave->counters, in->uses[i])) fault_on_early_use(wave, in->uses[i]);
      in->execute(wave, in);
    }
    if (wave->paused) break; /* A basic block counts once all of it has run. */
    executed += basic_block->length;
    if (wave->block->counts_runs) basic_block->runs++;
    wave->progress.budget -= basic_block->length;
  }
  if (wave->state == YIELDED) wave->state = RUNNING;
  return executed;
}
