/* cuFFT over hipFFT. */
#pragma once

#include "libraries/common/rocm.h"
#include "libraries/cufft/hipfft.h"
#ifndef WITHOUT_GENERATED_API
#include "libraries/cufft/generated/api.inc"
#endif

#define STATUS_TYPE "cufftResult"
#define NOT_SUPPORTED CUFFT_NOT_SUPPORTED
#define INVALID_VALUE CUFFT_INVALID_VALUE
#define NOT_INITIALIZED CUFFT_SETUP_FAILED

typedef struct {
  HIPFFT_FUNCTIONS(ROCM_FIELD)
} Hipfft;

extern Hipfft rocm;

typedef struct {
  Lock lock;
  Queue queue;
  hipfftHandle hipfft;
  /* Zero until the plan is made. */
  cufftType type;
  size_t work_size;
} Plan;

Plan *plan_find(cufftHandle handle);

/* Begins a function: declares `plan`, and holds its lock. */
#define ENTER_PLAN(handle)                                                                                             \
  Plan *plan = plan_find(handle);                                                                                      \
  REQUIRE_OR(CUFFT_INVALID_PLAN, plan);                                                                                \
  HOLD(&plan->lock)
