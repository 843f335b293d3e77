#include "driver/graph/launches.h"

#include <stdlib.h>

struct LaunchEnd {
  hipEvent_t event;
  const Device *device;
  hipStream_t stream;
  atomic_int references;
};

typedef struct Retired {
  hipGraphExec_t exec;
  LaunchEnd *last;
  struct Retired *next;
} Retired;

static Lock lock = LOCK_INITIALIZER;
static Retired *_Atomic retired;

void launch_end_release(LaunchEnd *last) {
  if (!last || --last->references > 0) return;
  hip.hipEventDestroy(last->event);
  free(last);
}

static bool is_running(const LaunchEnd *last) {
  return last && HIP(hipEventQuery, last->event) == CUDA_ERROR_NOT_READY;
}

static void destroy_ended(void) {
  if (!retired) return;
  lock_acquire(&lock);
  Retired *left = NULL;
  for (Retired *each = retired, *next = NULL; each; each = next) {
    next = each->next;
    if (is_running(each->last)) {
      each->next = left;
      left = each;
      continue;
    }
    hip.hipGraphExecDestroy(each->exec);
    launch_end_release(each->last);
    free(each);
  }
  retired = left;
  lock_release(&lock);
}

void destroy_after(LaunchEnd *last, hipGraphExec_t exec) {
  destroy_ended();
  Retired *entry = is_running(last) ? malloc(sizeof *entry) : NULL;
  if (!entry) {
    if (last) hip.hipEventSynchronize(last->event);
    hip.hipGraphExecDestroy(exec);
    return;
  }
  last->references++;
  lock_acquire(&lock);
  *entry = (Retired){exec, last, retired};
  retired = entry;
  lock_release(&lock);
}

/* An event is recorded only on its own device, and one that a retired executable waits for stays as it is. */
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

CUresult launch_after(LaunchEnd **last, hipGraphExec_t exec, const Stream *stream) {
  const Device *device = stream->context->device;
  destroy_ended();
  if (*last && ((*last)->stream != stream->hip || (*last)->device != device))
    TRY(HIP(hipStreamWaitEvent, stream->hip, (*last)->event, 0));
  TRY(provide_end(last, device));
  (*last)->stream = stream->hip;
  CUresult status = HIP(hipGraphLaunch, exec, stream->hip);
  TRY(HIP(hipEventRecord, (*last)->event, stream->hip));
  return status;
}
