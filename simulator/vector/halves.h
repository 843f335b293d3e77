/* What a vector instruction needs around it in a wave of 64 lanes. */
#pragma once

#include "decode/decoder.h"

/* Makes the instruction, which is written for 32 lanes, run on each half in turn. */
void run_on_each_half(Decoder *decoder);
/* For an instruction that sees the whole wave by itself. */
void run_on_whole_wave(Decoder *decoder);
