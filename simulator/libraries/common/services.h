/* What the simulator's HIP lends to its versions of ROCm's libraries, which compute on the CPU in a kernel's place. */
#pragma once

#include "hip/types.h"

typedef struct LibraryServices {
  /* Runs `run` on a copy of the task, in the stream's order, or adds that to its capture. */
  hipError_t (*submit)(hipStream_t stream, void (*run)(void *task), const void *task, size_t size);
  hipError_t (*synchronize)(hipStream_t stream);
  hipError_t (*get_device)(int *device);
  /* For tasks. An address that a kernel could not use is fatal. */
  void (*read)(void *to, const void *device_address, size_t size);
  void (*write)(void *device_address, const void *from, size_t size);
} LibraryServices;

/* Of the HIP that this process has loaded. */
const LibraryServices *services(void);
