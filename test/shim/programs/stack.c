/* Kernels that take more and more stack, until they overflow it. They are in stack.ptx. */
#include "program.h"

#define BLOCKS 2
#define THREADS 96

static void take(const char *name, unsigned amount) {
  CUdeviceptr sum = zeroed(4);
  MUST(launch(kernel(name), BLOCKS, THREADS, NULL, (void *[]){&sum, &amount}));
  CUresult status = cuCtxSynchronize();
  printf("%s(%u) -> %s\n", name, amount, name_of(status));
  if (status == CUDA_SUCCESS) VALUE(word_at(sum) / (BLOCKS * THREADS));
}

static void overflow(const char *name, unsigned modest, unsigned large) {
  start_with_module();
  take(name, modest);
  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 12 * 1024));
  take(name, large);
  take(name, 100000);
  SHOW(cuCtxSynchronize());
}

static void recursion(void) { overflow("recurse", 10, 150); }
static void pointers(void) { overflow("through_pointer", 2, 30); }
static void allocation(void) { overflow("allocate", 100, 1000); }

MAIN(SECTION(recursion), SECTION(pointers), SECTION(allocation))
