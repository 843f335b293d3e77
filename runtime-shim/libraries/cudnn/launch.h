/* Runs our own kernels, of kernels/, on a handle's stream. The driver compiles each at its first launch. */
#pragma once

#include "libraries/cudnn/cudnn.h"

typedef struct {
  const char *name;
  _Atomic CUkernel found;
} Kernel;

cudnnStatus_t launch(cudnnHandle_t handle, Kernel *kernel, int64_t threads, const void *argument);

/* Returns from the caller if it fails. */
#define LAUNCH(name, threads, argument)                                                                                \
  do {                                                                                                                 \
    static Kernel kernel = {#name, NULL};                                                                              \
    TRY(launch(handle, &kernel, threads, &(argument)));                                                                \
  } while (0)

/* Refuses a type that the kernels cannot read. */
cudnnStatus_t check_floats(cudnnDataType_t type);

static inline Array array_at(const void *address, cudnnDataType_t type) { return (Array){(void *)address, type}; }
Strided strided(const Tensor *tensor, const void *address);

/* Its operands have the tensors' own order of dimensions, and a size of one is broadcast. */
cudnnStatus_t run_pointwise(cudnnHandle_t handle, Pointwise operation);

cudnnStatus_t fill(cudnnHandle_t handle, Array to, int count, double value);
/* A null source gives zeros, and a null destination nothing. */
cudnnStatus_t copy(cudnnHandle_t handle, Array to, Array from, int count);
cudnnStatus_t upload(cudnnHandle_t handle, void *to, const void *words, size_t count);
