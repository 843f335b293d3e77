/* Holds a stream back, so that the work behind the gate is certain to be unfinished. */
#pragma once

#include "program.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_bool is_gate_open, has_gate_timed_out;

static inline void wait_at_gate(void *unused) {
  (void)unused;
  for (int milliseconds = 0; milliseconds < 5000 && !is_gate_open; milliseconds++) usleep(1000);
  if (!is_gate_open) has_gate_timed_out = true;
}

static inline void close_gate(CUstream stream) {
  is_gate_open = false;
  MUST(cuLaunchHostFunc(stream, (CUhostFn)wait_at_gate, NULL));
}

/* False if a call has waited for the stream since the gate was closed. */
static inline bool open_gate(void) {
  is_gate_open = true;
  return !has_gate_timed_out;
}
