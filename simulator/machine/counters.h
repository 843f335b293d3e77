/* Loads complete at once here. These counters track which results hardware could still be waiting for. */
#pragma once

#include "support/support.h"

enum { SGPR_FILE = 152, MAX_VGPRS = 256, MAX_OUTSTANDING = 63 };
/* AGPRs are numbered as further VGPRs. */
enum { FIRST_AGPR = MAX_VGPRS, VGPR_FILE = 2 * MAX_VGPRS };

/* A range of registers, in the units that waits are tracked in: one for each SGPR, then one for each half of a VGPR. */
typedef struct {
  uint16_t first, count;
} Span;

/* Accesses of one kind, which return in order. */
typedef struct {
  Span results[MAX_OUTSTANDING + 1];
  unsigned round_trips[MAX_OUTSTANDING + 1]; /* Which trip to global memory each is on, or zero. */
  unsigned oldest, count;
} Queue;

typedef struct {
  unsigned awaited_results;
  unsigned round_trips; /* How many loads from global memory the wave has waited for, one after another. */
  bool scalar_outstanding;
  Queue vector, shared;
  uint8_t awaited[SGPR_FILE + 2 * VGPR_FILE + sizeof(uint64_t)];
} Counters;

void counters_issue(Counters *counters, Queue *queue, Span result);
/* Says that the latest vector access loads from global memory. */
void counters_note_round_trip(Counters *counters);
void counters_wait(Counters *counters, Queue *queue, unsigned allowed);
/* Scalar loads return in any order, so only a wait for all of them proves anything. */
void counters_issue_scalar(Counters *counters, Span result);
void counters_wait_scalar(Counters *counters, unsigned allowed);

INLINE bool counters_await(const Counters *counters, Span span) {
  for (unsigned done = 0; done < span.count; done += sizeof(uint64_t)) {
    uint64_t units;
    memcpy(&units, &counters->awaited[span.first + done], sizeof units);
    if (units & low_bits(8 * (span.count - done))) return true;
  }
  return false;
}
