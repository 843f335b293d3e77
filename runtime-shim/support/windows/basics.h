/* Windows's part of platform.h. It leaves out windows.h, whose macros take many everyday names. */
#pragma once

#include <malloc.h>
#include <stdbool.h>

#define EXPORT __declspec(dllexport)
#define PATH_LIST_SEPARATOR ';'
#define HAS_DIRECT3D true
#define HIP_IS_OVER_PAL true

#define DRIVER_LIBRARY "nvcuda.dll"
#define HIP_LIBRARY_STEM "amdhip64 DLL"
#define HIP_LIBRARIES "amdhip64_7.dll", "amdhip64_6.dll"
#define HIP5_LIBRARY "amdhip64.dll"
#define LZ4_LIBRARY "liblz4.dll"
#define ZSTD_LIBRARY "libzstd.dll"

#define HIP_PACKAGE "AMD's graphics driver or HIP SDK"
#define NO_GPU_ADVICE "check that AMD's graphics driver is installed and supports HIP on this GPU"
/* S-1-5-32-545 is the group Users, in any language. */
#define TRUST_COMMAND                                                                                                  \
  "icacls %s /setowner \"%%USERNAME%%\" /t && icacls %s /inheritance:r /grant:r \"%%USERNAME%%\":(OI)(CI)F "           \
  "*S-1-5-32-545:(OI)(CI)RX"
#define TRANSIENT_FILE_NEEDS "a directory for temporary files"

typedef struct {
  void *state;
} Lock;
#define LOCK_INITIALIZER {0}
void lock_acquire(Lock *lock);
void lock_release(Lock *lock);

typedef struct {
  void *state;
} Condition;
#define CONDITION_INITIALIZER {0}
void condition_wait(Condition *condition, Lock *lock);
void condition_broadcast(Condition *condition);

static inline int cancellation_pause(void) { return 0; }
static inline void cancellation_resume(int state) { (void)state; }

typedef struct {
  void *state;
} Once;
#define ONCE_INITIALIZER {0}
void run_once(Once *once, void (*function)(void));

static inline void *aligned_allocate(size_t alignment, size_t size) { return _aligned_malloc(size, alignment); }
static inline void aligned_release(void *memory) { _aligned_free(memory); }

bool process_is_ending(void);
