/* Runs zluda_precompile on a module, into the user's cache. Only its public options are used, so any later release will
   do. */
#pragma once

#include "store/stored.h"

/* False under ZLUDA_JIT=0. */
bool precompiler_is_allowed(void);
bool precompiler_is_found(void);

typedef struct {
  Buffer bundle;
  const char *key, *target;
  /* Null for the manifest alone. */
  const char *kernel;
  /* Whether a fault in any function's text fails the module. */
  bool is_strict;
} Compilation;

/* The store tells what came of it. `why` is empty if all went well, and otherwise has what the precompiler said. */
void precompiler_run(const Compilation *compilation, char why[LINE_SIZE]);
