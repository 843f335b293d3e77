/* A stream's waits and writes on a word of memory. HIP runs each as a kernel of one thread, on any memory that it has
 * allocated, mapped or registered. HIP 6 does not capture them: it queues them at once, whatever the stream's state. */
#include "hip/memory.h"
#include "hip/stream.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 100 };

typedef struct {
  uint64_t address, value, mask;
  unsigned size, comparison;
} Operation;

static void *word_of(const Operation *operation, unsigned access) {
  Region region;
  uint64_t address = operation->address;
  if (!region_find(address, &region) || !(region.flags & access) || address % operation->size ||
      address + operation->size > region.address + region.size)
    fatal("a stream waits on or writes 0x%" PRIx64 ", which is freed, misaligned or not accessible", address);
  return region.bytes + (address - region.address);
}

static bool holds(const Operation *wait) {
  void *word = word_of(wait, READABLE);
  uint64_t found = wait->size == 4 ? atomic_load((_Atomic uint32_t *)word) : atomic_load((_Atomic uint64_t *)word);
  switch (wait->comparison) {
  case hipStreamWaitValueGte: return (found & wait->mask) >= wait->value;
  case hipStreamWaitValueEq: return (found & wait->mask) == wait->value;
  case hipStreamWaitValueAnd: return found & wait->mask & wait->value;
  default: return ((found | wait->value) & wait->mask) != wait->mask;
  }
}

static void wait_for_value(void *wait) {
  while (!holds(wait)) {
    release_all_streams();
    usleep(POLL_MICROSECONDS);
  }
}

static void write_value(void *task) {
  const Operation *write = task;
  void *word = word_of(write, WRITABLE);
  if (write->size == 4)
    atomic_store((_Atomic uint32_t *)word, (uint32_t)write->value);
  else
    atomic_store((_Atomic uint64_t *)word, write->value);
}

static hipError_t queue(hipStream_t stream, hipHostFn_t perform, Operation operation) {
  ENTER();
  REQUIRE(operation.address, hipErrorInvalidValue);
  TRY(resolve_stream(&stream));
  REQUIRE(allocation_at((void *)operation.address), hipErrorInvalidValue);
  REQUIRE(operation.comparison <= hipStreamWaitValueNor, hipErrorInvalidValue);
  size_t size = sizeof operation;
  enqueue(stream, (Work){hipGraphNodeTypeHost, duplicate(&operation, size), size,
                         .only_waits = perform == wait_for_value, .host.fn = perform});
  return hipSuccess;
}

hipError_t hipStreamWaitValue32(hipStream_t stream, void *address, uint32_t value, unsigned flags, uint32_t mask) {
  return queue(stream, wait_for_value, (Operation){(uintptr_t)address, value, mask, sizeof value, flags});
}

hipError_t hipStreamWaitValue64(hipStream_t stream, void *address, uint64_t value, unsigned flags, uint64_t mask) {
  return queue(stream, wait_for_value, (Operation){(uintptr_t)address, value, mask, sizeof value, flags});
}

hipError_t hipStreamWriteValue32(hipStream_t stream, void *address, uint32_t value, unsigned flags) {
  (void)flags;
  return queue(stream, write_value, (Operation){(uintptr_t)address, value, .size = sizeof value});
}

hipError_t hipStreamWriteValue64(hipStream_t stream, void *address, uint64_t value, unsigned flags) {
  (void)flags;
  return queue(stream, write_value, (Operation){(uintptr_t)address, value, .size = sizeof value});
}
