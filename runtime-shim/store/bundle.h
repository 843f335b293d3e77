/* A copy of the PTX of some images that needs nothing else: what cuLinkComplete returns, and what is compiled after the
   program has freed its own bytes. Its key is that of the link of those images. */
#pragma once

#include "store/image.h"
#include "support/platform.h"

/* Adds each part of the image that has PTX. A bundle starts as an empty buffer. False if memory runs out. */
bool bundle_add(Buffer *bundle, const Image *image);

/* The same for every fatbin in an object file or archive. */
bool bundle_add_embedded(Buffer *bundle, const char *bytes, size_t size);

/* The bundle as a file that zluda_precompile reads. */
Buffer bundle_fatbins(Buffer bundle);
