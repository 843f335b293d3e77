/* Profiles: which kernels a program asks for (docs/profiles.md). */
#pragma once

/* Adds the kernel to the file that ZLUDA_RECORD names, if it names one. Not for two threads at once. */
void profile_record(const char *key, const char *kernel);
