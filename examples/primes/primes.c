/* An ordinary program for CUDA's driver API: primes PTX_FILE. It declares what it calls, so it needs no toolkit. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

int cuInit(unsigned flags);
int cuDeviceGetName(char *name, int size, int device);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuModuleLoad(void **module, const char *path);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuMemAlloc_v2(unsigned long long *address, size_t bytes);
int cuMemsetD32_v2(unsigned long long address, unsigned value, size_t count);
int cuMemcpyDtoH_v2(void *to, unsigned long long from, size_t bytes);
int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **arguments,
                   void **extra);

enum { LIMIT = 100000, BLOCK = 256 };

#define CHECK(call) check(call, #call)

static void check(int status, const char *call) {
  if (status == 0) return;
  fprintf(stderr, "%s failed with CUDA error %d\n", call, status);
  exit(1);
}

static unsigned count_on_gpu(const char *ptx_file) {
  void *context, *module, *kernel;
  CHECK(cuDevicePrimaryCtxRetain(&context, 0));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuModuleLoad(&module, ptx_file));
  CHECK(cuModuleGetFunction(&kernel, module, "count_primes"));

  unsigned long long total;
  unsigned limit = LIMIT, count;
  void *arguments[] = {&total, &limit};
  CHECK(cuMemAlloc_v2(&total, sizeof count));
  CHECK(cuMemsetD32_v2(total, 0, 1));
  CHECK(cuLaunchKernel(kernel, (LIMIT + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1, 0, NULL, arguments, NULL));
  CHECK(cuMemcpyDtoH_v2(&count, total, sizeof count));
  return count;
}

static unsigned count_by_sieve(void) {
  static bool is_composite[LIMIT];
  unsigned count = 0;
  for (unsigned number = 2; number < LIMIT; number++) {
    if (is_composite[number]) continue;
    count++;
    for (unsigned multiple = 2 * number; multiple < LIMIT; multiple += number) is_composite[multiple] = true;
  }
  return count;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: primes PTX_FILE\n");
    return 2;
  }
  char name[256];
  CHECK(cuInit(0));
  CHECK(cuDeviceGetName(name, sizeof name, 0));
  unsigned found = count_on_gpu(argv[1]), expected = count_by_sieve();
  printf("%s counts %u primes below %d. A sieve on the CPU counts %u.\n", name, found, LIMIT, expected);
  return found == expected ? 0 : 1;
}
