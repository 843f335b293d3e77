/* Profiles: which kernels a program asks for (docs/profiles.md). */
#pragma once

#include "support/platform.h"

/* The line for one kernel, or none if that is null, after the first line of a profile if asked. Empty without memory.
 */
Buffer profile_text(const char *key, const char *kernel, bool with_header);

/* Adds the kernel to the file that ZLUDA_RECORD names, if it names one. Not for two threads at once. */
void profile_record(const char *key, const char *kernel);
