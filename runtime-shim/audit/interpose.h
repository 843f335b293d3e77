/* Puts functions of ours in the place of a library's, by rewriting its table of symbols before anything is bound to it.
   The loader's own hook, la_symbind, misses code that is built with -fno-plt, as conda's and Arch's Python are. */
#pragma once

#include "support/text.h"

#include <link.h>

typedef struct {
  /* Also stands for its versioned forms, such as __NAME_12_9. */
  const char *name;
  /* Where the address of the library's own function goes. It stays null if there is none. */
  void *original;
  /* Null leaves the function as it is. */
  AnyFunction replacement;
} Hook;

void interpose(const struct link_map *library, const Hook *hooks, size_t count);

/* A process may hold several releases of one library, and each needs hooks that know it. */
#define MAX_COPIES 4
#define FOR_EACH_COPY(X) X(0) X(1) X(2) X(3)

/* Each is given a library of that name, which the loader has just mapped. */
void libc_loaded(const struct link_map *library);
void nvrtc_loaded(const struct link_map *library, int copy);
void nvjitlink_loaded(const struct link_map *library, int copy);
