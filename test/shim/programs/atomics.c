/* A float sum, a maximum and a union of 96 threads' numbers, in each kind of memory. */
#include "program.h"

enum { THREADS = 96, BYTES = 16 };

static void show(CUdeviceptr cells) {
  struct {
    float sum;
    int most, bits;
  } found;
  MUST(cuCtxSynchronize());
  MUST(cuMemcpy((CUdeviceptr)&found, cells, sizeof found));
  printf("%g %d %d\n", found.sum, found.most, found.bits);
  MUST(cuMemcpy(cells, zeroed(BYTES), BYTES));
}

static void tally_from(CUdeviceptr start, CUdeviceptr cells) {
  uint64_t place[] = {0, start, cells - start};
  MUST(launch(kernel("tally"), 1, THREADS, NULL, (void *[]){place}));
  show(cells);
}

static void tally(CUdeviceptr cells) {
  MUST(cuMemcpy(cells, zeroed(BYTES), BYTES));
  tally_from(cells, cells);
  void *params[] = {&(uint64_t){0}, &cells};
  MUST(cuLaunchCooperativeKernel(kernel("tally_generic"), 1, 1, 1, THREADS, 1, 1, 0, NULL, params));
  show(cells);
}

static void tally_variable(const char *name, unsigned is_managed) {
  CUdeviceptr cells = 0;
  MUST(cuModuleGetGlobal_v2(&cells, NULL, module, name));
  MUST(launch(kernel("tally_variable"), 1, THREADS, NULL, (void *[]){&is_managed}));
  show(cells);
}

static void device(void) {
  start_with_module();
  CUdeviceptr pooled = 0;
  MUST(cuMemAllocAsync(&pooled, BYTES, NULL));
  tally(pooled);
  tally(zeroed(4096) + 4096 - BYTES);
  tally_variable("in_device", 0);
}

static void elsewhere(void) {
  start_with_module();
  static _Alignas(4096) char page[4096];
  void *pinned = NULL;
  CUdeviceptr managed = 0, registered = 0;
  MUST(cuMemHostAlloc(&pinned, BYTES, CU_MEMHOSTALLOC_DEVICEMAP));
  MUST(cuMemAllocManaged(&managed, BYTES, CU_MEM_ATTACH_GLOBAL));
  MUST(cuMemHostRegister_v2(page, sizeof page, CU_MEMHOSTREGISTER_DEVICEMAP));
  MUST(cuMemHostGetDevicePointer_v2(&registered, page, 0));
  const CUdeviceptr all[] = {(CUdeviceptr)pinned, managed, registered};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
    tally(all[i]);
    tally_from(zeroed(BYTES), all[i]);
  }
  tally_variable("in_managed", 1);
}

MAIN(SECTION(device), SECTION(elsewhere))
