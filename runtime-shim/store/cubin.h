/* A cubin that carries its own PTX, as a bundle in one more section. NVIDIA's driver and tools pass over that section,
   and the shim reads nothing else. */
#pragma once

#include "support/platform.h"

/* A copy of the cubin with the bundle added. Empty if it is no 64-bit ELF file, or if memory runs out. */
Buffer cubin_with_bundle(Buffer cubin, Buffer bundle);

/* Points into the cubin, or is empty. The size may be IMAGE_SIZE_UNKNOWN. */
Buffer cubin_bundle(const char *cubin, size_t size);
