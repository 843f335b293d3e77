/* Making a handle of hipBLASLt fills memory with a blocking call, and ends the process if that fails, as it does from
   HIP 6.2 on while any stream captures. MIOpen's handles hold one, and on some chips rocBLAS's do. So these are made
   only between captures, with a few to spare for a program that needs one during a capture. */
#pragma once

#include "libraries/common/library.h"

#define MAX_DEVICES 64
#define MAX_SPARES 2

typedef struct {
  const char *library, *advice;
  /* Returns the library's status. */
  int (*create)(void **handle);
  int wanted;
  Lock lock;
  struct {
    atomic_int count;
    void *handles[MAX_SPARES];
  } devices[MAX_DEVICES];
} Spares;

/* Not a status of any library. */
#define NO_SPARE (-1)

/* A handle for the current context's device. Returns the library's status, or logs what to do and returns NO_SPARE. */
int spares_take(Spares *spares, void **handle);
/* Does nothing during a capture. */
void spares_refill(Spares *spares);

/* Whether rocBLAS makes a handle of hipBLASLt with each of its own on the current context's device, as the
   releases after October 2024 do on some chips. */
bool rocblas_needs_spares(void);
