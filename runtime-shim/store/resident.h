/* The resident compiler: one zluda_precompile for this process, started when it is first asked for something. Any
   number of threads may ask at once. */
#pragma once

#include "store/message.h"
#include "support/log.h"

#define MAX_KERNELS_AHEAD 64

typedef struct {
  const char *key;
  Buffer bundle;
  /* Null to ask for the manifest. Then `is_strict` says whether a fault in any function's text fails the module. */
  const char *kernel, *target;
  bool is_strict;
  /* The kernels that will probably be wanted next. */
  const char *ahead[MAX_KERNELS_AHEAD];
  size_t ahead_count;
} Request;

/* Gives the files that a store would hold, or else says `why` not. */
bool resident_compile(const Request *request, Message *files, char why[LINE_SIZE]);
