/* CUDA's libraries of which we have versions, from libraries/libraries.json. */
#pragma once

#include "launcher/program.h"

typedef struct {
  const char *name, *family, *file;
  /* Whether a program's own copy is better than ours, as it holds PTX for all of its functions. */
  bool yields;
} Library;

enum { LIBRARY_COUNT = COUNT_OF(((Library[]){LIBRARIES})) };
extern const Library libraries[LIBRARY_COUNT];

/* Where our version lies. Returns `path`. */
const char *library_path(char path[PATH_SIZE], const Library *library);

/* Marks what a family, a release or "all" leaves out. False if the name is none of those. */
bool libraries_leave_out(bool is_left_out[LIBRARY_COUNT], const char *name);
