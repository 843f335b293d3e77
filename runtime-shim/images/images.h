/* What the rest of the driver needs to know of arrays, textures and surfaces. */
#pragma once

#include "driver/module/module.h"

/* `owner` is a module, or the context for references that belong to none. Needs the code lock. */
void references_destroy_all(const void *owner);

/* Takes the code lock itself. The context frees the device memory. */
void images_destroy_all(Context *context);
