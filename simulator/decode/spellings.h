#pragma once

#include <stddef.h>

/* Writes RDNA 3's name for an instruction that another generation names differently. */
void respell(const char *mnemonic, char *name, size_t size);
