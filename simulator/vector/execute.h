#pragma once

#include "decode/instruction.h"

Execute execute_single, execute_pair, execute_shuffled;
/* For operations whose result is an SGPR, and which ignore EXEC. */
Execute execute_uniform;

/* Permutes a register as DPP and permlane do. Returns the lanes that may write their result. */
WaveMask shuffle_lanes(const Wave *wave, const Shuffle *shuffle, unsigned vgpr, WaveRegister to);
