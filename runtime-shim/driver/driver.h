/* What every entry point needs: the state of the driver and of the calling thread. */
#pragma once

#include "driver/handles.h"
#include "hip/hip.h"
#include "support/log.h"

#define MAX_CONTEXT_DEPTH 128

typedef struct {
  /* During a _ptsz or _ptds entry point, its name. The null stream then means the thread's own. */
  const char *per_thread_entry;
  /* HIP's current device, plus one. */
  int hip_device;
  bool is_in_callback;
  int depth;
  CUcontext contexts[MAX_CONTEXT_DEPTH];
} Thread;

extern _Thread_local Thread this_thread;

/* CUDA_SUCCESS between a cuInit that worked and the exit of the process. */
extern _Atomic CUresult driver_state;
static inline CUresult enter_driver(void) { return process_is_ending() ? CUDA_ERROR_DEINITIALIZED : driver_state; }
/* Also lets through a cuInit that failed only because programs are to see none of the GPUs. */
CUresult enter_hip(void);

/* For a call that needs the thread's own contexts or may wait for the device, as a stream's callback must not. */
static inline CUresult enter_thread(void) {
  return this_thread.is_in_callback ? CUDA_ERROR_NOT_PERMITTED : enter_driver();
}

/* For contexts, streams and allocations. Never zero. */
unsigned long long unique_id(void);

/* Logs, once for each place that uses it, that a feature is missing; evaluates to CUDA_ERROR_NOT_SUPPORTED. */
#define UNSUPPORTED(what)                                                                                              \
  __extension__({                                                                                                      \
    static atomic_flag reported = ATOMIC_FLAG_INIT;                                                                    \
    report_unsupported(what, &reported);                                                                               \
  })
CUresult report_unsupported(const char *what, atomic_flag *reported);

/* Evaluates a call that gives a CUresult, with the lock held. */
#define LOCKED(lock, call)                                                                                             \
  __extension__({                                                                                                      \
    lock_acquire(lock);                                                                                                \
    CUresult locked_status = (call);                                                                                   \
    lock_release(lock);                                                                                                \
    locked_status;                                                                                                     \
  })

#define REQUIRE(condition)                                                                                             \
  do {                                                                                                                 \
    if (!(condition)) return CUDA_ERROR_INVALID_VALUE;                                                                 \
  } while (0)

static inline void *as_pointer(CUdeviceptr address) { return (void *)(uintptr_t)address; }
static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }
