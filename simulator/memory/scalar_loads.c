#include "decode/families.h"
#include "memory/access.h"

static const Transfer LOADS[] = {
    {"s_load_b32", LOAD, 4, 0, NULL},      {"s_load_b64", LOAD, 8, 0, NULL},     {"s_load_b96", LOAD, 12, 0, NULL},
    {"s_load_b128", LOAD, 16, 0, NULL},    {"s_load_b256", LOAD, 32, 0, NULL},   {"s_load_b512", LOAD, 64, 0, NULL},
    {"s_load_u8", LOAD, 1, 0, NULL},       {"s_load_i8", LOAD, 1, SIGNED, NULL}, {"s_load_u16", LOAD, 2, 0, NULL},
    {"s_load_i16", LOAD, 2, SIGNED, NULL},
};

static void load(Wave *wave, const Instruction *instruction) {
  const MemoryInstruction *in = &instruction->memory;
  unsigned bytes = in->transfer->bytes;
  uint64_t address = scalar_value(wave, &in->base) + scalar_value(wave, &in->extra_offset) + (uint64_t)in->offsets[0];
  address -= address % smaller(bytes, 4); /* Hardware ignores the low bits. */
  uint32_t *to = &wave->sgpr[in->result.index];
  const Region *region = locate_global(wave, address, bytes, LOAD);
  const uint8_t *from = region->bytes + (address - region->address);
  *to = 0;
  if (region->flags & WRITABLE)
    cache_read(&wave->scalar_cache, in->cache_level, (uintptr_t)from, bytes, (uint8_t *)to);
  else
    memcpy(to, from, bytes);
  if (in->transfer->flags & SIGNED) *to = (uint32_t)sign_extend(*to, 8 * bytes);
  counters_issue_scalar(&wave->counters, in->loaded);
}

bool decode_scalar_memory(Decoder *decoder) {
  const Transfer *transfer = FIND(LOADS, decoder->name);
  if (!transfer) return false;
  MemoryInstruction *in = &decoder->out->memory;
  *in = (MemoryInstruction){.transfer = transfer, .result = take_scalar_result(decoder)};
  if (in->result.index != DISCARD) in->loaded = span_of(&in->result);
  in->base = take_unmodified(decoder, U64);
  in->extra_offset = take_unmodified(decoder, U64);
  in->offsets[0] = (int32_t)take_number(decoder, "offset", 0);
  /* CDNA 3 renamed glc for vector accesses alone. */
  in->cache_level = take_modifier(decoder, "glc") ? MEMORY_LEVEL : take_cache_level(decoder);
  take_modifier(decoder, "dlc");
  take_modifier(decoder, "th");
  decoder->out->execute = load;
  return true;
}
