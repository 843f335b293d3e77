/* Device memory is private pages, until it is exported. Then it moves into a file that other processes map. The
 * simulator for Windows has no such files, so each of these fails there. */
#pragma once

#include "support/support.h"

/* The file's descriptor, or -1. The pages keep their address and their contents, and nothing may write them meanwhile.
 */
int pages_move_to_file(uint8_t *bytes, uint64_t size);
/* Pages for `free_pages`, or null. */
uint8_t *pages_of_file(int descriptor, uint64_t *size);

/* How another process finds a file that this one has open. */
typedef struct {
  int32_t process, descriptor;
  uint64_t inode;
} FileName;

FileName file_name_of(int descriptor);
/* A new descriptor, or -1 if that process has closed the file. */
int file_open_by_name(FileName name);
