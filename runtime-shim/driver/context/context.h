/* HIP has no real contexts. Ours own the streams, events, modules and memory made in them; those of one device share
   its null stream. */
#pragma once

#include "driver/device/device.h"

#define LIMIT_COUNT (CU_LIMIT_PERSISTING_L2_CACHE_SIZE + 1)
#define DEFAULT_STACK_LIMIT 1024
#define MAX_PEERS 64

/* The attributes of a stream that are only kept for reading back. */
typedef struct {
  CUstreamAttrValue window;
  int policy, domain;
} StreamHints;

typedef struct Stream {
  /* Null for a default stream. */
  CUstream handle;
  struct Context *context;
  /* Where its work goes: to its own HIP stream, or during a capture to a stand-in. Null for the legacy stream. */
  hipStream_t hip;
  struct HipStream *own;
  struct Capture *_Atomic capture;
  unsigned flags;
  int priority;
  StreamHints hints;
  unsigned long long id;
  /* For a per-thread default stream. */
  const Thread *thread;
  struct Stream *next;
} Stream;

/* Host memory that kernels write (docs/store-format.md, "The environment"). */
typedef struct {
  volatile uint32_t trap;
} StatusBlock;

typedef struct Context {
  CUcontext handle;
  Device *device;
  /* Zero while a primary context is inactive. */
  _Atomic unsigned long long id;
  /* A sticky error, such as a kernel's trap: every later call in the context returns it. */
  _Atomic CUresult sticky;
  /* Of a primary context, by cuDevicePrimaryCtxRetain; of any, by cuCtxAttach. */
  int references;
  atomic_int attachments;
  _Atomic unsigned flags;
  _Atomic size_t limits[LIMIT_COUNT];
  _Atomic int cache_config;
  Stream legacy;
  Stream *_Atomic per_thread_streams;
  /* These two are made when first needed, under the code lock. */
  StatusBlock *_Atomic status;
  hipStream_t uploads;
  /* The grid barrier's workspace, once there has been a cooperative launch. */
  _Atomic CUdeviceptr workspace;
  struct Services *_Atomic services;
  struct DescriptorBlock *descriptors;
  struct CodeObject *retired_objects;
  struct LocalValue *local_values;
  struct SharedEvent *destroyed_events;
  /* A bit for each device whose memory this context may use. */
  uint64_t peers;
} Context;

/* A new context is inactive until it is activated. */
CUresult context_new(Device *device, Context **context);
void context_activate(Context *context);
void context_deactivate(Context *context);

void context_reset_settings(Context *context);
bool are_context_flags(unsigned flags);
void context_disable_peers(Context *context);
/* Lets the device use the peer's memory from now on, whatever its contexts enable. */
CUresult device_keep_peer(const Device *device, CUdevice peer);
void context_drop_local_values(Context *context);

static inline CUcontext current_context_handle(void) {
  return this_thread.depth > 0 ? this_thread.contexts[this_thread.depth - 1] : NULL;
}

/* A live context, whatever errors it has met. The null handle means the current one. */
static inline CUresult context_find(CUcontext handle, Context **context) {
  TRY(handle ? enter_driver() : enter_thread());
  CUcontext chosen = handle ? handle : current_context_handle();
  *context = handle_object(chosen, HANDLE_CONTEXT);
  if (!*context) return handle || !chosen ? CUDA_ERROR_INVALID_CONTEXT : CUDA_ERROR_CONTEXT_IS_DESTROYED;
  return (*context)->id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

/* Readies HIP for work in the context. */
static inline CUresult context_use(const Context *context) {
  TRY(context->sticky);
  return device_use(context->device);
}

static inline CUresult enter_context(Context **context) {
  TRY(context_find(NULL, context));
  return context_use(*context);
}

/* Every wait for the device, and every poll, passes its outcome through here to learn what kernels have reported. */
CUresult context_after_wait(Context *context, CUresult waited);
