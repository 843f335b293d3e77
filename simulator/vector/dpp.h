#pragma once

#include "decode/decoder.h"

/* The modifiers of a DPP8 or DPP16 instruction. */
Shuffle take_dpp(Decoder *decoder);
