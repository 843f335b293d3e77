#pragma once

#include "launcher/libraries.h"
#include "launcher/program.h"

/* An option that is not given is empty. */
typedef struct {
  char simulate[PATH_SIZE], record[PATH_SIZE];
  bool zluda_trace, nvidia_trace;
  bool is_left_out[LIBRARY_COUNT];
  char program[PATH_SIZE];
  /* The program and its arguments, exactly as they were given: not every program splits its line as we would. */
  const wchar_t *line;
} Options;

/* Ends the process after --help, or for wrong usage. */
void options_read(Options *options);
