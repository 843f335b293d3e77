/* Guesses which kernels of a library will be wanted next, for the compiler's idle cores. Needs the code lock. */
#pragma once

#include "driver/module/library.h"
#include "store/resident.h"

/* The program has looked the kernel up, and no store has its code. */
void read_ahead_note_look_up(Kernel *kernel);

/* Adds the guesses to the request for a kernel that has missed. */
void read_ahead_guess(Kernel *missed, const TargetIndex *index, Request *request);
