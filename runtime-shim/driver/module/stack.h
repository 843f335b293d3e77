/* The stacks of kernels that recurse. HIP has a limit for those, but releases up to 6.3 at least cut it to 16 KiB
   without a word, fixed frame included. Every release gives a fixed frame in full. So the shim makes the whole stack
   the kernel's fixed frame before it loads the code, and loads the code again when a program raises the limit. */
#pragma once

#include "driver/module/function.h"

/* CU_LIMIT_STACK_SIZE, rounded up to a power of two so that code is loaded again only a few times. */
size_t stack_limit_of(const Context *context);

/* Gives each kernel of a code object that recurses a stack that suits the limit. */
void stacks_fix(Buffer object, const Device *device, size_t limit);

/* The function, or a copy of it whose stack suits the context's limit. Takes the code lock when it needs it. */
CUresult function_with_stack(Function *function, Function **suited);
