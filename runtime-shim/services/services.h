/* The state behind a kernel's printf, assert, malloc, free, LDS overflow, local overflow and launches. Each part is
   made for a context when a code object first asks for it. docs/store-format.md gives the layouts. */
#pragma once

#include "driver/context/context.h"

/* In the order of the environment's slots. */
typedef enum {
  SERVICE_PRINTF,
  SERVICE_ASSERT,
  SERVICE_HEAP,
  SERVICE_LDS_OVERFLOW,
  SERVICE_LOCAL_OVERFLOW,
  SERVICE_LAUNCHES,
  SERVICE_COUNT
} Service;

/* Replaces each slot that is not zero by its service's address. Needs the code lock, and is safe during a capture. */
CUresult services_provide(Context *context, uint64_t slots[SERVICE_COUNT]);

/* Sets CU_LIMIT_PRINTF_FIFO_SIZE, CU_LIMIT_MALLOC_HEAP_SIZE or CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT. */
CUresult services_resize(Context *context, CUlimit limit, size_t bytes);

/* The context must have loaded a kernel that launches others. */
struct LaunchQueue *services_launch_queue(const Context *context);

/* Prints what kernels have sent so far. It makes no call to HIP, so a host callback may use it. */
void services_print(Context *context);

void services_destroy(Context *context);
