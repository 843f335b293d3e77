/* A library that hands over a copy of its PTX, as one that unpacks it does. The test defines PTX. */
#include "program.h"

void run_copy(void) {
  start();
  char *copy = strdup(PTX);
  MUST(cuModuleLoadData(&module, copy));
  free(copy);
  CUdeviceptr word = zeroed(4);
  MUST(launch(kernel("k"), 1, 1, NULL, (void *[]){&word}));
  printf("%u\n", word_at(word));
}
