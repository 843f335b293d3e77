/* Finds zluda_precompile, and starts it as the resident compiler. */
#pragma once

#include "support/coprocess.h"

/* False under ZLUDA_JIT=0. */
bool precompiler_is_allowed(void);
bool precompiler_is_found(void);

/* `hides_libraries` keeps LD_LIBRARY_PATH from it. An application's own libraries can break Node, and yet some
   installations of Node need that variable. */
Coprocess *precompiler_start(bool hides_libraries);
