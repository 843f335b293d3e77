#include "driver/execution/stream_values.h"
#include "driver/execution/launch.h"
#include "driver/memory/allocations.h"

#define MAX_BATCH 255

static bool is_wait(CUstreamBatchMemOpType type) {
  return type == CU_STREAM_MEM_OP_WAIT_VALUE_32 || type == CU_STREAM_MEM_OP_WAIT_VALUE_64;
}

static bool is_wide(CUstreamBatchMemOpType type) {
  return type == CU_STREAM_MEM_OP_WAIT_VALUE_64 || type == CU_STREAM_MEM_OP_WRITE_VALUE_64;
}

/* A write has the same layout as a wait. */
static CUresult check_word(const CUstreamBatchMemOpParams *operation) {
  CUdeviceptr address = operation->waitValue.address;
  size_t size = is_wide(operation->operation) ? sizeof(uint64_t) : sizeof(uint32_t);
  Allocation allocation;
  REQUIRE(address % size == 0 && allocation_find(address, &allocation) && allocation.kind != MEMORY_MANAGED);
  REQUIRE(size <= allocation.base + allocation.size - address);
  return CUDA_SUCCESS;
}

static CUresult check(const CUstreamBatchMemOpParams *operation) {
  switch (operation->operation) {
  case CU_STREAM_MEM_OP_WAIT_VALUE_32:
  case CU_STREAM_MEM_OP_WAIT_VALUE_64:
    if (operation->waitValue.flags & CU_STREAM_WAIT_VALUE_FLUSH) return UNSUPPORTED("CU_STREAM_WAIT_VALUE_FLUSH");
    REQUIRE(operation->waitValue.flags <= CU_STREAM_WAIT_VALUE_NOR);
    return check_word(operation);
  case CU_STREAM_MEM_OP_WRITE_VALUE_32:
  case CU_STREAM_MEM_OP_WRITE_VALUE_64:
    REQUIRE(operation->writeValue.flags == CU_STREAM_WRITE_VALUE_DEFAULT);
    return check_word(operation);
  case CU_STREAM_MEM_OP_BARRIER:
    REQUIRE(operation->memoryBarrier.flags <= CU_STREAM_MEMORY_BARRIER_TYPE_GPU);
    return CUDA_SUCCESS;
  case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES: return UNSUPPORTED("CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES");
  case CU_STREAM_MEM_OP_ATOMIC_REDUCTION: return UNSUPPORTED("CU_STREAM_MEM_OP_ATOMIC_REDUCTION");
  default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult memory_operations_check(unsigned count, const CUstreamBatchMemOpParams *operations, unsigned flags) {
  REQUIRE(flags == 0 && count <= MAX_BATCH && (operations || count == 0));
  for (unsigned i = 0; i < count; i++) TRY(check(&operations[i]));
  return CUDA_SUCCESS;
}

#define WAIT_KERNEL(bits)                                                                                              \
  ".visible .entry zluda_wait_" #bits "(.param .u64 address, .param .s" #bits " value) {\n"                            \
  "  .reg .u64 a; .reg .s" #bits " wanted, lead; .reg .pred is_behind;\n"                                              \
  "  ld.param.u64 a, [address];\n"                                                                                     \
  "  ld.param.s" #bits " wanted, [value];\n"                                                                           \
  "again:\n"                                                                                                           \
  "  ld.acquire.sys.global.s" #bits " lead, [a];\n"                                                                    \
  "  sub.s" #bits " lead, lead, wanted;\n"                                                                             \
  "  setp.lt.s" #bits " is_behind, lead, 0;\n"                                                                         \
  "  @is_behind bra again;\n"                                                                                          \
  "}\n"

static const char wait_kernels[] = ".version 7.0\n.target sm_80\n.address_size 64\n" WAIT_KERNEL(32) WAIT_KERNEL(64);

static CUresult find_wait_kernel(const char *name, CUkernel *kernel) {
  static CUlibrary library;
  if (!library) TRY(cuLibraryLoadData(&library, wait_kernels, NULL, NULL, 0, NULL, NULL, 0));
  return cuLibraryGetKernel(kernel, library, name);
}

typedef struct {
  Context *context;
  hipStream_t stream;
  CUdeviceptr address;
  bool is_wide;
} Word;

static CUresult wait_in_kernel(Word word, uint64_t value) {
  static Lock lock = LOCK_INITIALIZER;
  CUkernel kernel = NULL;
  Function *function = NULL;
  Arguments arguments;
  CUdeviceptr address = 0;
  Launch launch = {{1, 1, 1}, {1, 1, 1}, .params = (void *[]){&address, &value}};
  TRY(cuPointerGetAttribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, word.address));
  TRY(LOCKED(&lock, find_wait_kernel(word.is_wide ? "zluda_wait_64" : "zluda_wait_32", &kernel)));
  TRY(function_resolve(kernel, word.context, &function));
  TRY(launch_prepare(function, &launch, 0, &arguments));
  return launch_dispatch(&launch, word.stream, &arguments);
}

/* The comparisons have the same numbers in HIP. */
static CUresult wait_in_hip(Word word, unsigned comparison, uint64_t value, uint64_t mask) {
  void *address = as_pointer(word.address);
  return word.is_wide ? HIP(hipStreamWaitValue64, word.stream, address, value, comparison, mask)
                      : HIP(hipStreamWaitValue32, word.stream, address, (uint32_t)value, comparison, (uint32_t)mask);
}

/* CUDA compares by the sign of the difference, so that a counter may wrap around, and HIP compares unsigned numbers.
   For a value in the first quarter of the range, it is enough to wait first until the word is not negative. That needs
   no compiler. */
static CUresult wait_until_at_least(Word word, uint64_t value) {
  uint64_t sign = UINT64_C(1) << (word.is_wide ? 63 : 31);
  if (value >= sign / 2) return wait_in_kernel(word, value);
  TRY(wait_in_hip(word, hipStreamWaitValueEq, 0, sign));
  return wait_in_hip(word, hipStreamWaitValueGte, value, UINT64_MAX);
}

static CUresult queue(Context *context, hipStream_t stream, const CUstreamBatchMemOpParams *operation) {
  /* HIP puts a barrier before every write, and nothing else of a batch can be observed. */
  if (operation->operation == CU_STREAM_MEM_OP_BARRIER) return CUDA_SUCCESS;
  Word word = {context, stream, operation->waitValue.address, is_wide(operation->operation)};
  uint64_t value = word.is_wide ? operation->waitValue.value64 : (uint32_t)operation->waitValue.value64;
  if (is_wait(operation->operation)) {
    unsigned comparison = operation->waitValue.flags;
    return comparison == CU_STREAM_WAIT_VALUE_GEQ ? wait_until_at_least(word, value)
                                                  : wait_in_hip(word, comparison, value, UINT64_MAX);
  }
  return word.is_wide ? HIP(hipStreamWriteValue64, stream, as_pointer(word.address), value, 0)
                      : HIP(hipStreamWriteValue32, stream, as_pointer(word.address), (uint32_t)value, 0);
}

CUresult memory_operations_queue(Context *context, hipStream_t stream, unsigned count,
                                 const CUstreamBatchMemOpParams *operations) {
  for (unsigned i = 0; i < count; i++) TRY(queue(context, stream, &operations[i]));
  return CUDA_SUCCESS;
}

CUresult cuStreamBatchMemOp_v2(CUstream handle, unsigned count, CUstreamBatchMemOpParams *operations, unsigned flags) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  TRY(memory_operations_check(count, operations, flags));
  if (stream_is_capturing(stream)) {
    CUDA_BATCH_MEM_OP_NODE_PARAMS node = {stream->context->handle, count, operations, flags};
    return capture_node(stream, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, &node, NULL);
  }
  return memory_operations_queue(stream->context, stream->hip, count, operations);
}

static CUresult operate(CUstream stream, CUstreamBatchMemOpType type, CUdeviceptr address, uint64_t value,
                        unsigned flags) {
  CUstreamBatchMemOpParams operation = {.waitValue = {type, address, value, flags, 0}};
  return cuStreamBatchMemOp_v2(stream, 1, &operation, 0);
}

CUresult cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return operate(stream, CU_STREAM_MEM_OP_WAIT_VALUE_32, address, value, flags);
}

CUresult cuStreamWaitValue64_v2(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return operate(stream, CU_STREAM_MEM_OP_WAIT_VALUE_64, address, value, flags);
}

CUresult cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return operate(stream, CU_STREAM_MEM_OP_WRITE_VALUE_32, address, value, flags);
}

CUresult cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return operate(stream, CU_STREAM_MEM_OP_WRITE_VALUE_64, address, value, flags);
}
