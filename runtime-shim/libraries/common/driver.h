/* The shim's driver, which a library finds at run time so that it shares the program's contexts and streams. */
#pragma once

#include "libraries/common/host.h"

#define DRIVER_FUNCTIONS(X)                                                                                            \
  X(cuCtxGetCurrent)                                                                                                   \
  X(cuCtxGetDevice)                                                                                                    \
  X(cuCtxPopCurrent_v2)                                                                                                \
  X(cuCtxPushCurrent_v2)                                                                                               \
  X(cuCtxSetCurrent)                                                                                                   \
  X(cuDeviceGetCount)                                                                                                  \
  X(cuDevicePrimaryCtxRelease_v2)                                                                                      \
  X(cuDevicePrimaryCtxRetain)                                                                                          \
  X(cuInit)                                                                                                            \
  X(cuLaunchKernel)                                                                                                    \
  X(cuLibraryGetKernel)                                                                                                \
  X(cuLibraryLoadData)                                                                                                 \
  X(cuMemAlloc_v2)                                                                                                     \
  X(cuMemcpy2DAsync_v2)                                                                                                \
  X(cuMemcpy2DUnaligned_v2)                                                                                            \
  X(cuMemcpyDtoHAsync_v2)                                                                                              \
  X(cuMemFree_v2)                                                                                                      \
  X(cuStreamIsCapturing)                                                                                               \
  X(cuStreamSynchronize)                                                                                               \
  X(cuThreadExchangeStreamCaptureMode)                                                                                 \
  X(zluda_allow_captures)                                                                                              \
  X(zluda_describe_stream)                                                                                             \
  X(zluda_describe_gpu)                                                                                                \
  X(zluda_device_memory)                                                                                               \
  X(zluda_device_target)                                                                                               \
  X(zluda_enter_stream)                                                                                                \
  X(zluda_hip_library)                                                                                                 \
  X(zluda_hip_major)                                                                                                   \
  X(zluda_release_scratch)                                                                                             \
  X(zluda_take_scratch)                                                                                                \
  X(zluda_hold_off_captures)

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define FIELD(name) __typeof__(name) *name;
  DRIVER_FUNCTIONS(FIELD)
#undef FIELD
} Driver;

extern Driver driver;

/* Null unless the program is being traced. */
const Tracer *find_tracer(void);

/* Fills `driver`, or logs why not. */
bool driver_bind(void);
/* The same, and calls cuInit. */
bool driver_start(void);

/* The thread's context. Where it has none it is given the first device's primary one, as by NVIDIA's runtime. */
bool driver_context(CUcontext *context);

/* Of the thread's context, which it must have. */
CUdevice driver_device(void);
static inline const char *driver_chip(void) { return driver.zluda_device_target(driver_device()); }

/* Where a library's handle does its work. */
typedef struct {
  CUcontext context;
  CUstream stream;
} Queue;

/* Readies HIP for work there. False once the context or the stream has gone, as at the end of the process. */
static inline bool queue_enter(Queue queue, hipStream_t *hip_stream) {
  return driver.zluda_enter_stream(queue.context, queue.stream, hip_stream) == CUDA_SUCCESS;
}

/* Whether ROCm may still be called to free what it made for this queue. */
static inline bool queue_is_alive(Queue queue) { return queue_enter((Queue){queue.context, NULL}, NULL); }

static inline bool queue_is_capturing(Queue queue) {
  StreamFacts facts;
  return driver.zluda_describe_stream(queue.context, queue.stream, &facts) == CUDA_SUCCESS && facts.is_capturing;
}

/* Device memory in the queue's context, or null. Both are safe during a capture. */
void *queue_allocate(Queue queue, size_t size);
void queue_free(Queue queue, void *address);
