/* launch MODULE KERNEL...: runs each kernel on a zeroed word, and prints the word, or the error.
   In place of a kernel, !COMMAND runs a shell command. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define DYNAMIC_SHARED_BYTES 64

int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuModuleLoad(void **module, const char *path);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuMemAlloc_v2(uint64_t *address, size_t bytes);
int cuMemsetD32_v2(uint64_t address, unsigned value, size_t count);
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t bytes);
int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **arguments, void **extra);

static int launch(void *module, const char *name, unsigned *result) {
  void *function = NULL;
  uint64_t word = 0;
  void *arguments[] = {&word};
  int error = cuModuleGetFunction(&function, module, name);
  if (!error) error = cuMemAlloc_v2(&word, sizeof *result);
  if (!error) error = cuMemsetD32_v2(word, 0, 1);
  if (!error) error = cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, DYNAMIC_SHARED_BYTES, NULL, arguments, NULL);
  return error ? error : cuMemcpyDtoH_v2(result, word, sizeof *result);
}

int main(int count, char **words) {
  void *context = NULL, *module = NULL;
  int load_error = cuInit(0);
  if (!load_error) load_error = cuDevicePrimaryCtxRetain(&context, 0);
  if (!load_error) load_error = cuCtxSetCurrent(context);
  if (!load_error) load_error = cuModuleLoad(&module, words[1]);
  for (int i = 2; i < count; i++) {
    if (words[i][0] == '!') {
      if (system(words[i] + 1) != 0) return 1;
      continue;
    }
    unsigned result = 0;
    int error = load_error ? load_error : launch(module, words[i], &result);
    printf(error ? "error %u\n" : "%u\n", error ? (unsigned)error : result);
  }
  return 0;
}
