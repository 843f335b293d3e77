/* rocBLAS and hipBLASLt read their kernels from a folder that Tensile, their generator, has filled for a list of chips.
   On another chip rocBLAS ends the process at its first product, in every release, so the folder is looked at first. */
#pragma once

#include "libraries/common/rocm.h"

/* For the library that was loaded, and the current context's chip. Each is true if the folder is in no known place.
   The first logs what to do if there are none. */
bool rocblas_has_kernels(const RocmLibrary *library);
bool hipblaslt_has_kernels(const RocmLibrary *library);
