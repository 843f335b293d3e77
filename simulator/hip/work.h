/* One thing for a device to do. The same value serves as a stream's command and as a graph's node. */
#pragma once

#include "hip/runtime.h"
#include "launch/launch.h"

typedef struct {
  uint64_t address, pitch, slice_pitch;
  bool pageable; /* Host memory that HIP knows nothing of. */
} Box;

typedef struct {
  Box to, from;
  hipExtent extent;
  hipMemcpyKind kind;
} Copy;

/* A position in a stream: the moment when it has completed `count` commands. */
typedef struct {
  hipStream_t stream;
  uint64_t count;
} Point;

typedef struct {
  hipGraphNodeType type;
  void *buffer; /* Owned: a launch's arguments, or a library's task. */
  size_t buffer_size;
  bool only_waits; /* A task that writes no memory. */
  union {
    struct {
      Launch launch;
      hipFunction_t function;
    };
    Copy copy;
    hipMemsetParams fill;
    struct {
      hipHostNodeParams host;
      hipStreamCallback_t callback; /* In place of host.fn. */
      hipStream_t callback_stream;
    };
    hipGraph_t child; /* Owned. */
    struct {
      hipEvent_t event;
      Point point;
    };
  };
} Work;

Work work_clone(const Work *work);
void work_dispose(Work *work);

/* Each checks a node's parameters as HIP does. */
hipError_t make_launch(Work *work, const hipKernelNodeParams *parameters);
hipError_t make_copy(Work *work, const hipMemcpy3DParms *parameters);
hipError_t make_fill(Work *work, const hipMemsetParams *parameters);
hipError_t make_host_call(Work *work, const hipHostNodeParams *parameters);

void perform_copy(const Copy *copy);
void perform_fill(const hipMemsetParams *fill);

/* A module's code stays loaded while any work refers to it. */
uint32_t dynamic_stack_size(const Device *device, const Kernel *kernel);
void function_retain(hipFunction_t function);
void function_release(hipFunction_t function);
