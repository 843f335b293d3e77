/* /dev/kfd and the render nodes are all one sparse file in memory. A buffer or a page of doorbells has a place of its
 * own in that file, so ROCr's calls of mmap need no help. */
#pragma once

#include "support/support.h"

/* A new descriptor. */
int device_file_open(void);
/* The one that stays open, by which other processes find the file. */
int device_file_descriptor(void);
bool is_device_file(int descriptor);

typedef struct {
  uint64_t offset, size;
  /* Where the emulator has it mapped. Null if there was no room. */
  uint8_t *bytes;
} Extent;

/* It holds zeros. */
Extent extent_allocate(uint64_t size);
void extent_free(Extent extent);
