#include "services/channel.h"

#include "driver/memory/allocations.h"

#include <stdlib.h>
#include <string.h>

/* A record's first word is its length, written last. Every word outside a record is zero. */
typedef struct Ring {
  _Atomic uint32_t consumed, has_lost;
  _Alignas(64) _Atomic uint64_t words[];
} Ring;

/* It is never held across a call to HIP, which could be waiting for a host callback that prints. */
static Lock lock = LOCK_INITIALIZER;

CUresult channel_open(Channel *channel, Context *context, CUdeviceptr block, size_t bytes) {
  uint32_t capacity = (uint32_t)(bytes / sizeof(uint64_t)), words = 1;
  while (words < capacity) words *= 2;
  size_t size = sizeof(Ring) + words * sizeof(uint64_t);
  void *ring = NULL;
  TRY(HIP(hipHostMalloc, &ring, size, hipHostMallocMapped | hipHostMallocCoherent));
  memset(ring, 0, size);

  ChannelBlock fresh = {.ring = (uintptr_t)ring, .capacity = capacity, .mask = words - 1};
  CUresult status = internal_upload(context, block, &fresh, sizeof fresh);
  void *unused = ring;
  if (status == CUDA_SUCCESS) {
    lock_acquire(&lock);
    unused = channel->ring;
    channel->ring = ring;
    channel->capacity = capacity;
    channel->mask = fresh.mask;
    lock_release(&lock);
  }
  if (unused) hip.hipHostFree(unused);
  return status;
}

void channel_close(Channel *channel) {
  if (channel->ring) hip.hipHostFree(channel->ring);
}

/* Moves the next record out of the ring, with a zero word after it that ends any string. Null if there is none. */
static uint64_t *take_record(Channel *channel, size_t *length) {
  Ring *ring = channel->ring;
  uint32_t start = ring->consumed;
  *length = ring->words[start & channel->mask];
  uint64_t *words = *length > 0 && *length <= channel->capacity ? calloc(*length + 1, sizeof *words) : NULL;
  if (!words) return NULL;
  for (size_t i = 0; i < *length; i++) {
    _Atomic uint64_t *word = &ring->words[(start + i) & channel->mask];
    words[i] = atomic_load_explicit(word, memory_order_relaxed);
    atomic_store_explicit(word, 0, memory_order_relaxed);
  }
  ring->consumed = start + (uint32_t)*length;
  return words;
}

bool channel_drain(Channel *channel, void (*print)(Record record, FILE *file), FILE *file) {
  lock_acquire(&lock);
  size_t total = 0, length = 0;
  /* One lap at most, or a kernel that goes on printing would hold the caller for ever. */
  for (uint64_t *words = NULL; total < channel->capacity && (words = take_record(channel, &length)); total += length) {
    print((Record){words + 1, words + length}, file);
    free(words);
  }
  if (total > 0) {
    channel->was_used = true;
    fflush(file);
  }
  bool has_lost = channel->ring && channel->ring->has_lost;
  if (has_lost) channel->ring->has_lost = 0;
  lock_release(&lock);
  return !has_lost;
}
