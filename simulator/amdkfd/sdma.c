/* The SDMA engine, through which ROCr copies between the host and a GPU. The packets' layouts are those of ROCr's
 * sdma_registers.h. */
#include "amdkfd/events.h"
#include "amdkfd/queue.h"
#include "machine/address_space.h"

enum {
  NOP = 0,
  COPY = 1,
  FENCE = 5,
  TRAP = 6,
  POLL = 8,
  ATOMIC_ADD = 10,
  FILL = 11,
  TIMESTAMP = 13,
  CACHE_CONTROL = 17
};
enum { LINEAR = 0, BOX = 4, COUNT_BITS = 30 };

static uint64_t pair(const uint32_t *words) { return words[0] | (uint64_t)words[1] << 32; }

/* The widths of a box's fields, which RDNA 4 has raised. */
typedef struct {
  unsigned across, deep, pitch_start;
} BoxFields;

/* One end of a box, in bytes. */
typedef struct {
  uint64_t start, pitch, slice;
} BoxEnd;

static BoxEnd box_end(const uint32_t *words, BoxFields bits, uint64_t element) {
  uint64_t pitch = ((words[3] >> bits.pitch_start) + UINT64_C(1)) * element, slice = (words[4] + UINT64_C(1)) * element;
  uint64_t x = bit_field(words[2], 0, bits.across), y = bit_field(words[2], 16, bits.across),
           z = bit_field(words[3], 0, bits.deep);
  return (BoxEnd){pair(words) + x * element + y * pitch + z * slice, pitch, slice};
}

/* The packet gives each length less one. */
static void copy_box(const UserQueue *queue, const uint32_t *words) {
  BoxFields bits =
      queue->gpu->target->generation->cache_policy == BY_SCOPE ? (BoxFields){16, 14, 16} : (BoxFields){14, 11, 13};
  uint64_t element = 1U << (words[0] >> 29), width = (bit_field(words[11], 0, bits.across) + 1) * element;
  BoxEnd from = box_end(words + 1, bits, element), to = box_end(words + 6, bits, element);
  for (uint64_t z = 0; z <= bit_field(words[12], 0, bits.deep); z++)
    for (uint64_t y = 0; y <= bit_field(words[11], 16, bits.across); y++)
      queue_copy(queue, to.start + z * to.slice + y * to.pitch, from.start + z * from.slice + y * from.pitch, width);
}

static void *operand(const UserQueue *queue, const uint32_t *words, unsigned rights) {
  return queue_locate(queue, pair(words + 1), rights, "the operand of an SDMA packet");
}

/* ROCr polls memory only for equality. It polls a register, which is left out here, to flush the host's writes. */
static bool poll_memory(const UserQueue *queue, const uint32_t *words) {
  if (!bit_field(words[0], 31, 1)) return true;
  AWAIT(queue, (*(_Atomic uint32_t *)operand(queue, words, READABLE) & words[4]) == words[3]);
  return true;
}

/* Returns the packet's length in words, or zero if the queue has ended. */
static unsigned execute(const UserQueue *queue, const uint32_t *words) {
  switch (bit_field(words[0], 0, 8)) {
  case NOP: return 1 + bit_field(words[0], 16, 14);
  case COPY:
    if (bit_field(words[0], 8, 8) == BOX) return copy_box(queue, words), 13;
    if (bit_field(words[0], 8, 8) != LINEAR) break;
    queue_copy(queue, pair(words + 5), pair(words + 3), bit_field(words[1], 0, COUNT_BITS) + UINT64_C(1));
    return 7;
  case FILL:
    queue_fill(queue, pair(words + 1), words[3], round_up(bit_field(words[4], 0, COUNT_BITS) + UINT64_C(1), 4));
    return 5;
  case FENCE: *(_Atomic uint32_t *)operand(queue, words, WRITABLE) = words[3]; return 4;
  case ATOMIC_ADD: *(_Atomic uint64_t *)operand(queue, words, WRITABLE) += pair(words + 3); return 8;
  case TIMESTAMP: *(_Atomic uint64_t *)operand(queue, words, WRITABLE) = gpu_ticks(); return 3;
  case TRAP: event_set(bit_field(words[1], 0, 28)); return 2;
  case POLL: return poll_memory(queue, words) ? 6 : 0;
  case CACHE_CONTROL: return 5;
  default: break;
  }
  fatal("the SDMA packet 0x%x is not emulated", words[0]);
}

/* No packet wraps round the ring: ROCr pads its end with no-ops. */
static bool run_packet(UserQueue *queue) {
  uint64_t at = *queue->read_pointer;
  AWAIT(queue, !queue->is_paused && *queue->doorbell > at);
  unsigned length = execute(queue, (const uint32_t *)(queue->ring + at % queue->ring_size));
  *queue->read_pointer = at + length * sizeof(uint32_t);
  return length > 0;
}

void run_sdma_engine(UserQueue *queue) {
  while (run_packet(queue)) continue;
}
