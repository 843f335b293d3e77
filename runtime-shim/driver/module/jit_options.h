/* The CU_JIT_* options that a program passes with an image. The code is compiled already, so those that tune NVIDIA's
   compiler have nothing to act on. Those that would change what the code means are refused. */
#pragma once

#include "driver/driver.h"

typedef struct {
  unsigned count;
  CUjit_option *names;
  void **values;
} JitOptions;

CUresult jit_options_check(JitOptions options);

/* Fills in the options that are outputs. `error` is empty if all went well. */
void jit_options_answer(JitOptions options, const char *error);
