/* Uses NVIDIA's runtime DLL as a program from nvcc does, registration included. */
#include "kernel.h"

typedef struct {
  unsigned x, y, z;
} Size;

void **__cudaRegisterFatBinary(const void *wrapper);
void __cudaRegisterFunction(void **binary, const void *host, const char *device, const char *name, int limit, void *,
                            void *, void *, void *, void *);
void __cudaRegisterFatBinaryEnd(void **binary);
int cudaGetDeviceCount(int *count);
int cudaGetDeviceProperties_v2(void *properties, int device);
int cudaMalloc(void *pointer, size_t size);
int cudaMemcpy(void *to, const void *from, size_t size, int kind);
int cudaLaunchKernel(const void *host, Size grid, Size block, void **arguments, size_t shared, void *stream);
int cudaFree(void *pointer);
int cudaDeviceReset(void);

enum { TO_DEVICE = 1, TO_HOST, ON_DEVICE };

#define MUST(call)                                                                                                     \
  do {                                                                                                                 \
    int status = call;                                                                                                 \
    if (status != 0) return printf(#call " gives %d\n", status), 1;                                                    \
  } while (0)

static const char stub;

static int add_to(unsigned *words) {
  unsigned *first = NULL, *second = NULL;
  MUST(cudaMalloc(&first, 2 * sizeof *words));
  MUST(cudaMalloc(&second, 2 * sizeof *words));
  MUST(cudaMemcpy(first, words, 2 * sizeof *words, TO_DEVICE));
  MUST(cudaLaunchKernel(&stub, (Size){1, 1, 1}, (Size){1, 1, 1}, (void *[]){&first}, 0, NULL));
  MUST(cudaMemcpy(second, first, 2 * sizeof *words, ON_DEVICE));
  MUST(cudaMemcpy(words + 2, second, 2 * sizeof *words, TO_HOST));
  MUST(cudaFree(first));
  printf("%u %u\n", words[2], words[3]);
  return 0;
}

int main(void) {
  static const struct {
    int magic, version;
    const void *fatbin, *parts;
  } wrapper = {0x466243b1, 1, fatbin, NULL};
  void **binary = __cudaRegisterFatBinary(&wrapper);
  __cudaRegisterFunction(binary, &stub, "add", "add", -1, NULL, NULL, NULL, NULL, NULL);
  __cudaRegisterFatBinaryEnd(binary);

  int count = 0;
  _Alignas(8) char properties[4096];
  MUST(cudaGetDeviceCount(&count));
  MUST(cudaGetDeviceProperties_v2(properties, 0));
  printf("%d %s\n", count, properties);
  MUST(add_to((unsigned[4]){100, 200}));
  MUST(cudaDeviceReset());
  return add_to((unsigned[4]){300, 400});
}
