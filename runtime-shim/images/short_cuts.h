/* What a kernel's inline lookups need of a 2D texture: docs/store-format.md, "Short cuts". */
#pragma once

#include "images/descriptor.h"

/* Leaves them all zero if none suits the texture. */
void set_short_cuts(const char *target, Descriptor *descriptor);
