/* The settings by which cuBLAS may do the arithmetic of floats in other types. They allow that and do not ask for it,
   so they are only kept. cuSOLVER sets them all. */
#include "libraries/cublas/cublas.h"

// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define SETTING(Name, Type, field)                                                                                     \
  cublasStatus_t do_cublasSet##Name(cublasHandle_t handle, Type value) {                                               \
    REQUIRE_OR(NOT_INITIALIZED, handle);                                                                               \
    handle->emulation.field = value;                                                                                   \
    return CUBLAS_STATUS_SUCCESS;                                                                                      \
  }                                                                                                                    \
  GETTER(cublasGet##Name, Type, emulation.field)
// NOLINTEND(bugprone-macro-parentheses)

SETTING(EmulationStrategy, cublasEmulationStrategy_t, strategy)
SETTING(EmulationSpecialValuesSupport, cudaEmulationSpecialValuesSupport, special_values)
SETTING(FixedPointEmulationMantissaControl, cudaEmulationMantissaControl, mantissa_control)
SETTING(FixedPointEmulationMaxMantissaBitCount, int, mantissa_bits)
SETTING(FixedPointEmulationMantissaBitOffset, int, mantissa_offset)

/* No header declares it. cuSOLVER cannot make a handle if it fails. */
cublasStatus_t do_cublasSetEnvironmentMode(cublasHandle_t handle, UNUSED int mode) {
  return handle ? CUBLAS_STATUS_SUCCESS : NOT_INITIALIZED;
}
