#include "amdkfd/queue.h"
#include "machine/address_space.h"

#include <inttypes.h>
#include <unistd.h>

enum { FIRST_NAP_MICROSECONDS = 20, LONGEST_NAP_MICROSECONDS = 2000 };

bool queue_nap(const UserQueue *queue, unsigned naps) {
  usleep((useconds_t)smaller(FIRST_NAP_MICROSECONDS + 2 * (uint64_t)naps, LONGEST_NAP_MICROSECONDS));
  return !queue->is_ending;
}

/* Also cuts `*size` down to the bytes that follow each other there. */
static uint8_t *locate(const UserQueue *queue, uint64_t address, uint64_t *size, unsigned rights, const char *purpose) {
  Region region;
  if (!region_find(address, &region) || (region.flags & rights) != rights ||
      !(region.access_mask & gpu_bit(queue->gpu)))
    fatal("%s at 0x%" PRIx64 " is outside the memory that the GPU may use for it", purpose, address);
  *size = smaller(*size, region.address + region.size - address);
  return region.bytes + (address - region.address);
}

uint8_t *queue_locate(const UserQueue *queue, uint64_t address, unsigned rights, const char *purpose) {
  return locate(queue, address, &(uint64_t){1}, rights, purpose);
}

void queue_copy(const UserQueue *queue, uint64_t to, uint64_t from, uint64_t size) {
  for (uint64_t done = 0, step; done < size; done += step) {
    step = size - done;
    uint8_t *target = locate(queue, to + done, &step, WRITABLE, "a copy's target");
    const uint8_t *source = locate(queue, from + done, &step, READABLE, "a copy's source");
    memmove(target, source, step);
  }
}

void queue_fill(const UserQueue *queue, uint64_t to, uint32_t word, uint64_t size) {
  for (uint64_t done = 0, step; done < size; done += step) {
    step = size - done;
    uint8_t *target = locate(queue, to + done, &step, WRITABLE, "a fill");
    for (uint64_t at = 0; at < step; at += sizeof word) memcpy(target + at, &word, smaller(sizeof word, step - at));
  }
}
