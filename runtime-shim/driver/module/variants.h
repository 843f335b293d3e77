/* A variant is another build of a kernel, for launches that its usual build cannot serve. It has a Kernel and a
   Function of its own, with no handles, which are made when a launch first needs them. */
#pragma once

#include "driver/module/function.h"

/* The variant that a launch needs. */
Variant variant_for(const Function *function, dim3 block, size_t dynamic_shared);

/* That variant of the function, loaded. Takes the code lock when it needs it, and logs its own problem. */
CUresult function_variant(Function *function, Variant variant, Function **suited);
void kernel_variants_free(Kernel *kernel);
