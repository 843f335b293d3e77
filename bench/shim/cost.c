/* cost MODULE.ptx FILE...: times launches of its kernel `work`, and loading it against reading and hashing the files.
 */
#include "api/cuda.h"
#include "store/sha256.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MUST(call) ((call) == CUDA_SUCCESS ? (void)0 : (fprintf(stderr, "%s failed\n", #call), exit(1)))

static char **files;
static void *target;
static CUstream stream;

static void launch(void) {
  uint64_t pointer = 0;
  int number = 0;
  void *params[] = {&pointer, &pointer, &pointer, &pointer, &number, &number};
  MUST(cuLaunchKernel(target, 64, 1, 1, 256, 1, 1, 0, stream, params, NULL));
}

static void load(void) {
  CUmodule module = NULL;
  CUfunction function = NULL;
  MUST(cuModuleLoad(&module, files[0]));
  MUST(cuModuleGetFunction(&function, module, "work"));
  MUST(cuModuleUnload(module));
}

static void read_and_hash(void) {
  static char bytes[1 << 24], digest[DIGEST_SIZE];
  for (char **path = files; *path; path++) {
    FILE *file = fopen(*path, "rb");
    sha256_of(bytes, fread(bytes, 1, sizeof bytes, file), digest);
    fclose(file);
  }
}

/* The best of many short rounds, which other work on the machine disturbs least. */
static double nanoseconds(void (*action)(void), int count) {
  double best = 1e18;
  for (int round = 0; round < 100; round++) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < count; i++) action();
    clock_gettime(CLOCK_MONOTONIC, &end);
    double each = ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / count;
    if (each < best) best = each;
  }
  return best;
}

int main(int count, char **words) {
  if (count < 2) return 2;
  files = words + 1;
  CUcontext context = NULL;
  CUlibrary library = NULL;
  MUST(cuInit(0));
  MUST(cuCtxCreate_v2(&context, 0, 0));
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuLibraryLoadFromFile(&library, files[0], NULL, NULL, 0, NULL, NULL, 0));
  MUST(cuLibraryGetKernel((CUkernel *)&target, library, "work"));
  double loading = nanoseconds(load, 3), reading = nanoseconds(read_and_hash, 3);
  printf("launch %.0f ns; load %.0f us, %.2f times reading and hashing\n", nanoseconds(launch, 5000), loading / 1000,
         loading / reading);
}
