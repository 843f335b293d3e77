/* CUDA's libraries of which we have versions, from libraries/libraries.json. */
#pragma once

#include "support/text.h"

typedef struct {
  const char *name, *family, *file;
} Library;

enum { LIBRARY_COUNT = COUNT_OF(((Library[]){LIBRARIES})) };
extern const Library libraries[LIBRARY_COUNT];

/* Marks what a family, a release or "all" leaves out. False if the name is none of those. */
bool libraries_leave_out(bool is_left_out[LIBRARY_COUNT], const char *name);
