/* Which compiler's code can be trusted to be up to date. */
#pragma once

#include <stdbool.h>

/* True unless `compiler`, as a record names it, is the one that the shim was built with, or of a later release. */
bool compiler_is_stale(const char *compiler);
