/* Finds places in a code object, which is a 64-bit ELF file. Each result lies within the object. */
#pragma once

#include "support/platform.h"

/* The section of notes, which holds the metadata. Empty if there is none. */
Buffer elf_notes(Buffer object);

/* The contents of the next dynamic symbol whose name has this ending. The cursor starts at zero. */
bool elf_next_symbol(Buffer object, const char *ending, size_t *cursor, Buffer *contents);
