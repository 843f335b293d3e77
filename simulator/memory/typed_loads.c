/* buffer_load_format, from a linear buffer of records. The manuals' "Buffer Resource" describes its four words. */
#include "memory/access.h"

#include <inttypes.h>

typedef enum { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT } NumberFormat;

/* GFX9 numbers each data format. RDNA numbers each pair of formats, in runs that start with UNORM, or for words with
 * UINT. */
static const struct DataFormat {
  uint8_t bytes, channels, gfx9, gfx10, gfx11;
} DATA_FORMATS[] = {
    {1, 1, 1, 1, 1},    {2, 1, 2, 7, 7},    {1, 2, 3, 14, 14},  {4, 1, 4, 20, 20},  {2, 2, 5, 23, 23},
    {1, 4, 10, 56, 42}, {4, 2, 11, 62, 48}, {2, 4, 12, 65, 51}, {4, 3, 13, 72, 58}, {4, 4, 14, 75, 61},
};

enum { FORMAT_SHIFT = 12, GFX9_FLOAT = 7, RESOURCE_LEVEL = 1 << 24, SELECT_FIRST = 4 };

typedef struct {
  unsigned bytes, channels;
  NumberFormat number;
} Element;

static Element element_of(const Wave *wave, uint32_t word) {
  BufferFormats numbering = wave->generation->buffer_formats;
  /* Every bit above the format must be clear, but for the one that RDNA 1 and 2 require. */
  unsigned format = (word ^ (numbering == GFX10_FORMATS ? RESOURCE_LEVEL : 0)) >> FORMAT_SHIFT;
  for (const struct DataFormat *data = DATA_FORMATS; data < DATA_FORMATS + COUNT(DATA_FORMATS); data++) {
    unsigned least = data->bytes == 4 ? UINT : UNORM, most = data->bytes == 1 ? SINT : FLOAT;
    for (unsigned number = least; number <= most; number++) {
      unsigned code = numbering == GFX9_FORMATS    ? data->gfx9 << 3 | (number == FLOAT ? GFX9_FLOAT : number)
                      : numbering == GFX10_FORMATS ? data->gfx10 + number - least
                                                   : data->gfx11 + number - least;
      if (code == format) return (Element){data->bytes, data->channels, (NumberFormat)number};
    }
  }
  fault(wave, "a buffer whose last word is 0x%08" PRIx32 " is not simulated", word);
}

static uint32_t convert(Element element, const uint8_t *channel) {
  uint32_t raw = 0, sign = 1U << (8 * element.bytes - 1);
  memcpy(&raw, channel, element.bytes);
  int32_t extended = (int32_t)((raw ^ sign) - sign);
  switch (element.number) {
  case UNORM: return bits_of_float((float)raw / (float)(2 * sign - 1));
  case SNORM: return bits_of_float(fmaxf((float)extended / (float)(sign - 1), -1));
  case USCALED: return bits_of_float((float)raw);
  case SSCALED: return bits_of_float((float)extended);
  case SINT: return (uint32_t)extended;
  case FLOAT: return element.bytes == 2 ? bits_of_float((float)widen_half(raw)) : raw;
  default: return raw;
  }
}

static void load_lane(Wave *wave, const MemoryInstruction *in, Element element, unsigned lane) {
  const uint32_t *words = &wave->sgpr[in->base.index];
  uint32_t index = wave->vgpr[in->address.index][lane], stride = words[1] >> 16;
  unsigned size = element.bytes * element.channels;
  uint64_t offset = (uint64_t)index * stride, address = (sgpr_pair(wave, in->base.index) & low_bits(48)) + offset;
  /* Hardware gives zeros out of range, by rules that differ between chips. */
  if (stride >> 14 || stride < size || index >= words[2] || offset > UINT32_MAX)
    fault(wave, "swizzled buffers, and records beyond a buffer's range, are not simulated");
  if (address % smaller(size, 4)) fault(wave, "the %u-byte element at 0x%" PRIx64 " is not aligned", size, address);

  const Region *region = locate_global(wave, address, size, LOAD);
  uint8_t bytes[16];
  cache_read(&wave->vector_caches, in->cache_level, (uintptr_t)region->bytes + (address - region->address), size,
             bytes);
  for (unsigned i = 0; i < in->result.count; i++) {
    unsigned select = words[3] >> 3 * i & 7;
    size_t channel = select - SELECT_FIRST;
    if (select && channel >= element.channels) fault(wave, "the selector %u is not simulated for this format", select);
    wave->vgpr[in->result.index + i][lane] = select ? convert(element, bytes + channel * element.bytes) : 0;
  }
}

void execute_typed_load(Wave *wave, const Instruction *instruction) {
  const MemoryInstruction *in = &instruction->memory;
  if (in->address.kind != VGPR || scalar_value(wave, &in->extra_offset) || in->offsets[0])
    fault(wave, "a typed load is simulated only with an index and no offset");
  if (active_in_wave(wave)) {
    Element element = element_of(wave, wave->sgpr[in->base.index + 3]);
    EACH_HALF(wave) EACH_LANE_OF(active_lanes(wave), lane) load_lane(wave, in, element, lane);
  }
  counters_issue(&wave->counters, &wave->counters.vector, in->loaded);
  counters_note_round_trip(&wave->counters);
}
