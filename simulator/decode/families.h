#pragma once

#include "decode/decoder.h"

/* Returns false if the mnemonic belongs to another family. */
typedef bool Family(Decoder *decoder);

Family decode_scalar_alu, decode_control, decode_wait, decode_cache_control, decode_hardware_state;
Family decode_vector_alu, decode_cross_lane, decode_matrix, decode_mfma;
Family decode_scalar_memory, decode_vector_memory;
