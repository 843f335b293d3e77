/* More local memory than a GPU's scratch holds. The kernels are in local_overflow.ptx. */
#include "program.h"

enum { MOST_THREADS = 8192 };

/* On NVIDIA's GPUs, the limit must cover the frame of a kernel that recurses. */
static void start_with_stack(void) {
  start_with_module();
  MUST(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 302000));
}

static void spread(unsigned blocks, unsigned threads, CUstream stream, CUdeviceptr out) {
  MUST(launch(kernel("spread"), blocks, threads, stream, (void *[]){&out, &(unsigned){100000}}));
}

static void count_wrong(CUdeviceptr out, unsigned threads) {
  static unsigned words[MOST_THREADS];
  unsigned wrong = 0;
  MUST(cuCtxSynchronize());
  MUST(cuMemcpyDtoH_v2(words, out, threads * sizeof *words));
  for (unsigned i = 0; i < threads; i++) wrong += words[i] != 7 * i + 11;
  printf("%u wrong of %u\n", wrong, threads);
}

/* The last two have more blocks than the pool holds at once. */
static void shapes(void) {
  static const unsigned shapes[][2] = {{1, 1}, {2, 100}, {150, 3}, {5, 1024}};
  start_with_stack();
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    CUdeviceptr out = zeroed(MOST_THREADS * sizeof(unsigned));
    spread(shapes[i][0], shapes[i][1], NULL, out);
    count_wrong(out, shapes[i][0] * shapes[i][1]);
  }
}

static void two_streams(void) {
  CUstream first = NULL, second = NULL;
  start_with_stack();
  CUdeviceptr wide = zeroed(MOST_THREADS * sizeof(unsigned)), narrow = zeroed(MOST_THREADS * sizeof(unsigned));
  MUST(cuStreamCreate(&first, CU_STREAM_NON_BLOCKING));
  MUST(cuStreamCreate(&second, CU_STREAM_NON_BLOCKING));
  spread(6, 512, first, wide);
  spread(70, 20, second, narrow);
  count_wrong(wide, 6 * 512);
  count_wrong(narrow, 70 * 20);
}

static void run(const char *name, unsigned blocks) {
  start_with_module();
  MUST(launch(kernel(name), blocks, 1, NULL, (void *[]){&(unsigned){200000}}));
  puts(name_of(cuCtxSynchronize()));
}

static void printing(void) { run("say", 1); }
static void few_meet(void) { run("meet", 4); }
static void many_meet(void) { run("meet", 65); }
static void trapping(void) { run("stop", 100); }

MAIN(SECTION(shapes), SECTION(two_streams), SECTION(printing), SECTION(few_meet), SECTION(many_meet), SECTION(trapping))
