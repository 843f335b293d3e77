#include "launch/spinning.h"

/* Time slices before a wave's state is first hashed. Most waves change memory sooner, and never pay for that. */
enum { FIRST_CHECKPOINT = 4 };

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 29;
}

static void mix_registers(uint64_t columns[LANES / 2], Register *file, unsigned first, unsigned count) {
  for (unsigned r = first; r < first + count; r++)
    for (unsigned i = 0; i < LANES / 2; i++) columns[i] = mix(columns[i], ((const uint64_t *)file[r])[i]);
}

static uint64_t fingerprint(const Wave *wave) {
  uint64_t columns[LANES / 2] = {wave->pc};
  for (unsigned half = 0; half < wave->half_count; half++) {
    mix_registers(columns, wave->halves[half], 0, wave->vgpr_count);
    mix_registers(columns, wave->halves[half], FIRST_AGPR, wave->agpr_count);
  }
  uint64_t hash = 0;
  for (unsigned i = 0; i < LANES / 2; i++) hash = mix(hash, columns[i]);
  for (unsigned i = 0; i < DISCARD; i += 2) hash = mix(hash, sgpr_pair(wave, i));
  return hash;
}

bool is_spinning(const Wave *wave) { return wave->progress.period && !wave->progress.changed_memory; }

/* Brent's cycle detection, over the hashes of a wave's registers at the ends of its time slices. */
static void look_for_cycle(Progress *progress, uint64_t state) {
  uint64_t since = progress->quiet_slices - progress->checkpoint_slice;
  if (state == progress->checkpoint) {
    progress->period = since;
    progress->checkpoint_slice = progress->quiet_slices;
  } else if (progress->period && since >= progress->period) {
    *progress = (Progress){0};
  } else if (!progress->period && since >= progress->checkpoint_slice) {
    progress->checkpoint = state;
    progress->checkpoint_slice = progress->quiet_slices;
  }
}

bool end_slice(Wave *wave) {
  Progress *progress = &wave->progress;
  if (progress->changed_memory)
    *progress = (Progress){0};
  else if (++progress->quiet_slices >= FIRST_CHECKPOINT)
    look_for_cycle(progress, fingerprint(wave));
  bool waiting = progress->polled || progress->period;
  progress->polled = false;
  return waiting;
}
