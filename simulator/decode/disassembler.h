#pragma once

#include "machine/target.h"

enum { MAX_TEXT = 320 };

/* Writes the text of the first instruction in `bytes`, and returns its size, or zero if there is none. */
size_t disassemble(const Target *target, const uint8_t *bytes, size_t size, char text[MAX_TEXT]);
