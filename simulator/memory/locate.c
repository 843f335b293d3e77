/* Addressing and bounds. */
#include "memory/access.h"

#include <inttypes.h>

/* As LOAD_PADDING, for LDS and scratch. */
enum { LOCAL_PADDING = 16 };

static const char *const VERBS[] = {[LOAD] = "load", [STORE] = "store", [ATOMIC] = "atomic"};

/* How many offsets an access of this size may start at. */
INLINE uint64_t valid_starts(uint64_t extent, unsigned size, Action action, unsigned padding) {
  uint64_t end = action == LOAD ? round_up(extent, padding) : extent;
  return end < size ? 0 : smaller(extent, end - size + 1);
}

INLINE uint64_t valid_starts_in(const Region *region, unsigned size, Action action) {
  if (!(region->flags & (action == LOAD ? READABLE : WRITABLE))) return 0;
  uint64_t lead = region->address % LOAD_PADDING,
           starts = valid_starts(lead + region->size, size, action, LOAD_PADDING);
  return starts > lead ? starts - lead : 0;
}

const Region *locate_global(Wave *wave, uint64_t address, unsigned size, Action action) {
  const Region *region = region_cache_find(wave->regions, address);
  if (region && !(region->flags & (action == LOAD ? READABLE : WRITABLE)))
    fault(wave, "the %s at 0x%" PRIx64 " is in memory that does not allow it", VERBS[action], address);
  if (!region || address - region->address >= valid_starts_in(region, size, action))
    fault(wave, "the %u-byte %s at 0x%" PRIx64 " is outside every allocation", size, VERBS[action], address);
  wave->progress.read_host |= (region->flags & ON_HOST) != 0;
  return region;
}

/* Quick when all lanes are in the region of the first, as they nearly always are. */
INLINE void locate_addresses(Wave *wave, const Transfer *transfer, const uint64_t *restrict addresses, LaneMask lanes,
                             Located *restrict located) {
  while (lanes) {
    const Region *region = locate_global(wave, addresses[__builtin_ctz(lanes)], transfer->bytes, transfer->action);
    uintptr_t distance = (uintptr_t)region->bytes - region->address;
    uint64_t start = region->address, starts = valid_starts_in(region, transfer->bytes, transfer->action), inside = 0;
    EACH_LANE(lane) {
      uint64_t found = addresses[lane] - start < starts ? UINT64_MAX : 0;
      located->at[lane] = ((addresses[lane] + distance) & found) | (located->at[lane] & ~found);
      inside |= LANE_BIT[lane] & found;
    }
    if (region->flags & ON_HOST) located->on_host |= (LaneMask)inside & lanes;
    if (region->flags & WRITABLE) located->cached |= (LaneMask)inside & lanes;
    lanes &= ~(LaneMask)inside;
  }
}

INLINE void locate_offsets(const Wave *wave, const Transfer *transfer, Space space, const uint32_t *restrict offsets,
                           LaneMask lanes, Located *restrict located) {
  uint32_t extent = space == LDS ? wave->block->lds_size : wave->scratch_size;
  uint32_t starts = (uint32_t)valid_starts(extent, transfer->bytes, transfer->action, LOCAL_PADDING);
  LaneMask outside = 0;
  EACH_LANE(lane) outside |= offsets[lane] >= starts ? LANE_BIT[lane] : 0;
  if (outside & lanes)
    fault(wave, "the %u-byte %s at offset %u is beyond the kernel's %u bytes of %s", transfer->bytes,
          VERBS[transfer->action], offsets[__builtin_ctz(outside & lanes)], extent, space == LDS ? "LDS" : "scratch");

  uint32_t stride = space == LDS ? 0 : wave->scratch_stride;
  uintptr_t base = (uintptr_t)(space == LDS ? wave->block->lds : wave->scratch) + (uintptr_t)first_lane(wave) * stride;
  if (lanes == active_lanes(wave))
    EACH_LANE(lane) located->at[lane] = base + (lane * stride + offsets[lane]);
  else
    EACH_LANE_OF(lanes, lane) located->at[lane] = base + (lane * stride + offsets[lane]);
  if (space == LDS) located->in_lds = lanes;
}

static void require_flat_scratch(const Wave *wave) {
  if (sgpr_pair(wave, FLAT_SCRATCH) != wave->scratch_address)
    fault(wave, "FLAT_SCRATCH has not been set to the wave's scratch");
}

/* The aperture is chosen lane by lane, before the instruction's offset is added. */
INLINE LaneMask locate_apertures(Wave *wave, const MemoryInstruction *in, const uint32_t *offsets, Located *located) {
  const uint32_t *high = wave->vgpr[in->address.index + 1];
  LaneMask shared = 0, private = 0;
  EACH_LANE(lane) {
    shared |= high[lane] == SHARED_APERTURE ? LANE_BIT[lane] : 0;
    private |= high[lane] == PRIVATE_APERTURE ? LANE_BIT[lane] : 0;
  }
  shared &= active_lanes(wave);
  private &= active_lanes(wave);
  if (shared) locate_offsets(wave, in->transfer, LDS, offsets, shared, located);
  if (private) {
    if (in->transfer->action == ATOMIC) fault(wave, "hardware has no atomics on scratch");
    require_flat_scratch(wave);
    locate_offsets(wave, in->transfer, SCRATCH, offsets, private, located);
  }
  return active_lanes(wave) & ~shared & ~private;
}

/* The only buffer that is simulated is the kernel's scratch, whose descriptor interleaves the lanes' dwords. Returns
 * the offset within a lane's scratch that the descriptor's base and the scalar offset amount to. */
static uint32_t buffer_scratch_offset(const Wave *wave, const MemoryInstruction *in) {
  const uint32_t *descriptor = &wave->sgpr[in->base.index];
  if (descriptor[1] >> 16 != SCRATCH_DESCRIPTOR_WORD1 >> 16 ||
      descriptor[3] != scratch_descriptor_word3(wave->generation))
    fault(wave, "buffers other than the kernel's scratch are not simulated");
  uint64_t base = sgpr_pair(wave, in->base.index) & low_bits(48);
  uint64_t distance = base + (uint32_t)scalar_value(wave, &in->extra_offset) - wave->scratch_address;
  if (distance > UINT32_MAX || distance % (4UL * lanes_in(wave)))
    fault(wave, "the buffer is not at a dword of the wave's scratch");
  return (uint32_t)distance / lanes_in(wave);
}

VECTORISED static void locate_lanes(Wave *wave, const MemoryInstruction *in, int32_t offset,
                                    Located *restrict located) {
  static const Register ZEROS;
  const uint32_t *low = in->address.kind == VGPR ? wave->vgpr[in->address.index] : ZEROS;
  uint64_t base =
      (in->space == BUFFER ? buffer_scratch_offset(wave, in) : scalar_value(wave, &in->base)) + (uint64_t)offset;
  uint32_t lane_step = in->adds_lane ? 4 : 0;
  if (in->space == LDS && in->adds_lane) base &= 0xffff;
  base += (uint64_t)first_lane(wave) * lane_step;
  Register offsets;
  EACH_LANE(lane) offsets[lane] = low[lane] + (uint32_t)base + lane * lane_step;
  located->in_lds = located->on_host = located->cached = 0;

  LaneMask lanes = active_lanes(wave);
  if (in->space == SCRATCH && lanes) require_flat_scratch(wave);
  if (in->space != GLOBAL && in->space != FLAT) {
    locate_offsets(wave, in->transfer, in->space, offsets, lanes, located);
    return;
  }
  const uint32_t *high = in->address.count == 2 ? wave->vgpr[in->address.index + 1] : ZEROS;
  uint64_t addresses[LANES];
  EACH_LANE(lane) addresses[lane] = ((low[lane] + lane * lane_step) | (uint64_t)high[lane] << 32) + base;
  memset(located->at, 0, sizeof located->at);
  if (in->space == FLAT) lanes = locate_apertures(wave, in, offsets, located);
  locate_addresses(wave, in->transfer, addresses, lanes, located);
}

void locate(Wave *wave, const MemoryInstruction *in, int32_t offset, Located *located) {
  locate_lanes(wave, in, offset, located);
}
