/* run OBJECT (device | host) GRID_X Y Z BLOCK_X Y Z DYNAMIC_LDS STACK KERNEL...
 * Gives each kernel a copy of standard input as its one argument, and writes the copy to standard output. */
#include "check.h"

#include <string.h>
#include <time.h>

enum { FIRST_KERNEL = 11 };

int main(int argc, char **argv) {
  CHECK(argc > FIRST_KERNEL);
  unsigned n[8];
  for (int i = 0; i < 8; i++) n[i] = (unsigned)atoi(argv[3 + i]);
  hipModule_t module = load_module(argv[1]);
  OK(hipDeviceSetLimit(hipLimitStackSize, n[7]));

  size_t size;
  void *input = read_all(stdin, &size), *output = malloc(size), *buffer;
  OK(strcmp(argv[2], "host") == 0 ? hipHostMalloc(&buffer, size, 0) : hipMalloc(&buffer, size));
  for (int i = FIRST_KERNEL; i < argc; i++) {
    hipFunction_t kernel;
    OK(hipModuleGetFunction(&kernel, module, argv[i]));
    OK(hipMemcpy(buffer, input, size, hipMemcpyDefault));
    uint64_t before = zludaSimulatorInstructionCount();
    clock_t started = clock();
    OK(hipModuleLaunchKernel(kernel, n[0], n[1], n[2], n[3], n[4], n[5], n[6], NULL, (void *[]){&buffer}, NULL));
    OK(hipMemcpy(output, buffer, size, hipMemcpyDefault));
    fprintf(stderr, "%s: %lu instructions in %f s of CPU time\n", argv[i], zludaSimulatorInstructionCount() - before,
            (double)(clock() - started) / CLOCKS_PER_SEC);
    CHECK(fwrite(output, 1, size, stdout) == size);
  }
  OK(hipFree(buffer));
  OK(hipModuleUnload(module));
  free(input);
  free(output);
}
