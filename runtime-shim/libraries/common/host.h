/* What the shim's driver and the tracer export for the libraries. A library that was copied beside an application may
   meet a later driver, so these only ever grow. */
#pragma once

#include "api/cuda.h"
#include "hip/types.h"
#include "support/log.h"

/* After cuInit. */
EXPORT int zluda_hip_major(void);
EXPORT const char *zluda_hip_library(void);
/* The chip, as `gfx1100`. */
EXPORT const char *zluda_device_target(CUdevice ordinal);

typedef struct {
  /* For zluda_device_memory. It is CUDA's ordinal unless the GPU is hidden. */
  CUdevice device;
  CUuuid uuid;
  char name[256];
  /* By CUdevice_attribute. */
  const int *attributes;
} GpuDescription;

/* By the number that CUDA_VISIBLE_DEVICES has for it, even if that variable hides it, or hides all so that cuInit has
   failed. */
EXPORT CUresult zluda_describe_gpu(unsigned index, GpuDescription *gpu);

/* cuMemGetInfo with no context. */
EXPORT CUresult zluda_device_memory(CUdevice device, size_t *free_size, size_t *total);

/* Makes the context's device HIP's current one, and finds HIP's stream. A default stream is that context's. A
   caller that has no work for the stream passes null for `hip_stream`. */
EXPORT CUresult zluda_enter_stream(CUcontext context, CUstream stream, hipStream_t *hip_stream);

typedef struct {
  /* The same during a capture. A later stream may have it again, once this one's work has ended. */
  const void *identity;
  bool is_capturing;
} StreamFacts;

EXPORT CUresult zluda_describe_stream(CUcontext context, CUstream stream, StreamFacts *facts);

/* Device memory for one call's work on the stream. In a capture it belongs to the graph and has no node, since a graph
   with such nodes cannot be cloned, nested or updated. */
EXPORT CUresult zluda_take_scratch(CUdeviceptr *address, size_t size, CUstream stream);
EXPORT void zluda_release_scratch(CUdeviceptr address, CUstream stream);

/* False if a stream is capturing. Otherwise none begins to until this thread allows it. */
EXPORT bool zluda_hold_off_captures(void);
EXPORT void zluda_allow_captures(void);

/* The member of an enumeration that has this value, or null. */
typedef const char *(*ConstantNamer)(const char *enumeration, int value);

/* trace/format.c has the meanings of the kinds. */
typedef struct {
  const char *name, *parameters, *kinds, *result_type;
  char result_kind;
  ConstantNamer name_of;
} TracedFunction;

typedef struct {
  /* Of the driver that is traced, so that what a library does inside is not logged as the program's. */
  AnyFunction (*driver_function)(const char *name);
  /* Followed by the call's arguments. */
  void (*log_call)(const TracedFunction *function, uint64_t result, ...);
  LogListener log_message;
  /* From where the program called the entry point that this thread is in. */
  const void *(*caller)(void);
} Tracer;

EXPORT const Tracer *zluda_tracer(void);
