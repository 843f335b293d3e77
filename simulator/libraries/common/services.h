/* What the simulator's HIP lends to its versions of ROCm's libraries, which compute on the CPU in a kernel's place. */
#pragma once

#include "hip/types.h"

#include <stdbool.h>

typedef struct LibraryServices {
  /* Runs `run` on a copy of the task, in the stream's order, or adds that to its capture. */
  hipError_t (*submit)(hipStream_t stream, void (*run)(void *task), const void *task, size_t size);
  hipError_t (*synchronize)(hipStream_t stream);
  hipError_t (*get_device)(int *device);
  /* Of the current device. */
  const char *(*chip)(void);
  hipError_t (*allocate)(void **address, size_t size);
  hipError_t (*free)(void *address);
  /* What a call such as hipMemset does to the captures in progress. */
  hipError_t (*enter_blocking_call)(void);
  /* A stream that has been destroyed is fatal, since HIP 7 does not check. */
  bool (*is_capturing)(hipStream_t stream);
  /* For tasks. An address that a kernel could not use is fatal. */
  void (*read)(void *to, const void *device_address, size_t size);
  void (*write)(void *device_address, const void *from, size_t size);
} LibraryServices;

/* Of the HIP that this process has loaded. */
const LibraryServices *services(void);

/* These libraries have kernels for every chip, unless the variable names a folder that has no index for this one. An
   index for all chips stands for one that lists nothing that fits. */
typedef enum { NO_INDEX, SHARED_INDEX, OWN_INDEX } Index;
Index find_index(const char *variable);
/* What making a handle of hipBLASLt does, which the other libraries do too. */
void prepare_hipblaslt(void);
