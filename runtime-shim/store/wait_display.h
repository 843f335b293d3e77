/* On a terminal, shows what the program waits for once that has taken over a second. Misses that follow each other
   closely count as one wait. */
#pragma once

#include "support/coprocess.h"

/* Around each miss, from one thread at a time. */
void wait_display_begin(void);
void wait_display_end(bool has_compiled_kernel);

/* Shows the kernel, or with null that a module is being read, until the compiler has something to say. It leaves the
   terminal as it was. Where there is none, it returns at once. */
void wait_display_until_ready(Coprocess *compiler, const char *kernel);
