/* Gathers the PTX in what NVIDIA's compilers and linkers are given, and adds it to the cubins that they make. */
#pragma once

#include "support/platform.h"

/* Added to what a compiler says of its version, which frameworks put into the keys of their caches. */
#define CUBIN_NOTICE "zluda: cubins carry their PTX"

/* Adds the PTX in a text, fatbin, cubin, object file or archive to a bundle. False if there is none. */
bool input_add(Buffer *bundle, const char *bytes, size_t size);

/* Empty unless it is a regular file. The shim's file_read would bring libpthread into every process, a second time. */
Buffer input_read(const char *path);

/* How NVRTC and nvJitLink hand out a result. Both return zero for success. */
typedef struct {
  int (*size)(void *handle, size_t *size);
  int (*copy)(void *handle, char *bytes);
} Getters;

/* Empty on failure. */
Buffer result_get(Getters getters, void *handle);

/* The cubin with the bundle in it, or empty if either is missing. */
Buffer result_with_bundle(Getters cubin, void *handle, Buffer bundle);

/* Answer in the place of the getters with `ours`, which they free, or ask the getters if that is empty. */
int answer_size(Buffer ours, Getters getters, void *handle, size_t *size);
int answer_copy(Buffer ours, Getters getters, void *handle, char *bytes);
