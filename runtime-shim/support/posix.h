/* Linux's part of platform.h. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))
#define PATH_LIST_SEPARATOR ':'
#define HAS_DIRECT3D false
/* HIP runs over ROCr here, and over PAL on Windows. */
#define HIP_IS_OVER_PAL false

#define DRIVER_LIBRARY "libcuda.so.1"
#define HIP_LIBRARY_STEM "libamdhip64"
#define HIP_LIBRARIES "libamdhip64.so.7", "libamdhip64.so.6"
#define HIP5_LIBRARY "libamdhip64.so.5"
#define LZ4_LIBRARY "liblz4.so.1"
#define ZSTD_LIBRARY "libzstd.so.1"

#define HIP_PACKAGE "ROCm's hip-runtime-amd"
#define NO_GPU_ADVICE                                                                                                  \
  "check that this ROCm supports your GPU, that the amdgpu driver is loaded "                                          \
  "and that you may open /dev/kfd (the group `render`), "                                                              \
  "or in WSL 2 that ROCm is AMD's build for WSL and that Windows has AMD's driver"
#define TRUST_COMMAND "chown -R \"$(id -u)\" %s && chmod -R go-w %s"
#define TRANSIENT_FILE_NEEDS "/proc"

typedef pthread_mutex_t Lock;
#define LOCK_INITIALIZER PTHREAD_MUTEX_INITIALIZER
static inline void lock_acquire(Lock *lock) { pthread_mutex_lock(lock); }
static inline void lock_release(Lock *lock) { pthread_mutex_unlock(lock); }

typedef pthread_cond_t Condition;
#define CONDITION_INITIALIZER PTHREAD_COND_INITIALIZER
static inline void condition_wait(Condition *condition, Lock *lock) { pthread_cond_wait(condition, lock); }
static inline void condition_broadcast(Condition *condition) { pthread_cond_broadcast(condition); }

static inline int cancellation_pause(void) {
  int state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  return state;
}
static inline void cancellation_resume(int state) { pthread_setcancelstate(state, NULL); }

typedef pthread_once_t Once;
#define ONCE_INITIALIZER PTHREAD_ONCE_INIT
static inline void run_once(Once *once, void (*function)(void)) { pthread_once(once, function); }

static inline void *aligned_allocate(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }
static inline void aligned_release(void *memory) { free(memory); }

/* Exit handlers run newest first, so ours precede those of any library that we load. */
static inline bool process_is_ending(void) { return false; }
