/* Each of cuda_check's probes has a process of its own, because a broken ROCm may crash or hang.
   linux/probe_process.c and windows/probe_process.c define this. */
#pragma once

#include "launcher/program.h"
#include "support/process.h"

#define PROBE_SECONDS 120

#ifdef _WIN32
#define PROBE_CRASH_ADVICE "check that HIP supports this GPU, as with hipInfo"
#else
#define PROBE_CRASH_ADVICE "check that ROCm supports this GPU, as with rocminfo"
#endif

typedef struct {
  enum { PROBE_PASSED, PROBE_FAILED, PROBE_CRASHED, PROBE_TIMED_OUT } outcome;
  /* After a crash: the signal or the exception. */
  char crash[PATH_SIZE];
} ProbeEnding;

/* Runs this program again, with no arguments and with its two outputs in these files. */
ProbeEnding probe_process_run(const TransientFile *output, const TransientFile *errors);

/* In that process, before it probes. */
void probe_process_begin(void);

/* Hands this process's work over to another program. `words` are its path and its arguments, and end with null. */
_Noreturn void hand_over_to(const char *const *words);
