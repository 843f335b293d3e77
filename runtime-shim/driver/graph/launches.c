#include "driver/graph/launches.h"

#include <stdlib.h>

struct LaunchEnd {
  hipEvent_t event;
  const Device *device;
  hipStream_t stream;
  atomic_int references;
};

typedef struct Retired {
  Holding holding;
  LaunchEnd *last;
  struct Retired *next;
} Retired;

static Retired *_Atomic retired;

void launch_end_release(LaunchEnd *last) {
  if (!last || --last->references > 0) return;
  hip.hipEventDestroy(last->event);
  free(last);
}

static bool is_running(const LaunchEnd *last) {
  return last && HIP(hipEventQuery, last->event) == CUDA_ERROR_NOT_READY;
}

static void retire(Retired *entry) {
  entry->next = retired;
  while (!atomic_compare_exchange_weak(&retired, &entry->next, entry)) continue;
}

void launches_collect(void) {
  if (!retired) return;
  for (Retired *each = atomic_exchange(&retired, NULL), *next = NULL; each; each = next) {
    next = each->next;
    if (is_running(each->last)) {
      retire(each);
      continue;
    }
    shared_release(each->holding.shared, each->holding.references);
    launch_end_release(each->last);
    free(each);
  }
}

void release_after(LaunchEnd *last, Holding holding) {
  Retired *entry = is_running(last) ? malloc(sizeof *entry) : NULL;
  if (!entry) {
    if (last) hip.hipEventSynchronize(last->event);
    shared_release(holding.shared, holding.references);
    return;
  }
  last->references++;
  *entry = (Retired){holding, last, NULL};
  retire(entry);
}

/* With no memory for the entry, the reference is kept for good. */
void release_later(Shared *shared) {
  Retired *entry = malloc(sizeof *entry);
  if (!entry) return;
  *entry = (Retired){{shared, 1}, NULL, NULL};
  retire(entry);
}

/* An event is recorded only on its own device, and one that something retired waits for stays as it is. */
static CUresult provide_end(LaunchEnd **last, const Device *device) {
  if (*last && (*last)->references == 1 && (*last)->device == device) return CUDA_SUCCESS;
  LaunchEnd *made = calloc(1, sizeof *made);
  CUresult status = made ? HIP(hipEventCreateWithFlags, &made->event, hipEventDisableTiming) : CUDA_ERROR_OUT_OF_MEMORY;
  if (status != CUDA_SUCCESS) {
    free(made);
    return status;
  }
  made->device = device;
  made->references = 1;
  launch_end_release(*last);
  *last = made;
  return CUDA_SUCCESS;
}

CUresult launch_after(LaunchEnd **last, Plan *plan, Stream *stream) {
  const Device *device = stream->context->device;
  if (*last && ((*last)->stream != stream->hip || (*last)->device != device))
    TRY(HIP(hipStreamWaitEvent, stream->hip, (*last)->event, 0));
  TRY(provide_end(last, device));
  (*last)->stream = stream->hip;
  CUresult status = plan_run(plan, stream);
  TRY(HIP(hipEventRecord, (*last)->event, stream->hip));
  return status;
}
