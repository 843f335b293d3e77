/* counter FILE: the host, a kernel `bump` and a kernel `peek` take turns with the module's variable `counter`. */
#include "program.h"

int main(int count, char **words) {
  kernels_path = words[count - 1];
  start_with_module();
  CUfunction bump = NULL, peek = NULL;
  CUdeviceptr counter = 0, seen = zeroed(4);
  MUST(cuModuleGetGlobal_v2(&counter, NULL, module, "counter"));
  MUST(cuModuleGetFunction(&bump, module, "bump"));
  MUST(launch(bump, 1, 1, NULL, NULL));
  MUST(cuModuleGetFunction(&peek, module, "peek"));
  MUST(launch(peek, 1, 1, NULL, (void *[]){&seen}));
  printf("%u %u\n", word_at(seen), word_at(counter));
  MUST(cuMemsetD32_v2(counter, 100, 1));
  MUST(launch(bump, 1, 1, NULL, NULL));
  MUST(launch(peek, 1, 1, NULL, (void *[]){&seen}));
  printf("%u %u\n", word_at(seen), word_at(counter));
}
