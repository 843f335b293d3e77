/* A stream's waits and writes on memory. */
#include "program.h"

#include <unistd.h>

static CUstream waiter, writer;

static void prepare(void) {
  start_with_module();
  MUST(cuStreamCreate(&waiter, CU_STREAM_NON_BLOCKING));
  MUST(cuStreamCreate(&writer, CU_STREAM_NON_BLOCKING));
}

static uint64_t wide_at(CUdeviceptr address) { return (uint64_t)word_at(address + 4) << 32 | word_at(address); }

static void support(void) {
  start();
  int has_64_bits = 0, has_nor = 0;
  MUST(cuDeviceGetAttribute(&has_64_bits, CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS, 0));
  MUST(cuDeviceGetAttribute(&has_nor, CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR, 0));
  VALUE(has_64_bits);
  VALUE(has_nor);
}

static void write_to(const char *kind, CUdeviceptr address) {
  printf("%s\n", kind);
  MUST(cuMemsetD8_v2(address, 0x11, 24));
  MUST(cuCtxSynchronize());
  SHOW(cuStreamWriteValue32_v2(writer, address, 0xfedcba98, 0));
  SHOW(cuStreamWriteValue64_v2(writer, address + 8, 0x123456789abcdef0, 0));
  SHOW(cuStreamWaitValue32_v2(writer, address + 16, 0x11111111, CU_STREAM_WAIT_VALUE_EQ));
  MUST(cuStreamSynchronize(writer));
  printf("%lx %lx %lx\n", wide_at(address), wide_at(address + 8), wide_at(address + 16));
}

static void kinds_of_memory(void) {
  prepare();
  static _Alignas(4096) char own[4096];
  void *pinned = NULL;
  CUdeviceptr registered = 0, variable = 0;
  MUST(cuMemAllocHost_v2(&pinned, 64));
  MUST(cuMemHostRegister_v2(own, sizeof own, CU_MEMHOSTREGISTER_DEVICEMAP));
  MUST(cuMemHostGetDevicePointer_v2(&registered, own, 0));
  MUST(cuModuleGetGlobal_v2(&variable, NULL, module, "zeros"));
  write_to("device", zeroed(64) + 8);
  write_to("pinned", (uintptr_t)pinned);
  write_to("registered", registered + 64);
  write_to("variable", variable);
}

/* Shows whether the wait passes at the first value. If not, the second must end it. */
static void try_wait(int bits, unsigned comparison, uint64_t value, uint64_t first, uint64_t second) {
  static volatile uint64_t *word;
  if (!word) MUST(cuMemAllocHost_v2((void **)&word, sizeof *word));
  *word = first;
  CUdeviceptr address = (uintptr_t)word;
  MUST(bits == 32 ? cuStreamWaitValue32_v2(waiter, address, (uint32_t)value, comparison)
                  : cuStreamWaitValue64_v2(waiter, address, value, comparison));
  if (first == second) MUST(cuStreamSynchronize(waiter));
  for (int i = 0; i < 4 && cuStreamQuery(waiter) != CUDA_SUCCESS; i++) usleep(5000);
  printf("%d bits, comparison %u with %lx, at %lx: %s\n", bits, comparison, value, first,
         cuStreamQuery(waiter) == CUDA_SUCCESS ? "passes" : "waits");
  *word = second;
  MUST(cuStreamSynchronize(waiter));
}

static void comparisons(void) {
  prepare();
  for (int bits = 32; bits <= 64; bits *= 2) {
    uint64_t top = UINT64_C(1) << (bits - 1), all = top + (top - 1);
    try_wait(bits, CU_STREAM_WAIT_VALUE_GEQ, 5, 4, 5);
    try_wait(bits, CU_STREAM_WAIT_VALUE_GEQ, 5, 6, 6);
    try_wait(bits, CU_STREAM_WAIT_VALUE_EQ, top + 5, 5, top + 5);
    try_wait(bits, CU_STREAM_WAIT_VALUE_EQ, 5, 6, 5);
    try_wait(bits, CU_STREAM_WAIT_VALUE_AND, top + 6, 9, top);
    try_wait(bits, CU_STREAM_WAIT_VALUE_AND, 6, 3, 3);
    try_wait(bits, CU_STREAM_WAIT_VALUE_NOR, all - 6, 6, 4);
    try_wait(bits, CU_STREAM_WAIT_VALUE_NOR, 0, all, all - top);
  }
}

/* A counter may wrap around. */
static void cyclic(void) {
  prepare();
  for (int bits = 32; bits <= 64; bits *= 2) {
    uint64_t top = UINT64_C(1) << (bits - 1), all = top + (top - 1);
    try_wait(bits, CU_STREAM_WAIT_VALUE_GEQ, 0, all, 0);
    try_wait(bits, CU_STREAM_WAIT_VALUE_GEQ, 2, all - 3, 3);
    try_wait(bits, CU_STREAM_WAIT_VALUE_GEQ, top - 2, top - 3, top + 2);
    try_wait(bits, CU_STREAM_WAIT_VALUE_GEQ, top + 2, top - 2, top + 2);
    try_wait(bits, CU_STREAM_WAIT_VALUE_GEQ, all - 2, all - 3, 4);
    try_wait(bits, CU_STREAM_WAIT_VALUE_GEQ, all - 2, 4, 4);
  }
}

static void between_streams(void) {
  prepare();
  CUdeviceptr flag = zeroed(8), data = zeroed(4);
  CUfunction add = kernel("add");
  MUST(cuStreamWaitValue32_v2(waiter, flag, 1, CU_STREAM_WAIT_VALUE_GEQ));
  MUST(launch(add, 1, 1, waiter, (void *[]){&data, &(unsigned){7}}));
  SHOW(cuStreamQuery(waiter));
  MUST(cuMemsetD32Async(data, 100, 1, writer));
  MUST(cuStreamWriteValue32_v2(writer, flag, 1, 0));
  MUST(cuStreamSynchronize(waiter));
  VALUE(word_at(data));
}

static void batches(void) {
  prepare();
  CUdeviceptr words = zeroed(32);
  CUstreamBatchMemOpParams batch[257] = {
      {.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, words, 0x700000003}},
      {.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, words, 0x900000003, CU_STREAM_WAIT_VALUE_EQ}},
      {.memoryBarrier = {CU_STREAM_MEM_OP_BARRIER, CU_STREAM_MEMORY_BARRIER_TYPE_GPU}},
      {.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_64, words + 8, 0x100000000}},
      {.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_64, words + 16, 0x500000004}},
  };
  SHOW(cuStreamBatchMemOp_v2(waiter, 5, batch, 0));
  SHOW(cuStreamQuery(waiter));
  MUST(cuStreamWriteValue64_v2(writer, words + 8, 0x100000001, 0));
  MUST(cuStreamSynchronize(waiter));
  printf("%lx %lx\n", wide_at(words), wide_at(words + 16));

  batch[0].writeValue.value64 = 8;
  batch[1].waitValue.address = 0;
  SHOW(cuStreamBatchMemOp_v2(waiter, 2, batch, 0));
  MUST(cuStreamSynchronize(waiter));
  VALUE(word_at(words));
  for (int i = 1; i < 257; i++) batch[i] = batch[0];
  SHOW(cuStreamBatchMemOp_v2(waiter, 255, batch, 0));
  SHOW(cuStreamBatchMemOp_v2(waiter, 256, batch, 0));
  SHOW(cuStreamBatchMemOp_v2(waiter, 257, batch, 0));
  SHOW(cuStreamBatchMemOp_v2(waiter, 0, batch, 0));
  SHOW(cuStreamBatchMemOp_v2(waiter, 1, batch, 1));
  batch[0].operation = 7;
  SHOW(cuStreamBatchMemOp_v2(waiter, 1, batch, 0));
  batch[2] = (CUstreamBatchMemOpParams){.memoryBarrier = {CU_STREAM_MEM_OP_BARRIER, 2}};
  SHOW(cuStreamBatchMemOp_v2(waiter, 1, batch + 2, 0));
}

static void mistakes(void) {
  SHOW(cuStreamWriteValue32_v2(NULL, 8, 0, 0));
  prepare();
  static uint64_t pageable;
  CUdeviceptr words = zeroed(16), managed = 0;
  MUST(cuMemAllocManaged(&managed, 16, CU_MEM_ATTACH_GLOBAL));
  SHOW(cuStreamWriteValue32_v2(writer, 0, 0, 0));
  SHOW(cuStreamWriteValue32_v2(writer, (uintptr_t)&pageable, 0, 0));
  SHOW(cuStreamWriteValue32_v2(writer, managed, 0, 0));
  SHOW(cuStreamWriteValue32_v2(writer, words + 2, 0, 0));
  SHOW(cuStreamWriteValue64_v2(writer, words + 4, 0, 0));
  SHOW(cuStreamWriteValue32_v2(writer, words, 0, CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER));
  SHOW(cuStreamWaitValue32_v2(writer, 0, 0, 0));
  SHOW(cuStreamWaitValue32_v2(writer, words + 1, 0, 0));
  SHOW(cuStreamWaitValue64_v2(writer, words + 4, 0, 0));
  SHOW(cuStreamWaitValue32_v2(writer, words, 0, 4));
  SHOW(cuStreamWriteValue32_v2(NULL, words, 0, 0));
  SHOW(cuCtxSynchronize());
}

/* Those of CUDA 11.6 and before. */
static void first_versions(void) {
  prepare();
  CUdeviceptr words = zeroed(16);
  int is_supported = 0;
  MUST(cuDeviceGetAttribute(&is_supported, CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS_V1, 0));
  VALUE(is_supported);
  SHOW(cuStreamWriteValue32(writer, words, 1, 0));
  SHOW(cuStreamWriteValue64(writer, words + 8, 2, 0));
  SHOW(cuStreamWaitValue32(writer, words, 0, 0));
  SHOW(cuStreamWaitValue64(writer, words + 8, 0, 0));
  SHOW(cuStreamBatchMemOp(writer, 1, &(CUstreamBatchMemOpParams){.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, words}},
                          0));
  MUST(cuStreamSynchronize(writer));
  VALUE(word_at(words) + word_at(words + 8));
}

MAIN(SECTION(support), SECTION(kinds_of_memory), SECTION(comparisons), SECTION(cyclic), SECTION(between_streams),
     SECTION(batches), SECTION(mistakes), SECTION(first_versions))
