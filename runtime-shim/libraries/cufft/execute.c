#include "libraries/cufft/cufft.h"

enum { FORWARD = -1, INVERSE = 1, ANY_TYPE = 0 };

static cufftResult execute(cufftHandle handle, cufftType type, void *input, void *output, int direction) {
  ENTER_PLAN(handle);
  REQUIRE_OR(CUFFT_INVALID_PLAN, plan->type);
  REQUIRE(input && (type == ANY_TYPE || type == plan->type));
  REQUIRE_OR(CUFFT_EXEC_FAILED, output);
  if (plan->type == CUFFT_C2C || plan->type == CUFFT_Z2Z) REQUIRE(direction == FORWARD || direction == INVERSE);
  hipStream_t stream = NULL;
  REQUIRE_OR(CUFFT_EXEC_FAILED, queue_enter(plan->queue, &stream));
  TRY(rocm.hipfftSetStream(plan->hipfft, stream));
  switch (plan->type) {
  case CUFFT_C2C: return rocm.hipfftExecC2C(plan->hipfft, input, output, direction);
  case CUFFT_Z2Z: return rocm.hipfftExecZ2Z(plan->hipfft, input, output, direction);
  case CUFFT_R2C: return rocm.hipfftExecR2C(plan->hipfft, input, output);
  case CUFFT_D2Z: return rocm.hipfftExecD2Z(plan->hipfft, input, output);
  case CUFFT_C2R: return rocm.hipfftExecC2R(plan->hipfft, input, output);
  default: return rocm.hipfftExecZ2D(plan->hipfft, input, output);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define DIRECTED(name, type, Element)                                                                                  \
  cufftResult do_##name(cufftHandle handle, Element *input, Element *output, int direction) {                          \
    return execute(handle, type, input, output, direction);                                                            \
  }
#define REAL(name, type, Input, Output)                                                                                \
  cufftResult do_##name(cufftHandle handle, Input *input, Output *output) {                                            \
    return execute(handle, type, input, output, 0);                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

DIRECTED(cufftXtExec, ANY_TYPE, void)
DIRECTED(cufftExecC2C, CUFFT_C2C, cufftComplex)
DIRECTED(cufftExecZ2Z, CUFFT_Z2Z, cufftDoubleComplex)
REAL(cufftExecR2C, CUFFT_R2C, cufftReal, cufftComplex)
REAL(cufftExecC2R, CUFFT_C2R, cufftComplex, cufftReal)
REAL(cufftExecD2Z, CUFFT_D2Z, cufftDoubleReal, cufftDoubleComplex)
REAL(cufftExecZ2D, CUFFT_Z2D, cufftDoubleComplex, cufftDoubleReal)
