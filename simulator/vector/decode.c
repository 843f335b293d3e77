/* Decodes every instruction that is an operation on independent lanes, in any encoding. */
#include "decode/families.h"
#include "vector/dpp.h"
#include "vector/execute.h"
#include "vector/halves.h"
#include "vector/operation.h"

#include <stdio.h>

typedef enum { ON_LANES, PACKED, UNIFORM } Shape;

static unsigned source_count(const VectorOp *op) {
  return (op->types[1] != 0) + (op->types[2] != 0) + (op->types[3] != 0);
}
static unsigned written_sources(const VectorOp *op) { return source_count(op) - !!(op->flags & ACCUMULATES); }

/* Packed and scalar float instructions are the plain vector ones under another prefix. */
static const char *stem_of(const char *name, Shape *shape) {
  static const struct {
    const char *text;
    Shape shape;
  } PREFIXES[] = {{"v_pk_", PACKED}, {"v_s_", UNIFORM}, {"s_", UNIFORM}, {"v_", ON_LANES}};
  for (size_t i = 0; i < COUNT(PREFIXES); i++) {
    *shape = PREFIXES[i].shape;
    if (after(name, PREFIXES[i].text)) return after(name, PREFIXES[i].text);
  }
  return NULL;
}

static bool identify(const char *name, VectorStep *step, Shape *shape) {
  static const VectorOp *(*const FINDERS[])(const char *) = {find_integer_op, find_float_op, find_conversion_op,
                                                             find_division_op, find_dot_op};
  const char *stem = stem_of(name, shape);
  if (!stem || (*shape == UNIFORM && !strstr(name, "_f32") && !strstr(name, "_f16"))) return false;

  *step = (VectorStep){.mask_in = VCC, .mask_out = DISCARD};
  if (after(stem, "cmp_") || after(stem, "cmpx_")) {
    if (after(stem, "cmpx_")) step->mask_out = EXEC;
    if (*shape == UNIFORM) step->mask_out = SCC;
    return (step->op = find_comparison(strchr(stem, '_') + 1, &step->variant));
  }
  char plain[MAX_MNEMONIC + 2];
  (void)snprintf(plain, sizeof plain, "v_%s", equal(stem, "cvt_hi_f32_f16") ? "cvt_f32_f16" : stem);
  for (size_t i = 0; i < COUNT(FINDERS) && !step->op; i++) step->op = FINDERS[i](plain);
  return step->op;
}

static void take_operands(Decoder *decoder, VectorStep *step, unsigned halves) {
  const VectorOp *op = step->op;
  if (op->types[0]) step->result = take_operand(decoder, op->types[0]);
  /* On GFX9, v_cmpx writes SGPRs as well as EXEC. */
  step->mask_to_exec = step->mask_out == EXEC && decoder->generation->gfx9;
  if (op->flags & MASK_OUT && (step->mask_out == DISCARD || step->mask_to_exec))
    step->mask_out = (uint8_t)take_scalar_result(decoder).index;
  for (unsigned i = 0; i < written_sources(op); i++) {
    Type type = op->flags & MIXED && halves >> i & 1 ? F16 : op->types[i + 1];
    Operand *source = &step->sources[i];
    *source = take_operand(decoder, type);
    if (source->flags & (NEGATE | ABSOLUTE) && !is_float(type) && !(op->flags & SIGN_MODIFIERS))
      refuse(decoder, "an integer operand has a sign modifier");
    if (is_pair(type) && source->flags & NEGATE) source->flags |= NEGATE_HIGH;
  }
  if (!(op->flags & MASK_IN)) return;
  Operand mask =
      decoder->next_operand < decoder->operand_count ? take_unmodified(decoder, U32) : implicit_sgpr(decoder, VCC);
  if (mask.kind != SGPR && mask.constant) refuse(decoder, "a constant lane mask is not simulated");
  step->mask_in = mask.kind == SGPR ? (uint8_t)mask.index : NO_LANES;
}

static void take_output_modifiers(Decoder *decoder, VectorStep *step) {
  Type type = step->op->types[0];
  bool plain_float = type == F16 || type == F32 || type == WIDE || type == F64;
  bool float_dot = is_pair(step->op->types[1]) || (step->op->flags & DOT && plain_float);
  if (step->op->exact || (plain_float && !float_dot)) step->clamp = take_modifier(decoder, "clamp");
  if (plain_float && !float_dot)
    step->scale = (int8_t)(take_number(decoder, "mul", 0) / 2 - take_number(decoder, "div", 0) / 2);
}

static void select_high_half(Operand *operand) {
  operand->shift = 16;
  operand->bits = 16;
}

/* One bit for each source, then one for the result. */
static void take_op_sel(Decoder *decoder, VectorStep *step) {
  uint32_t high = take_list(decoder, "op_sel", 1, 0);
  for (unsigned i = 0; i < source_count(step->op); i++)
    if (high >> i & 1 && !(step->op->flags & MIXED && step->sources[i].type != F16))
      select_high_half(&step->sources[i]);
  if (high >> source_count(step->op) || step->op->flags & HIGH_RESULT) {
    if (step->result.kind == VGPR && bits_of(step->result.type) != 16)
      refuse(decoder, "op_sel selects half of a whole result");
    select_high_half(&step->result);
  }
  if (step->op->flags & BYTE_SOURCE) step->sources[0].shift = (uint8_t)(8 * take_number(decoder, "byte_sel", 0));
}

static void take_sdwa_selection(Decoder *decoder, const char *modifier, Operand *operand) {
  static const struct Selection {
    const char *name;
    uint8_t shift, bits;
  } SELECTIONS[] = {{"BYTE_0", 0, 8},  {"BYTE_1", 8, 8},   {"BYTE_2", 16, 8}, {"BYTE_3", 24, 8},
                    {"WORD_0", 0, 16}, {"WORD_1", 16, 16}, {"DWORD", 0, 32}};
  const char *name = take_modifier(decoder, modifier);
  if (!name) return;
  const struct Selection *selection = FIND(SELECTIONS, name);
  if (!selection) refuse(decoder, "unknown modifier %s:%s", modifier, name);
  operand->shift = selection->shift;
  operand->bits = selection->bits;
}

static void take_sdwa(Decoder *decoder, VectorStep *step) {
  take_sdwa_selection(decoder, "dst_sel", &step->result);
  take_sdwa_selection(decoder, "src0_sel", &step->sources[0]);
  take_sdwa_selection(decoder, "src1_sel", &step->sources[1]);
  const char *unused = take_modifier(decoder, "dst_unused");
  if (unused && !equal(unused, "UNUSED_PRESERVE")) step->result.flags |= CLEAR_REST;
  if (unused && equal(unused, "UNUSED_SEXT")) step->result.flags |= SIGN_EXTEND;
}

static void take_dot_modifiers(Decoder *decoder, VectorStep *step) {
  uint32_t low_from_high = take_list(decoder, "op_sel", 1, 0), high_from_low = ~take_list(decoder, "op_sel_hi", 1, 7);
  uint32_t negate_low = take_list(decoder, "neg_lo", 1, 0), negate_high = take_list(decoder, "neg_hi", 1, 0);
  if (step->op->flags & SIGNED_BY_NEGATION) {
    step->variant = negate_low & 3;
    negate_low &= ~3U;
  }
  for (unsigned i = 0; i < 2; i++) {
    Operand *source = &step->sources[i];
    bool negated = (negate_low | negate_high) >> i & 1, swizzled = (low_from_high | high_from_low) >> i & 1;
    if (!is_pair(source->type) && (negated || (swizzled && !after(decoder->name, "v_dot2"))))
      refuse(decoder, "these modifiers are not simulated on a source of small elements");
    if (swizzled && !is_pair(source->type)) source->type = HALF_PAIR;
    source->shift = low_from_high >> i & 1 ? 16 : 0;
    source->flags |= (high_from_low >> i & 1 ? HIGH_FROM_LOW : 0) | (negate_low >> i & 1 ? NEGATE : 0) |
                     (negate_high >> i & 1 ? NEGATE_HIGH : 0);
  }
  Operand *sum = &step->sources[2];
  if (low_from_high & 4 || ((negate_low | negate_high) & 4 && !is_float(sum->type)))
    refuse(decoder, "these modifiers are not simulated on the sum");
  if (negate_low & 4) sum->flags |= NEGATE;
  /* LLVM sets both neg_lo and neg_hi to negate the sum. Alone, neg_hi takes its magnitude, as in WMMA. */
  if (negate_high & ~negate_low & 4) sum->flags |= ABSOLUTE;
}

/* Only v_dot2_f32_f16 leaves it to op_sel to put an inline constant in both halves. */
static void replicate_constants(VectorStep *step) {
  for (Operand *source = step->sources; source < step->sources + 2; source++) {
    bool automatic = source->type == BFLOAT_PAIR || (source->type == HALF_PAIR && !(step->op->flags & DOT));
    if (automatic && source->flags & INLINE_CONSTANT) source->constant = (source->constant & 0xffff) * 0x10001;
  }
}

/* The elements of packed f32 are whole registers. A constant has only the first. */
static void select_element(Operand *operand, bool second) {
  if (bits_of(operand->type) == 16) {
    if (second) select_high_half(operand);
  } else if (operand->kind == CONSTANT) {
    if (second && operand->constant) operand->constant = (uint32_t)POISON_PAIR;
  } else {
    operand->index += second;
    operand->count = 1;
  }
}

static void split_packed(Decoder *decoder, VectorInstruction *in) {
  in->second = in->first;
  const char *const selections[] = {"op_sel", "op_sel_hi"}, *const negations[] = {"neg_lo", "neg_hi"};
  for (unsigned half = 0; half < 2; half++) {
    VectorStep *step = half ? &in->second : &in->first;
    select_element(&step->result, half);
    uint32_t high = take_list(decoder, selections[half], 1, half ? 7 : 0),
             negate = take_list(decoder, negations[half], 1, 0);
    if (negate && !is_float(step->result.type)) refuse(decoder, "an integer operand has a sign modifier");
    for (unsigned i = 0; i < written_sources(step->op); i++) {
      select_element(&step->sources[i], high >> i & 1);
      if (negate >> i & 1) step->sources[i].flags |= NEGATE;
    }
  }
}

/* v_pk_mov_b32 takes one element from each of its two sources. */
static void split_packed_move(Decoder *decoder, VectorInstruction *in) {
  in->second = in->first;
  in->second.sources[0] = take_unmodified(decoder, U32);
  uint32_t high = take_list(decoder, "op_sel", 1, 0);
  for (unsigned half = 0; half < 2; half++) {
    VectorStep *step = half ? &in->second : &in->first;
    select_element(&step->result, half);
    select_element(step->sources, high >> half & 1);
  }
}

/* On GFX9 a 16-bit result clears the rest of its register, but for those instructions that came with op_sel. */
static bool clears_high_half(const Decoder *decoder) {
  enum { VOP3 = 0x34, FIRST_WITH_OP_SEL = 0x1f1 };
  bool has_op_sel = decoder->first_word >> 26 == VOP3 && (decoder->first_word >> 16 & 0x3ff) >= FIRST_WITH_OP_SEL;
  return decoder->generation->gfx9 && decoder->encoding != SDWA && !has_op_sel;
}

static void finish_operand(Decoder *decoder, Operand *operand) {
  bool word = operand->type == U32 || operand->type == I32 || operand->type == F32;
  if (word && operand->bits == 32 && !operand->shift && !(operand->flags & (NEGATE | ABSOLUTE)))
    operand->flags |= PLAIN;
  mark_used(decoder, operand);
}

static void finish_step(Decoder *decoder, VectorStep *step) {
  if (step->op->flags & ACCUMULATES) step->sources[2] = step->result;
  replicate_constants(step);
  for (unsigned i = 0; i < source_count(step->op); i++) finish_operand(decoder, &step->sources[i]);
  finish_operand(decoder, &step->result);
  if (step->result.kind == VGPR && step->result.type == WIDE && step->result.bits == 32) step->result.flags |= PLAIN;
}

static void decode_second_half(Decoder *decoder, VectorStep *step) {
  Shape shape;
  end_instruction(decoder);
  begin_instruction(decoder, decoder->second_half);
  if (!identify(decoder->name, step, &shape)) refuse(decoder, "unknown mnemonic %s", decoder->mnemonic);
  take_operands(decoder, step, 0);
}

bool decode_vector_alu(Decoder *decoder) {
  VectorStep identified;
  Shape shape;
  if (!identify(decoder->name, &identified, &shape)) return false;
  VectorInstruction *in = &decoder->out->vector;
  VectorStep *step = &in->first;
  *step = identified;
  if (decoder->generation->gfx9 && (strstr(decoder->name, "fp8") || strstr(decoder->name, "bf8")))
    refuse(decoder, "CDNA's 8-bit floats are not simulated");
  if (step->op->types[1] == HALF_PAIR) step->variant = decoder->generation->dots_flush_halves;
  if (step->op->flags & TRUTH_TABLE) step->variant = (uint8_t)take_number(decoder, "bitop3", 0);
  take_operands(decoder, step, step->op->flags & MIXED ? take_list(decoder, "op_sel_hi", 1, 0) : 0);
  take_output_modifiers(decoder, step);
  if (step->op->types[0] && step->result.kind != (shape == UNIFORM ? SGPR : VGPR))
    refuse(decoder, "the result has no register");
  if (equal(decoder->name, "s_cvt_hi_f32_f16")) select_high_half(&step->sources[0]);

  if (shape != PACKED && bits_of(step->result.type) == 16 && clears_high_half(decoder))
    step->result.flags |= CLEAR_REST;

  Execute *execute = shape == UNIFORM ? execute_uniform : execute_single;
  if (shape == PACKED) {
    (equal(decoder->name, "v_pk_mov_b32") ? split_packed_move : split_packed)(decoder, in);
    execute = execute_pair;
  } else if (decoder->second_half) {
    decode_second_half(decoder, &in->second);
    execute = execute_pair;
  } else if (step->op->flags & DOT) {
    take_dot_modifiers(decoder, step);
  } else if (decoder->encoding == SDWA) {
    take_sdwa(decoder, step);
  } else {
    take_op_sel(decoder, step);
  }

  if (decoder->encoding == DPP) {
    if (execute != execute_single) refuse(decoder, "DPP is not simulated on packed arithmetic");
    if (bits_of(step->sources[0].type) == 64 || step->mask_to_exec) refuse(decoder, "DPP is not simulated here");
    in->shuffle = take_dpp(decoder);
    execute = execute_shuffled;
  }
  finish_step(decoder, step);
  if (execute == execute_pair) finish_step(decoder, &in->second);
  decoder->out->execute = execute;
  (execute == execute_shuffled ? run_on_whole_wave : run_on_each_half)(decoder);
  return true;
}
