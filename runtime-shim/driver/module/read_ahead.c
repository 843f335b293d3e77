#include "driver/module/read_ahead.h"
#include "store/used.h"

/* Some programs look up hundreds of kernels and launch a few, so a guess reaches only this far. */
#define WINDOW 4

void read_ahead_note_look_up(Kernel *kernel) {
  Library *library = kernel->library;
  if (kernel->next_looked_up || library->last_looked_up == kernel) return;
  if (library->last_looked_up) library->last_looked_up->next_looked_up = kernel;
  library->last_looked_up = kernel;
}

static void guess(const Signature *signature, const TargetIndex *index, Request *request) {
  const KernelRecord *record = *index_kernel_records(index, signature, VARIANT_USUAL);
  while (record && record->part->is_stale) record = record->next;
  if (!record && signature->name != request->kernel && request->ahead_count < MAX_KERNELS_AHEAD)
    request->ahead[request->ahead_count++] = signature->name;
}

/* As after an upgrade, what was used before will be used again. */
static void guess_from_use(const Manifest *manifest, const TargetIndex *index, Request *request) {
  for (const Signature *each = manifest->kernels; each < manifest->kernels + manifest->kernel_count; each++) {
    if (used_before(each->name)) guess(each, index, request);
  }
}

static bool follows_closely(const Kernel *kernel, const Kernel *earlier) {
  for (int i = 0; earlier && i < WINDOW; i++) {
    earlier = earlier->next_looked_up;
    if (earlier == kernel) return true;
  }
  return false;
}

static void guess_from_look_ups(const Kernel *missed, const TargetIndex *index, Request *request) {
  const Kernel *next = missed;
  for (int i = 0; i < WINDOW && (next = next->next_looked_up); i++) guess(next->signature, index, request);
}

void read_ahead_guess(Kernel *missed, const TargetIndex *index, Request *request) {
  Library *library = missed->library;
  if (!library->last_missed) guess_from_use(&library->stored.manifest, index, request);
  /* The program seems to launch its kernels in the order in which it looked them up. */
  else if (follows_closely(missed, library->last_missed))
    guess_from_look_ups(missed, index, request);
  library->last_missed = missed;
}
