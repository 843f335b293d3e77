/* Moves data between registers and located memory. */
#include "memory/access.h"

/* Each is one host access, so that another block never sees half of an aligned store. */
typedef uint16_t Short __attribute__((aligned(1)));
typedef uint32_t Word __attribute__((aligned(1)));
typedef uint64_t Pair __attribute__((aligned(1)));
typedef uint32_t Quad __attribute__((vector_size(16), aligned(1)));

#define AT(Item) (*(volatile Item *)located->at[lane]) // NOLINT(bugprone-macro-parentheses)

static void load_small(const MemoryInstruction *in, const Located *located, LaneMask lanes, uint32_t *to) {
  const Transfer *transfer = in->transfer;
  unsigned flags = transfer->flags, shift = flags & HIGH_HALF ? 16 : 0;
  uint32_t sign = flags & SIGNED ? 1U << (8 * transfer->bytes - 1) : 0;
  uint32_t field = flags & (LOW_HALF | HIGH_HALF) ? 0xffffU << shift : UINT32_MAX;
  uint32_t kept = in->result.flags & CLEAR_REST ? 0 : ~field;
  EACH_LANE_OF(lanes, lane) {
    uint32_t value = transfer->bytes == 1 ? AT(uint8_t) : AT(Short);
    to[lane] = (to[lane] & kept) | (((value ^ sign) - sign) << shift & field);
  }
}

static void load(const MemoryInstruction *in, const Located *located, LaneMask lanes, Register *to) {
  switch (in->transfer->bytes) {
  case 4: EACH_LANE_OF(lanes, lane) to[0][lane] = AT(Word); break;
  case 8:
    EACH_LANE_OF(lanes, lane) {
      uint64_t value = AT(Pair);
      to[0][lane] = (uint32_t)value;
      to[1][lane] = (uint32_t)(value >> 32);
    }
    break;
  case 12: EACH_LANE_OF(lanes, lane) for (unsigned i = 0; i < 3; i++) to[i][lane] = (&AT(Word))[i]; break;
  case 16:
    EACH_LANE_OF(lanes, lane) {
      Quad value = AT(Quad);
      to[0][lane] = value[0], to[1][lane] = value[1], to[2][lane] = value[2], to[3][lane] = value[3];
    }
    break;
  default: load_small(in, located, lanes, to[0]); break;
  }
}

/* Returns nonzero if memory changed. */
static uint64_t store(const Transfer *transfer, const Located *located, LaneMask lanes, Register *from) {
  uint64_t changed = 0;
  unsigned shift = transfer->flags & HIGH_HALF ? 16 : 0;
#define STORE_EACH(Item, place, value)                                                                                 \
  EACH_LANE_OF(lanes, lane) {                                                                                          \
    Item item = (Item)(value);                                                                                         \
    changed |= (place) ^ item;                                                                                         \
    (place) = item;                                                                                                    \
  }
  switch (transfer->bytes) {
  case 1: STORE_EACH(uint8_t, AT(uint8_t), from[0][lane] >> shift) break;
  case 2: STORE_EACH(uint16_t, AT(Short), from[0][lane] >> shift) break;
  case 4: STORE_EACH(uint32_t, AT(Word), from[0][lane]) break;
  case 8: STORE_EACH(uint64_t, AT(Pair), from[0][lane] | (uint64_t)from[1][lane] << 32) break;
  case 12:
    for (unsigned i = 0; i < 3; i++) STORE_EACH(uint32_t, (&AT(Word))[i], from[i][lane])
    break;
  default:
    EACH_LANE_OF(lanes, lane) {
      Quad value = {from[0][lane], from[1][lane], from[2][lane], from[3][lane]}, difference = AT(Quad) ^ value;
      changed |= difference[0] | difference[1] | difference[2] | difference[3];
      AT(Quad) = value;
    }
    break;
  }
  return changed;
}

static uint64_t lane_operand(const Wave *wave, const Operand *operand, unsigned bytes, unsigned lane) {
  if (operand->kind != VGPR) return 0;
  uint64_t low = wave->vgpr[operand->index][lane];
  return bytes == 4 ? low : low | (uint64_t)wave->vgpr[operand->index + 1][lane] << 32;
}

static bool exchange_if_still(uintptr_t at, unsigned bytes, uint64_t old, uint64_t value) {
  return bytes == 4 ? __sync_bool_compare_and_swap((uint32_t *)at, (uint32_t)old, (uint32_t)value)
                    : __sync_bool_compare_and_swap((uint64_t *)at, old, value);
}

static void update(Wave *wave, const MemoryInstruction *in, const Located *located) {
  const Transfer *transfer = in->transfer;
  const Generation *generation = wave->generation;
  if (located->on_host && transfer->flags & NEEDS_DEVICE_MEMORY && (!generation->remote_atomics || in->system_scope))
    fault(wave, "hardware may silently drop this atomic on fine-grained memory");

  const AtomicMode in_lds = {&wave->floats, wave->floats.flush_input[0], wave->floats.flush_output[0]};
  const AtomicMode elsewhere = {&wave->floats, generation->atomic_add_flushes, false};
  unsigned bytes = transfer->bytes;
  EACH_LANE_OF(active_lanes(wave), lane) {
    if (located->at[lane] % bytes) fault(wave, "the %u-byte atomic is not aligned", bytes);
    uint64_t data = lane_operand(wave, &in->data[0], bytes, lane),
             other = lane_operand(wave, &in->data[1], bytes, lane);
    uint64_t old, value;
    do {
      old = bytes == 4 ? AT(uint32_t) : AT(uint64_t);
      value =
          transfer->combine(old, data, other, located->in_lds >> lane & 1 ? &in_lds : &elsewhere) & low_bits(8 * bytes);
    } while (!exchange_if_still(located->at[lane], bytes, old, value));
    wave->progress.changed_memory |= old != value;
    for (unsigned i = 0; i < in->result.count; i++) wave->vgpr[in->result.index + i][lane] = (uint32_t)(old >> 32 * i);
  }
}

static void move(Wave *wave, const MemoryInstruction *in, const Located *located, unsigned part) {
  const Transfer *transfer = in->transfer;
  if (transfer->action == LOAD)
    load(in, located, active_lanes(wave), &wave->vgpr[in->result.index + part * transfer->bytes / 4]);
  else if (transfer->action == STORE)
    wave->progress.changed_memory |=
        store(transfer, located, active_lanes(wave), &wave->vgpr[in->data[part].index]) != 0;
  else
    update(wave, in, located);
}

/* Points each lane at a copy of what the caches give it, since the next lane's line may displace its own. */
static void read_caches(Wave *wave, const MemoryInstruction *in, Located *located, Quad copies[LANES]) {
  unsigned size = in->transfer->bytes;
  const uint8_t *line = NULL;
  uintptr_t line_start = 0;
  EACH_LANE_OF(located->cached, lane) {
    uintptr_t address = located->at[lane], offset = address % CACHE_LINE;
    located->at[lane] = (uintptr_t)&copies[lane];
    if (in->cache_level != UNIT_LEVEL || offset + size > CACHE_LINE) {
      cache_read(&wave->vector_caches, in->cache_level, address, size, (uint8_t *)&copies[lane]);
      line = NULL;
      continue;
    }
    /* The fast path: most lanes of a load share a line. Copying a whole Quad is one move, and Cache leaves room to read
     * past its last line. */
    if (!line || line_start != address - offset)
      line = cache_fetch(&wave->vector_caches, UNIT_LEVEL, line_start = address - offset);
    memcpy(&copies[lane], line + offset, sizeof(Quad));
  }
}

/* Lanes that follow one another in memory make one write. */
static void write_caches(Wave *wave, unsigned size, const Located *located) {
  uintptr_t start = 0, end = 0;
  EACH_LANE_OF(located->cached, lane) {
    if (located->at[lane] != end) {
      cache_note_write(&wave->vector_caches, start, (unsigned)(end - start));
      start = located->at[lane];
    }
    end = located->at[lane] + size;
  }
  cache_note_write(&wave->vector_caches, start, (unsigned)(end - start));
}

enum { REACHED_LDS = 1, REACHED_OTHER = 2 };

/* A flat access counts as both kinds. Its result waits on the counter of each space that a lane reached. GFX9 counts
 * stores along with loads. */
static void count(Wave *wave, const MemoryInstruction *in, unsigned reached) {
  Counters *counters = &wave->counters;
  Span none = {0, 0};
  if (in->space == LDS || in->space == FLAT)
    counters_issue(counters, &counters->shared, in->space == LDS || reached & REACHED_LDS ? in->loaded : none);
  if (in->space != LDS && (in->loaded.count || wave->generation->gfx9))
    counters_issue(counters, &counters->vector, in->space != FLAT || reached & REACHED_OTHER ? in->loaded : none);
  if (in->loaded.count && (in->space == GLOBAL || (in->space == FLAT && reached & REACHED_OTHER)))
    counters_note_round_trip(counters);
  if (in->coherent) wave_note_poll(wave);
}

void execute_transfer(Wave *wave, const Instruction *instruction) {
  const MemoryInstruction *in = &instruction->memory;
  unsigned reached = 0;
  EACH_HALF(wave) {
    Located located;
    Quad copies[LANES];
    locate(wave, in, in->offsets[0], &located);
    if (in->transfer->action == LOAD) read_caches(wave, in, &located, copies);
    move(wave, in, &located, 0);
    if (in->transfer->action != LOAD && located.cached) write_caches(wave, in->transfer->bytes, &located);
    reached |= (located.in_lds ? REACHED_LDS : 0) | (active_lanes(wave) & ~located.in_lds ? REACHED_OTHER : 0);
  }
  count(wave, in, reached);
}

void execute_two_addresses(Wave *wave, const Instruction *instruction) {
  const MemoryInstruction *in = &instruction->memory;
  EACH_HALF(wave) {
    Located first, second;
    locate(wave, in, in->offsets[0], &first);
    locate(wave, in, in->offsets[1], &second);
    move(wave, in, &first, 0);
    move(wave, in, &second, 1);
  }
  count(wave, in, REACHED_LDS);
}

static void step_counter(Wave *wave, const MemoryInstruction *in, int direction) {
  Word *counter = NULL;
  EACH_HALF(wave) {
    if (!active_lanes(wave)) continue;
    Located located;
    locate(wave, in, in->offsets[0], &located);
    counter = (Word *)located.at[__builtin_ctz(active_lanes(wave))];
    EACH_LANE_OF(active_lanes(wave), lane) wave->vgpr[in->result.index][lane] = *counter;
  }
  if (counter) *counter += (uint32_t)(direction * __builtin_popcountll(active_in_wave(wave)));
  wave->progress.changed_memory |= counter != NULL;
  count(wave, in, REACHED_LDS);
}

void execute_append(Wave *wave, const Instruction *in) { step_counter(wave, &in->memory, 1); }
void execute_consume(Wave *wave, const Instruction *in) { step_counter(wave, &in->memory, -1); }
