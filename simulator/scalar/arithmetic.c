/* Scalar integer arithmetic, logic and comparisons. Scalar floats are in vector/, whose operations they share. */
#include "decode/families.h"
#include "support/bits.h"

#include <stdio.h>

/* Operands arrive extended to 64 bits by their type, and the result is cut to its type. */
typedef uint64_t ScalarCompute(uint64_t a, uint64_t b, uint64_t old_result, bool scc);

/* What an operation leaves in SCC. */
typedef enum { KEEP, NONZERO, CARRY, OVERFLOW, LESS, GREATER_OR_EQUAL, RESULT } Condition;

typedef struct ScalarOp {
  const char *name;
  ScalarCompute *compute;
  uint8_t result, a, b; /* Types */
  uint8_t condition;
} ScalarOp;

#define OP(name, expression)                                                                                           \
  static uint64_t name(uint64_t a, uint64_t b, uint64_t old, bool scc) {                                               \
    (void)a, (void)b, (void)old, (void)scc;                                                                            \
    return (uint64_t)(expression);                                                                                     \
  }

static uint64_t extract(uint64_t value, unsigned offset, unsigned width, bool is_signed) {
  if (width == 0) return 0;
  if (!is_signed) return value >> offset & low_bits(width);
  return (uint64_t)sign_extend((uint64_t)((int64_t)value >> offset), (unsigned)smaller(width, 64));
}

/* Turns each group of `from` bits into `to` bits, all set if any was. */
static uint64_t regroup(uint64_t value, unsigned from, unsigned to) {
  uint64_t result = 0;
  for (unsigned group = 0; group < 64 / larger(from, to); group++)
    if (value >> group * from & low_bits(from)) result |= low_bits(to) << group * to;
  return result;
}

static uint64_t magnitude(uint64_t value) { return (int32_t)value < 0 ? -value : value; }

OP(move, a)
OP(move_if, scc ? a : old)
OP(select_by_condition, scc ? a : b)
OP(add, a + b)
OP(subtract, a - b)
OP(add_carry, a + b + scc)
OP(subtract_borrow, a - b - scc)
OP(multiply, (a * b))
OP(multiply_high, (a * b) >> 32)
OP(absolute, magnitude(a))
OP(absolute_difference, magnitude(a - b))
OP(minimum, (int64_t)a < (int64_t)b ? a : b)
OP(maximum, (int64_t)a < (int64_t)b ? b : a)
OP(times2_add, 2 * a + b)
OP(times4_add, 4 * a + b)
OP(times8_add, 8 * a + b)
OP(times16_add, 16 * a + b)
OP(bit_not, ~a)
OP(bit_and, (a & b))
OP(bit_or, a | b)
OP(bit_xor, a ^ b)
OP(bit_nand, ~(a &b))
OP(bit_nor, ~(a | b))
OP(bit_xnor, ~(a ^ b))
OP(and_not0, (~a & b))
OP(and_not1, (a & ~b))
OP(or_not0, ~a | b)
OP(or_not1, a | ~b)
OP(shift_left32, a << (b & 31))
OP(shift_left64, a << (b & 63))
OP(shift_right32, a >> (b & 31)) /* Arithmetic too, since a signed operand is extended. */
OP(shift_right64, a >> (b & 63))
OP(shift_right_signed64, (int64_t)a >> (b & 63))
OP(bfe_u32, extract(a, b & 31, b >> 16 & 127, false))
OP(bfe_i32, extract(a, b & 31, b >> 16 & 127, true))
OP(bfe_u64, extract(a, b & 63, b >> 16 & 127, false))
OP(bfe_i64, extract(a, b & 63, b >> 16 & 127, true))
OP(bfm32, low_bits(a & 31) << (b & 31))
OP(bfm64, low_bits(a & 63) << (b & 63))
OP(clear_bit32, (old & ~(UINT64_C(1) << (a & 31))))
OP(clear_bit64, (old & ~(UINT64_C(1) << (a & 63))))
OP(set_bit32, old | UINT64_C(1) << (a & 31))
OP(set_bit64, old | UINT64_C(1) << (a & 63))
OP(is_bit_clear32, (~a >> (b & 31) & 1))
OP(is_bit_clear64, (~a >> (b & 63) & 1))
OP(is_bit_set32, (a >> (b & 31) & 1))
OP(is_bit_set64, (a >> (b & 63) & 1))
OP(reverse32, reverse_bits((uint32_t)a))
OP(reverse64, (uint64_t)reverse_bits((uint32_t)a) << 32 | reverse_bits(a >> 32))
OP(ctz, trailing_zeros(a))
OP(first_zero32, trailing_zeros((uint32_t)~a))
OP(first_zero64, trailing_zeros(~a))
OP(clz32, leading_zeros(a, 32))
OP(clz64, leading_zeros(a, 64))
OP(cls32, leading_sign_bits((int64_t)a, 32))
OP(cls64, leading_sign_bits((int64_t)a, 64))
OP(popcount, __builtin_popcountll(a))
OP(count_zeros32, 32 - __builtin_popcountll(a))
OP(count_zeros64, 64 - __builtin_popcountll(a))
OP(sign_extend8, sign_extend(a, 8))
OP(sign_extend16, sign_extend(a, 16))
OP(replicate, regroup(a, 1, 2))
OP(quad_mask, regroup(a, 4, 1))
OP(whole_quads, regroup(a, 4, 4))
OP(pack_ll, (a & 0xffff) | b << 16)
OP(pack_lh, (a & 0xffff) | (b & 0xffff0000))
OP(pack_hl, a >> 16 | b << 16)
OP(pack_hh, a >> 16 | (b & 0xffff0000))
OP(is_equal, a == b)
OP(is_unequal, a != b)
OP(is_less, (int64_t)a < (int64_t)b)
OP(is_at_most, (int64_t)a <= (int64_t)b)
OP(is_greater, (int64_t)a > (int64_t)b)
OP(is_at_least, (int64_t)a >= (int64_t)b)

#define UNARY(name, compute, condition)                                                                                \
  {name "_b32", compute, U32, U32, NO_TYPE, condition}, { name "_b64", compute, U64, U64, NO_TYPE, condition }
#define BINARY(name, compute, condition)                                                                               \
  {name "_b32", compute, U32, U32, U32, condition}, { name "_b64", compute, U64, U64, U64, condition }
#define COMPARISON(name, compute)                                                                                      \
  {name "_u32", compute, NO_TYPE, U32, U32, RESULT}, { name "_i32", compute, NO_TYPE, I32, I32, RESULT }

static const ScalarOp OPS[] = {
    UNARY("s_mov", move, KEEP),
    UNARY("s_cmov", move_if, KEEP),
    UNARY("s_not", bit_not, NONZERO),
    UNARY("s_quadmask", quad_mask, NONZERO),
    UNARY("s_wqm", whole_quads, NONZERO),
    BINARY("s_cselect", select_by_condition, KEEP),
    BINARY("s_and", bit_and, NONZERO),
    BINARY("s_or", bit_or, NONZERO),
    BINARY("s_xor", bit_xor, NONZERO),
    BINARY("s_nand", bit_nand, NONZERO),
    BINARY("s_nor", bit_nor, NONZERO),
    BINARY("s_xnor", bit_xnor, NONZERO),
    BINARY("s_and_not0", and_not0, NONZERO),
    BINARY("s_and_not1", and_not1, NONZERO),
    BINARY("s_or_not0", or_not0, NONZERO),
    BINARY("s_or_not1", or_not1, NONZERO),
    COMPARISON("s_cmp_eq", is_equal),
    COMPARISON("s_cmp_lg", is_unequal),
    COMPARISON("s_cmp_lt", is_less),
    COMPARISON("s_cmp_le", is_at_most),
    COMPARISON("s_cmp_gt", is_greater),
    COMPARISON("s_cmp_ge", is_at_least),
    {"s_cmp_eq_u64", is_equal, NO_TYPE, U64, U64, RESULT},
    {"s_cmp_lg_u64", is_unequal, NO_TYPE, U64, U64, RESULT},
    {"s_bitcmp0_b32", is_bit_clear32, NO_TYPE, U32, U32, RESULT},
    {"s_bitcmp0_b64", is_bit_clear64, NO_TYPE, U64, U32, RESULT},
    {"s_bitcmp1_b32", is_bit_set32, NO_TYPE, U32, U32, RESULT},
    {"s_bitcmp1_b64", is_bit_set64, NO_TYPE, U64, U32, RESULT},
    {"s_mov_i32", move, U32, I32, NO_TYPE, KEEP},
    {"s_cmov_i32", move_if, U32, I32, NO_TYPE, KEEP},
    {"s_add_u32", add, U32, U32, U32, CARRY},
    {"s_sub_u32", subtract, U32, U32, U32, CARRY},
    {"s_add_i32", add, U32, I32, I32, OVERFLOW},
    {"s_sub_i32", subtract, U32, I32, I32, OVERFLOW},
    {"s_addc_u32", add_carry, U32, U32, U32, CARRY},
    {"s_subb_u32", subtract_borrow, U32, U32, U32, CARRY},
    {"s_add_nc_u64", add, U64, U64, U64, KEEP},
    {"s_sub_nc_u64", subtract, U64, U64, U64, KEEP},
    {"s_mul_i32", multiply, U32, I32, I32, KEEP},
    {"s_mul_u64", multiply, U64, U64, U64, KEEP},
    {"s_mul_hi_u32", multiply_high, U32, U32, U32, KEEP},
    {"s_mul_hi_i32", multiply_high, U32, I32, I32, KEEP},
    {"s_abs_i32", absolute, U32, I32, NO_TYPE, NONZERO},
    {"s_absdiff_i32", absolute_difference, U32, I32, I32, NONZERO},
    {"s_min_u32", minimum, U32, U32, U32, LESS},
    {"s_min_i32", minimum, U32, I32, I32, LESS},
    {"s_max_u32", maximum, U32, U32, U32, GREATER_OR_EQUAL},
    {"s_max_i32", maximum, U32, I32, I32, GREATER_OR_EQUAL},
    {"s_lshl1_add_u32", times2_add, U32, U32, U32, CARRY},
    {"s_lshl2_add_u32", times4_add, U32, U32, U32, CARRY},
    {"s_lshl3_add_u32", times8_add, U32, U32, U32, CARRY},
    {"s_lshl4_add_u32", times16_add, U32, U32, U32, CARRY},
    {"s_lshl_b32", shift_left32, U32, U32, U32, NONZERO},
    {"s_lshl_b64", shift_left64, U64, U64, U32, NONZERO},
    {"s_lshr_b32", shift_right32, U32, U32, U32, NONZERO},
    {"s_lshr_b64", shift_right64, U64, U64, U32, NONZERO},
    {"s_ashr_i32", shift_right32, U32, I32, U32, NONZERO},
    {"s_ashr_i64", shift_right_signed64, U64, I64, U32, NONZERO},
    {"s_bfe_u32", bfe_u32, U32, U32, U32, NONZERO},
    {"s_bfe_i32", bfe_i32, U32, I32, U32, NONZERO},
    {"s_bfe_u64", bfe_u64, U64, U64, U32, NONZERO},
    {"s_bfe_i64", bfe_i64, U64, I64, U32, NONZERO},
    {"s_bfm_b32", bfm32, U32, U32, U32, KEEP},
    {"s_bfm_b64", bfm64, U64, U32, U32, KEEP},
    {"s_bitset0_b32", clear_bit32, U32, U32, NO_TYPE, KEEP},
    {"s_bitset0_b64", clear_bit64, U64, U32, NO_TYPE, KEEP},
    {"s_bitset1_b32", set_bit32, U32, U32, NO_TYPE, KEEP},
    {"s_bitset1_b64", set_bit64, U64, U32, NO_TYPE, KEEP},
    {"s_brev_b32", reverse32, U32, U32, NO_TYPE, KEEP},
    {"s_brev_b64", reverse64, U64, U64, NO_TYPE, KEEP},
    {"s_ctz_i32_b32", ctz, U32, U32, NO_TYPE, KEEP},
    {"s_ctz_i32_b64", ctz, U32, U64, NO_TYPE, KEEP},
    {"s_ff0_i32_b32", first_zero32, U32, U32, NO_TYPE, KEEP},
    {"s_ff0_i32_b64", first_zero64, U32, U64, NO_TYPE, KEEP},
    {"s_clz_i32_u32", clz32, U32, U32, NO_TYPE, KEEP},
    {"s_clz_i32_u64", clz64, U32, U64, NO_TYPE, KEEP},
    {"s_cls_i32", cls32, U32, I32, NO_TYPE, KEEP},
    {"s_cls_i32_i64", cls64, U32, I64, NO_TYPE, KEEP},
    {"s_bcnt0_i32_b32", count_zeros32, U32, U32, NO_TYPE, NONZERO},
    {"s_bcnt0_i32_b64", count_zeros64, U32, U64, NO_TYPE, NONZERO},
    {"s_bcnt1_i32_b32", popcount, U32, U32, NO_TYPE, NONZERO},
    {"s_bcnt1_i32_b64", popcount, U32, U64, NO_TYPE, NONZERO},
    {"s_sext_i32_i8", sign_extend8, U32, U32, NO_TYPE, KEEP},
    {"s_sext_i32_i16", sign_extend16, U32, U32, NO_TYPE, KEEP},
    {"s_bitreplicate_b64_b32", replicate, U64, U32, NO_TYPE, KEEP},
    {"s_pack_ll_b32_b16", pack_ll, U32, U32, U32, KEEP},
    {"s_pack_lh_b32_b16", pack_lh, U32, U32, U32, KEEP},
    {"s_pack_hl_b32_b16", pack_hl, U32, U32, U32, KEEP},
    {"s_pack_hh_b32_b16", pack_hh, U32, U32, U32, KEEP},
};

INLINE uint64_t extended(const Wave *wave, const Operand *operand) {
  uint64_t value = scalar_value(wave, operand);
  return operand->type == I32 ? (uint64_t)sign_extend(value, 32) : value;
}

/* Returns the result, having set SCC. */
INLINE uint64_t evaluate(Wave *wave, const ScalarInstruction *in) {
  uint32_t *scc = &wave->sgpr[SCC];
  uint64_t a = extended(wave, &in->a), b = extended(wave, &in->b);
  uint64_t result = in->op->compute(a, b, scalar_value(wave, &in->result), *scc);
  switch (in->op->condition) {
  case NONZERO: *scc = (in->op->result == U64 ? result : (uint32_t)result) != 0; break;
  case CARRY: *scc = result > UINT32_MAX; break;
  case OVERFLOW: *scc = (int64_t)result != (int32_t)result; break;
  case LESS: *scc = (int64_t)a < (int64_t)b; break;
  case GREATER_OR_EQUAL: *scc = (int64_t)a >= (int64_t)b; break;
  case RESULT: *scc = (uint32_t)result; break;
  default: break;
  }
  return result;
}

static void execute_plain(Wave *wave, const Instruction *in) {
  set_scalar(wave, &in->scalar.result, evaluate(wave, &in->scalar));
}

/* In these two, the second source is EXEC. */
static void execute_save_exec(Wave *wave, const Instruction *in) {
  uint64_t saved = scalar_value(wave, &in->scalar.b);
  set_scalar(wave, &in->scalar.b, evaluate(wave, &in->scalar));
  set_scalar(wave, &in->scalar.result, saved);
}

static void execute_write_exec(Wave *wave, const Instruction *in) {
  uint64_t result = evaluate(wave, &in->scalar);
  set_scalar(wave, &in->scalar.b, result);
  set_scalar(wave, &in->scalar.result, result);
}

static Operand indexed(const Wave *wave, Operand operand) {
  uint64_t index = (uint64_t)operand.index + wave->sgpr[M0];
  if (operand.kind != SGPR || index + operand.count > NUMBERED_SGPRS) fault(wave, "m0 indexes beyond the SGPRs");
  operand.index = (uint16_t)index;
  return operand;
}

static void execute_indexed_source(Wave *wave, const Instruction *in) {
  Operand source = indexed(wave, in->scalar.a);
  set_scalar(wave, &in->scalar.result, scalar_value(wave, &source));
}

static void execute_indexed_result(Wave *wave, const Instruction *in) {
  Operand result = indexed(wave, in->scalar.result);
  set_scalar(wave, &result, scalar_value(wave, &in->scalar.a));
}

/* A form is a variant of a row of OPS, with an infix in its name: s_and_saveexec_b32 is a form of s_and_b32. */
typedef enum { ORDINARY, ON_EXEC, SHORT_IMMEDIATE } Operands;
static const struct Form {
  const char *infix;
  Execute *execute;
  Operands operands;
} FORMS[] = {
    {"", execute_plain, ORDINARY},
    {"k", execute_plain, SHORT_IMMEDIATE},
    {"_saveexec", execute_save_exec, ON_EXEC},
    {"_wrexec", execute_write_exec, ON_EXEC},
    {"rels", execute_indexed_source, ORDINARY},
    {"reld", execute_indexed_result, ORDINARY},
};

static const ScalarOp *find_in_form(const char *name, const struct Form *form) {
  const char *infix = strstr(name, form->infix);
  if (!infix) return NULL;
  char base[MAX_MNEMONIC];
  (void)snprintf(base, sizeof base, "%.*s%s", (int)(infix - name), name, infix + strlen(form->infix));
  return FIND(OPS, base);
}

static void take_operands(Decoder *decoder, ScalarInstruction *in, Operands operands) {
  const ScalarOp *op = in->op;
  in->result = op->result ? take_scalar_result(decoder) : (Operand){SGPR, .index = DISCARD, .count = 1};
  if (operands == SHORT_IMMEDIATE) {
    in->a = op->result ? in->result : take_unmodified(decoder, op->a);
    in->a.type = op->a;
    uint16_t immediate = take_immediate(decoder);
    Operand *last = op->b ? &in->b : &in->a;
    *last = (Operand){CONSTANT, .constant = op->a == I32 ? (uint64_t)sign_extend(immediate, 16) : immediate};
    return;
  }
  in->a = take_unmodified(decoder, op->a);
  if (operands == ON_EXEC)
    in->b = (Operand){SGPR, op->b, .index = EXEC, .count = (uint8_t)(bits_of(op->b) / 32)};
  else if (op->b)
    in->b = take_unmodified(decoder, op->b);
}

bool decode_scalar_alu(Decoder *decoder) {
  if (!after(decoder->name, "s_")) return false;
  for (const struct Form *form = FORMS; form < FORMS + COUNT(FORMS); form++) {
    const ScalarOp *op = find_in_form(decoder->name, form);
    if (!op) continue;
    decoder->out->execute = form->execute;
    decoder->out->scalar.op = op;
    take_operands(decoder, &decoder->out->scalar, form->operands);
    return true;
  }
  return false;
}
