/* Which of a kernel's inline lookups suit a 2D texture: docs/store-format.md, "Short cuts". */
#pragma once

#include "images/descriptor.h"

uint32_t short_cuts_for(const Descriptor *descriptor);
