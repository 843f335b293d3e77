/* NVIDIA's libcurand, with each kind of generator on the device and on the host. */
#include "api/cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int curandCreateGenerator(void **generator, int kind);
int curandCreateGeneratorHost(void **generator, int kind);
int curandSetPseudoRandomGeneratorSeed(void *generator, unsigned long long seed);
int curandGenerate(void *generator, unsigned *out, size_t count);
int curandDestroyGenerator(void *generator);

#define COUNT 20000
#define MUST(call) must(call, #call)

static void must(int status, const char *call) {
  if (status == 0) return;
  printf("%s failed with %d\n", call, status);
  exit(1);
}

static void generate(int (*create)(void **, int), int kind, unsigned *out) {
  void *generator = NULL;
  MUST(create(&generator, kind));
  MUST(curandSetPseudoRandomGeneratorSeed(generator, 1234));
  MUST(curandGenerate(generator, out, COUNT));
  MUST(curandDestroyGenerator(generator));
}

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    int kind;
  } generators[] = {{"XORWOW", 101}, {"MRG32K3A", 121}, {"MTGP32", 141}, {"MT19937", 142}, {"PHILOX", 161}};
  static unsigned on_host[COUNT], on_device[COUNT];
  CUcontext context = NULL;
  CUdeviceptr out = 0;
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  MUST(cuMemAlloc_v2(&out, sizeof on_device));
  for (size_t i = 0; i < sizeof generators / sizeof *generators; i++) {
    if (count > 1 && strcmp(arguments[1], generators[i].name) != 0) continue;
    generate(curandCreateGeneratorHost, generators[i].kind, on_host);
    generate(curandCreateGenerator, generators[i].kind, (unsigned *)out);
    MUST(cuMemcpyDtoH_v2(on_device, out, sizeof on_device));
    unsigned hash = 0;
    for (int j = 0; j < COUNT; j++) hash = hash * 31 + on_device[j];
    printf("%s: hash %08x, %s the host's\n", generators[i].name, hash,
           memcmp(on_host, on_device, sizeof on_host) ? "unlike" : "same as");
  }
}
