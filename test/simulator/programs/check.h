#pragma once

#include "hip/functions.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                                               \
  do {                                                                                                                 \
    if (condition) break;                                                                                              \
    fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition);                                           \
    exit(1);                                                                                                           \
  } while (0)

#define EXPECT(call, expected)                                                                                         \
  do {                                                                                                                 \
    hipError_t status = (call);                                                                                        \
    if (status == (expected)) break;                                                                                   \
    fprintf(stderr, "%s:%d: %s gave %s\n", __FILE__, __LINE__, #call, hipGetErrorName(status));                        \
    exit(1);                                                                                                           \
  } while (0)

#define OK(call) EXPECT(call, hipSuccess)

static inline void *read_all(FILE *file, size_t *size) {
  CHECK(file);
  char *bytes = NULL;
  size_t room = 0;
  for (*size = 0; *size == room; *size += fread(bytes + *size, 1, room - *size, file))
    CHECK((bytes = realloc(bytes, room = 2 * room + 4096)) != NULL);
  fclose(file);
  return bytes;
}

static inline hipModule_t load_module(const char *path) {
  void *image = read_all(fopen(path, "rb"), &(size_t){0});
  hipModule_t module;
  OK(hipModuleLoadData(&module, image));
  free(image);
  return module;
}
