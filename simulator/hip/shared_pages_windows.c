#include "hip/shared_pages.h"

int pages_move_to_file(uint8_t *bytes, uint64_t size) { // NOLINT(readability-non-const-parameter): Linux writes there
  (void)bytes, (void)size;
  explain("the simulator shares device memory between processes only on Linux");
  return -1;
}

uint8_t *pages_of_file(int descriptor, uint64_t *size) {
  (void)descriptor;
  *size = 0;
  return NULL;
}

FileName file_name_of(int descriptor) { return (FileName){.descriptor = descriptor}; }

int file_open_by_name(FileName name) {
  (void)name;
  return -1;
}
