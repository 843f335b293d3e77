/* Decodes global, flat, scratch, buffer and LDS instructions, which are named as a space and then a transfer. */
#include "decode/families.h"
#include "memory/access.h"

#include <stdio.h>

#define LOADS(name, bytes, flags) {"load_" name, LOAD, bytes, flags, NULL}
#define STORES(name, bytes, flags) {"store_" name, STORE, bytes, flags, NULL}

static const Transfer TRANSFERS[] = {
    LOADS("b32", 4, 0),
    LOADS("b64", 8, 0),
    LOADS("b96", 12, 0),
    LOADS("b128", 16, 0),
    LOADS("u8", 1, 0),
    LOADS("i8", 1, SIGNED),
    LOADS("u16", 2, 0),
    LOADS("i16", 2, SIGNED),
    LOADS("d16_u8", 1, LOW_HALF),
    LOADS("d16_i8", 1, LOW_HALF | SIGNED),
    LOADS("d16_b16", 2, LOW_HALF),
    LOADS("d16_hi_u8", 1, HIGH_HALF),
    LOADS("d16_hi_i8", 1, HIGH_HALF | SIGNED),
    LOADS("d16_hi_b16", 2, HIGH_HALF),
    STORES("b32", 4, 0),
    STORES("b64", 8, 0),
    STORES("b96", 12, 0),
    STORES("b128", 16, 0),
    STORES("b8", 1, LOW_HALF),
    STORES("b16", 2, LOW_HALF),
    STORES("d16_hi_b8", 1, HIGH_HALF),
    STORES("d16_hi_b16", 2, HIGH_HALF),
};

static bool cut(char *name, const char *part) {
  char *found = strstr(name, part);
  if (found) memmove(found, found + strlen(part), strlen(found + strlen(part)) + 1);
  return found;
}

static Operand take_data(Decoder *decoder, const Transfer *transfer) {
  Operand operand = take_operand(decoder, U32);
  if (operand.kind != VGPR) refuse(decoder, "the data must be in VGPRs");
  if (transfer && transfer->flags & (LOW_HALF | HIGH_HALF)) {
    operand.bits = 16;
    operand.shift = transfer->flags & HIGH_HALF ? 16 : 0;
  }
  return operand;
}

static Operand take_source(Decoder *decoder, const Transfer *transfer) {
  Operand operand = take_data(decoder, transfer);
  mark_used(decoder, &operand);
  return operand;
}

/* Not marked as used: loads of one kind return in order, so one may overwrite another's result. */
static void take_result(Decoder *decoder, MemoryInstruction *in) {
  in->result = take_data(decoder, in->transfer);
  if (decoder->generation->register_ecc) in->result.flags |= CLEAR_REST;
  in->loaded = span_of(&in->result);
}

CacheLevel take_cache_level(Decoder *decoder) {
  bool glc = take_modifier(decoder, "glc"), dlc = take_modifier(decoder, "dlc"), sc1 = take_modifier(decoder, "sc1");
  const char *scope = take_modifier(decoder, "scope");
  switch (decoder->generation->cache_policy) {
  case GLC_AND_DLC: return !glc ? UNIT_LEVEL : dlc ? MEMORY_LEVEL : ARRAY_LEVEL;
  case SC1_BYPASSES: return sc1 ? MEMORY_LEVEL : UNIT_LEVEL;
  case BY_SCOPE: return scope && !equal(scope, "SCOPE_CU") ? MEMORY_LEVEL : UNIT_LEVEL;
  default: return glc ? MEMORY_LEVEL : UNIT_LEVEL;
  }
}

/* An atomic always runs in L2, so its cache bits have other meanings. Returns whether they ask for the old value. */
static bool take_atomic_policy(Decoder *decoder, MemoryInstruction *in) {
  const char *scope = take_modifier(decoder, "scope"), *hint = take_modifier(decoder, "th");
  in->system_scope = take_modifier(decoder, "sc1") || (scope && equal(scope, "SCOPE_SYS"));
  take_modifier(decoder, "dlc");
  return take_modifier(decoder, "glc") || take_modifier(decoder, "sc0") || (hint && strstr(hint, "RETURN"));
}

/* Returns whether the instruction has a result. */
static bool take_cache_policy(Decoder *decoder, MemoryInstruction *in) {
  static const char *const HINTS[] = {"slc", "scc", "nt"};
  for (size_t i = 0; i < COUNT(HINTS); i++) take_modifier(decoder, HINTS[i]);
  if (in->transfer->action == ATOMIC) return in->coherent = take_atomic_policy(decoder, in);
  take_modifier(decoder, "th");
  /* sc0 asks for workgroup scope. A workgroup's waves share a cache on CDNA 3. */
  bool is_for_block = take_modifier(decoder, "sc0");
  in->cache_level = take_cache_level(decoder);
  in->coherent = in->transfer->action == LOAD && (is_for_block || in->cache_level != UNIT_LEVEL);
  return in->transfer->action == LOAD;
}

/* [result,] address, [data,] [base] */
static void take_flat_operands(Decoder *decoder, MemoryInstruction *in) {
  const Transfer *transfer = in->transfer;
  if (take_cache_policy(decoder, in)) take_result(decoder, in);
  if (!in->adds_lane) in->address = take_unmodified(decoder, U32);
  if (transfer->action != LOAD) in->data[0] = take_source(decoder, transfer);
  if (transfer->flags & TWO_OPERANDS) {
    in->data[1] = in->data[0];
    in->data[1].index += transfer->bytes / 4;
  }
  if (in->space != FLAT) in->base = take_unmodified(decoder, U32);
  in->offsets[0] = (int32_t)take_number(decoder, "offset", 0);
}

/* data, offset, descriptor, scalar offset */
static void take_buffer_operands(Decoder *decoder, MemoryInstruction *in) {
  if (take_cache_policy(decoder, in))
    take_result(decoder, in);
  else
    in->data[0] = take_source(decoder, in->transfer);
  in->address = take_unmodified(decoder, U32);
  in->base = take_unmodified(decoder, U32);
  in->extra_offset = take_unmodified(decoder, U32);
  take_modifier(decoder, "offen"); /* It only says that there is an address operand. */
  in->offsets[0] = (int32_t)take_number(decoder, "offset", 0);
}

static bool decode_typed_load(Decoder *decoder, MemoryInstruction *in, const char *name) {
  static const Transfer TYPED[] = {LOADS("format_x", 4, 0), LOADS("format_xy", 8, 0), LOADS("format_xyz", 12, 0),
                                   LOADS("format_xyzw", 16, 0)};
  in->transfer = FIND(TYPED, name);
  if (!in->transfer) return false;
  if (take_modifier(decoder, "offen")) refuse(decoder, "an offset into a record is not simulated");
  take_modifier(decoder, "idxen");
  take_buffer_operands(decoder, in);
  decoder->out->execute = execute_typed_load;
  return true;
}

static bool decode_permute(Decoder *decoder, MemoryInstruction *in) {
  static const Transfer COUNTER = {"counter", STORE, 4, 0, NULL};
  static const struct Permute {
    const char *name;
    Execute *execute;
    bool has_address, has_data;
  } PERMUTES[] = {
      {"ds_bpermute_b32", execute_gather, true, true}, {"ds_bpermute_fi_b32", execute_gather_inactive, true, true},
      {"ds_permute_b32", execute_scatter, true, true}, {"ds_swizzle_b32", execute_swizzle, false, true},
      {"ds_append", execute_append, false, false},     {"ds_consume", execute_consume, false, false},
  };
  const struct Permute *permute = FIND(PERMUTES, decoder->name);
  if (!permute) return false;
  in->transfer = &COUNTER;
  take_result(decoder, in);
  if (permute->has_address) in->address = take_vgpr(decoder);
  if (permute->has_data)
    in->data[0] = take_vgpr(decoder);
  else
    in->base = implicit_sgpr(decoder, M0);
  /* LLVM prints a swizzle's offset symbolically, so it is read from the encoding. */
  take_modifier(decoder, "offset");
  in->offsets[0] = (uint16_t)decoder->first_word;
  decoder->out->execute = permute->execute;
  return true;
}

/* [result,] address, [data, [data]] */
static bool decode_lds(Decoder *decoder, MemoryInstruction *in, char *name) {
  if (decode_permute(decoder, in)) return true;
  bool returns = cut(name, "_rtn"), two = cut(name, "_2addr"), strided = cut(name, "_stride64");
  const Transfer *transfer = FIND(TRANSFERS, name);
  if (!transfer && !two) transfer = find_atomic(name);
  if (!transfer) return false;
  in->transfer = transfer;
  in->coherent = returns;

  if (returns || transfer->action == LOAD) take_result(decoder, in);
  if (in->adds_lane)
    in->base = implicit_sgpr(decoder, M0);
  else
    in->address = take_vgpr(decoder);
  unsigned sources = transfer->action == LOAD ? 0 : two || transfer->flags & TWO_OPERANDS ? 2 : 1;
  for (unsigned i = 0; i < sources; i++)
    in->data[transfer->flags & COMPARES_FIRST ? 1 - i : i] = take_source(decoder, transfer);

  int32_t unit = !two ? 1 : transfer->bytes * (strided ? 64 : 1);
  in->offsets[0] = unit * (int32_t)take_number(decoder, two ? "offset0" : "offset", 0);
  in->offsets[1] = unit * (int32_t)take_number(decoder, "offset1", 0);
  decoder->out->execute = two ? execute_two_addresses : execute_transfer;
  return true;
}

bool decode_vector_memory(Decoder *decoder) {
  static const char *const PREFIXES[] = {
      [GLOBAL] = "global_", [FLAT] = "flat_", [SCRATCH] = "scratch_", [BUFFER] = "buffer_", [LDS] = "ds_"};
  Space space = GLOBAL;
  while (!after(decoder->name, PREFIXES[space]))
    if (space++ == LDS) return false;
  char name[MAX_MNEMONIC];
  (void)snprintf(name, sizeof name, "%s", after(decoder->name, PREFIXES[space]));

  MemoryInstruction *in = &decoder->out->memory;
  *in = (MemoryInstruction){.space = space, .adds_lane = cut(name, "_addtid")};
  if (space == LDS) return decode_lds(decoder, in, name);
  if (space == BUFFER && decode_typed_load(decoder, in, name)) return true;
  const char *atomic = space == BUFFER ? NULL : after(name, "atomic_");
  in->transfer = atomic ? find_atomic(atomic) : FIND(TRANSFERS, name);
  if (!in->transfer) return false;
  (space == BUFFER ? take_buffer_operands : take_flat_operands)(decoder, in);
  decoder->out->execute = execute_transfer;
  return true;
}
