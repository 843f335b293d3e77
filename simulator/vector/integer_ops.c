#include "support/bits.h"
#include "vector/operation.h"

#define BITWISE(name, expression) COMMON(name, uint32_t, uint32_t, expression)
#define SIGNED(name, expression) COMMON(name, int32_t, int32_t, expression)

/* An operation that wraps, and NAME_exact, its unwrapped 64-bit result, for the `clamp` modifier. */
#define SATURABLE(kind, name, Source, expression)                                                                      \
  kind(name, uint32_t, Source, expression) RARE(name##_exact, int64_t, Source, expression)
#define WITH_CARRY(name, expression, overflowed)                                                                       \
  COMMON_WITH(name, uint32_t, uint32_t, uint32_t, uint32_t, d = (uint32_t)(expression); flag = (overflowed))           \
  RARE_WITH(name##_exact, int64_t, uint32_t, uint32_t, uint32_t, d = (expression); flag = d != (uint32_t)d)

INLINE int64_t wide(int64_t value) { return value; }
INLINE int64_t unsigned24(uint32_t value) { return value & 0xffffff; }
INLINE int64_t signed24(int32_t value) { return (int32_t)((uint32_t)value << 8) >> 8; }

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) < (b) ? (b) : (a))

INLINE int32_t signed_field(int32_t value, unsigned offset, unsigned width) {
  unsigned unused = (32 - width) & 31;
  return width ? (int32_t)((uint32_t)(value >> offset) << unused) >> unused : 0;
}

INLINE uint32_t permuted_byte(uint32_t high, uint32_t low, uint32_t selectors, unsigned shift) {
  uint32_t selector = selectors >> shift & 0xff;
  uint32_t byte = (selector & 4 ? high : low) >> 8 * (selector & 3) & 0xff;
  uint32_t sign = (selector & 2 ? high : low) >> (15 + 16 * (selector & 1)) & 1;
  byte = selector >= 8 ? -sign & 0xff : byte;
  byte = selector == 12 ? 0 : byte;
  return (selector > 12 ? 0xff : byte) << shift;
}

static int64_t absolute_differences(uint32_t a, uint32_t b, unsigned bits, bool skip_zero_references) {
  int64_t sum = 0;
  for (unsigned shift = 0; shift < 32; shift += bits) {
    int64_t x = (int64_t)(a >> shift & low_bits(bits)), reference = (int64_t)(b >> shift & low_bits(bits));
    if (reference || !skip_zero_references) sum += x < reference ? reference - x : x - reference;
  }
  return sum;
}

static uint64_t quad_absolute_differences(uint64_t bytes, uint32_t reference, uint64_t sums, bool masked) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; i++) {
    uint64_t sum = (sums >> 16 * i) + (uint64_t)absolute_differences((uint32_t)(bytes >> 8 * i), reference, 8, masked);
    result |= (sum & 0xffff) << 16 * i;
  }
  return result;
}

static uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t rounding) {
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8)
    result |= ((a >> shift & 0xff) + (b >> shift & 0xff) + (rounding >> shift & 1)) >> 1 << shift;
  return result;
}

BITWISE(move, a)
COMMON(move64, uint64_t, uint64_t, a)
BITWISE(select_by_condition, carry ? b : a)
BITWISE(bit_not, ~a)
BITWISE(bit_and, (a & b))
BITWISE(bit_or, a | b)
BITWISE(bit_xor, a ^ b)
BITWISE(bit_xnor, ~(a ^ b))
BITWISE(or3, a | b | c)
BITWISE(xor3, a ^ b ^ c)
BITWISE(and_or, (a & b) | c)
BITWISE(xor_add, (a ^ b) + c)
BITWISE(add3, a + b + c)
BITWISE(bfi, (a & b) | (~a & c))
BITWISE(shift_left16, b << (a & 15))
BITWISE(shift_right16, b >> (a & 15)) /* Arithmetic too, since a signed operand is extended. */
BITWISE(shift_left32, b << (a & 31))
BITWISE(shift_right32, b >> (a & 31))
SIGNED(shift_right_signed32, b >> (a & 31))
COMMON_WITH(shift_left64, uint64_t, uint32_t, uint64_t, uint32_t, d = b << ((uint64_t)a & 63))
COMMON_WITH(shift_right64, uint64_t, uint32_t, uint64_t, uint32_t, d = b >> ((uint64_t)a & 63))
COMMON_WITH(shift_right_signed64, int64_t, uint32_t, int64_t, uint32_t, d = b >> (a & 63))
BITWISE(shift_add, (a << (b & 31)) + c)
/* The manual supports no larger shift. */
COMMON_WITH(shift_add64, uint64_t, uint64_t, uint32_t, uint64_t, d = b <= 4 ? (a << (b & 7)) + c : POISON_PAIR)
BITWISE(shift_or, a << (b & 31) | c)
BITWISE(add_shift, (a + b) << (c & 31))
BITWISE(align_bits, b >> (c & 31) | a << 1 << (~c & 31))
BITWISE(align_bytes, b >> 8 * (c & 3) | a << 1 << (31 - 8 * (c & 3)))
BITWISE(bfe_u32, (a >> (b & 31) & ~(UINT32_MAX << (c & 31))))
SIGNED(bfe_i32, signed_field(a, b & 31, c & 31))
BITWISE(bfm, ~(UINT32_MAX << (a & 31)) << (b & 31))
BITWISE(permute,
        permuted_byte(a, b, c, 0) | permuted_byte(a, b, c, 8) | permuted_byte(a, b, c, 16) | permuted_byte(a, b, c, 24))
BITWISE(reverse, reverse_bits(a))
BITWISE(clz, leading_zeros(a, 32))
BITWISE(ctz, trailing_zeros(a))
RARE(cls, uint32_t, int32_t, leading_sign_bits(a, 32))
BITWISE(popcount_add, b + (uint32_t)__builtin_popcount(a))
BITWISE(mbcnt_low, b + (uint32_t)__builtin_popcount(context.upper_half ? a : a & (LANE_BIT[lane] - 1)))
BITWISE(mbcnt_high, b + (uint32_t)__builtin_popcount(context.upper_half ? a & (LANE_BIT[lane] - 1) : 0))

SATURABLE(COMMON, add_unsigned, uint32_t, wide(a) + b)
SATURABLE(COMMON, subtract_unsigned, uint32_t, wide(a) - b)
SATURABLE(COMMON, subtract_reversed, uint32_t, wide(b) - a)
RARE(add_signed_exact, int64_t, int32_t, wide(a) + b)
RARE(subtract_signed_exact, int64_t, int32_t, wide(a) - b)
WITH_CARRY(add_carry, wide(a) + b + carry, (d < a) | (carry & (d == a)))
WITH_CARRY(subtract_borrow, wide(a) - b - carry, (a < b) | (carry & (a == b)))
WITH_CARRY(subtract_borrow_reversed, wide(b) - a - carry, (b < a) | (carry & (a == b)))
BITWISE(multiply, (a * b))
BITWISE(multiply_high_unsigned, ((uint64_t)a * b) >> 32)
SIGNED(multiply_high_signed, wide(a) * b >> 32)
SATURABLE(COMMON, multiply_u24, uint32_t, unsigned24(a) * unsigned24(b))
SATURABLE(COMMON, multiply_i24, int32_t, signed24(a) * signed24(b))
RARE(multiply_high_u24, uint32_t, uint32_t, unsigned24(a) * unsigned24(b) >> 32)
RARE(multiply_high_i24, uint32_t, int32_t, signed24(a) * signed24(b) >> 32)
SATURABLE(COMMON, mad_u24, uint32_t, unsigned24(a) * unsigned24(b) + c)
SATURABLE(COMMON, mad_i24, int32_t, signed24(a) * signed24(b) + c)
BITWISE(mad16, (a * b) + c)
RARE(mad_u16_exact, int64_t, uint32_t, wide(a) * b + c)
RARE(mad_i16_exact, int64_t, int32_t, wide(a) * b + c)
COMMON_WITH(mad_u64, uint64_t, uint32_t, uint32_t, uint64_t, d = (uint64_t)a * b + c; flag = d < c)
COMMON_WITH(mad_i64, int64_t, int32_t, int32_t, int64_t, flag = __builtin_add_overflow(wide(a) * b, c, &d) ^ (d < 0))

#define ORDERING(suffix, Item)                                                                                         \
  COMMON(min_##suffix, Item, Item, MIN(a, b))                                                                          \
  COMMON(max_##suffix, Item, Item, MAX(a, b))                                                                          \
  RARE(min3_##suffix, Item, Item, MIN(MIN(a, b), c))                                                                   \
  RARE(max3_##suffix, Item, Item, MAX(MAX(a, b), c))                                                                   \
  RARE(med3_##suffix, Item, Item, MAX(MIN(a, b), MIN(MAX(a, b), c)))                                                   \
  RARE(minmax_##suffix, Item, Item, MAX(MIN(a, b), c))                                                                 \
  RARE(maxmin_##suffix, Item, Item, MIN(MAX(a, b), c))
ORDERING(unsigned, uint32_t)
ORDERING(signed, int32_t)

SATURABLE(RARE, sad8, uint32_t, absolute_differences(a, b, 8, false) + c)
SATURABLE(RARE, sad8_high, uint32_t, (absolute_differences(a, b, 8, false) << 16) + c)
SATURABLE(RARE, sad8_masked, uint32_t, absolute_differences(a, b, 8, true) + c)
SATURABLE(RARE, sad16, uint32_t, absolute_differences(a, b, 16, false) + c)
SATURABLE(RARE, sad32, uint32_t, absolute_differences(a, b, 32, false) + c)
RARE_WITH(quad_sad, uint64_t, uint64_t, uint32_t, uint64_t, d = quad_absolute_differences(a, b, c, false))
RARE_WITH(quad_sad_masked, uint64_t, uint64_t, uint32_t, uint64_t, d = quad_absolute_differences(a, b, c, true))
RARE(lerp, uint32_t, uint32_t, average_bytes(a, b, c))

/* The bits of a, b and c, from the highest down, number a bit of the table. */
static uint32_t look_up_bits(uint32_t a, uint32_t b, uint32_t c, unsigned table) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; row++)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}
RARE(by_truth_table, uint32_t, uint32_t, look_up_bits(a, b, c, context.variant))

#define OP1(name, compute, type) {name, compute, {type, type}, 0, NULL}
#define OP2(name, compute, type) {name, compute, {type, type, type}, 0, NULL}
#define OP3(name, compute, type) {name, compute, {type, type, type, type}, 0, NULL}
#define CLAMPING2(name, compute, type, flags) {name, compute, {type, type, type}, flags, compute##_exact}
#define CLAMPING3(name, compute, type) {name, compute, {type, type, type, type}, 0, compute##_exact}
#define ORDERINGS(OP, name)                                                                                            \
  OP("v_" #name "_u32", name##_unsigned, U32), OP("v_" #name "_i32", name##_signed, I32),                              \
      OP("v_" #name "_u16", name##_unsigned, U16), OP("v_" #name "_i16", name##_signed, I16)

static const VectorOp OPS[] = {
    {"v_mov_b32", move, {U32, U32}, SIGN_MODIFIERS, NULL},
    {"v_mov_b16", move, {U16, U16}, SIGN_MODIFIERS, NULL},
    OP1("v_mov_b64", move64, U64),
    {"v_cndmask_b32", select_by_condition, {U32, U32, U32}, MASK_IN | SIGN_MODIFIERS, NULL},
    {"v_cndmask_b16", select_by_condition, {U16, U16, U16}, MASK_IN | SIGN_MODIFIERS, NULL},
    {"v_cvt_u32_u16", move, {U32, U16}, 0, NULL},
    {"v_cvt_i32_i16", move, {I32, I16}, 0, NULL},

    CLAMPING2("v_add_nc_u32", add_unsigned, U32, 0),
    CLAMPING2("v_add_nc_u16", add_unsigned, U16, 0),
    CLAMPING2("v_add_u16", add_unsigned, U16, 0),
    CLAMPING2("v_sub_nc_u32", subtract_unsigned, U32, 0),
    CLAMPING2("v_sub_nc_u16", subtract_unsigned, U16, 0),
    CLAMPING2("v_sub_u16", subtract_unsigned, U16, 0),
    CLAMPING2("v_subrev_nc_u32", subtract_reversed, U32, 0),
    CLAMPING2("v_subrev_u16", subtract_reversed, U16, 0),
    {"v_add_nc_i32", add_unsigned, {I32, I32, I32}, 0, add_signed_exact},
    {"v_add_nc_i16", add_unsigned, {I16, I16, I16}, 0, add_signed_exact},
    {"v_add_i16", add_unsigned, {I16, I16, I16}, 0, add_signed_exact},
    {"v_sub_nc_i32", subtract_unsigned, {I32, I32, I32}, 0, subtract_signed_exact},
    {"v_sub_nc_i16", subtract_unsigned, {I16, I16, I16}, 0, subtract_signed_exact},
    {"v_sub_i16", subtract_unsigned, {I16, I16, I16}, 0, subtract_signed_exact},
    CLAMPING2("v_add_co_u32", add_carry, U32, MASK_OUT),
    CLAMPING2("v_sub_co_u32", subtract_borrow, U32, MASK_OUT),
    CLAMPING2("v_subrev_co_u32", subtract_borrow_reversed, U32, MASK_OUT),
    CLAMPING2("v_add_co_ci_u32", add_carry, U32, MASK_OUT | MASK_IN),
    CLAMPING2("v_sub_co_ci_u32", subtract_borrow, U32, MASK_OUT | MASK_IN),
    CLAMPING2("v_subrev_co_ci_u32", subtract_borrow_reversed, U32, MASK_OUT | MASK_IN),
    OP3("v_add3_u32", add3, U32),

    OP2("v_mul_lo_u32", multiply, U32),
    OP2("v_mul_lo_u16", multiply, U16),
    OP2("v_mul_hi_u32", multiply_high_unsigned, U32),
    OP2("v_mul_hi_i32", multiply_high_signed, I32),
    CLAMPING2("v_mul_u32_u24", multiply_u24, U32, 0),
    CLAMPING2("v_mul_i32_i24", multiply_i24, I32, 0),
    OP2("v_mul_hi_u32_u24", multiply_high_u24, U32),
    OP2("v_mul_hi_i32_i24", multiply_high_i24, I32),
    CLAMPING3("v_mad_u32_u24", mad_u24, U32),
    CLAMPING3("v_mad_i32_i24", mad_i24, I32),
    {"v_mad_u16", mad16, {U16, U16, U16, U16}, 0, mad_u16_exact},
    {"v_mad_i16", mad16, {I16, I16, I16, I16}, 0, mad_i16_exact},
    {"v_mad_u32_u16", mad16, {U32, U16, U16, U32}, 0, mad_u16_exact},
    {"v_mad_i32_i16", mad16, {I32, I16, I16, I32}, 0, mad_i16_exact},
    {"v_mad_u64_u32", mad_u64, {U64, U32, U32, U64}, MASK_OUT, NULL},
    {"v_mad_i64_i32", mad_i64, {I64, I32, I32, I64}, MASK_OUT, NULL},

    OP1("v_not_b32", bit_not, U32),
    OP1("v_not_b16", bit_not, U16),
    OP2("v_and_b32", bit_and, U32),
    OP2("v_and_b16", bit_and, U16),
    OP2("v_or_b32", bit_or, U32),
    OP2("v_or_b16", bit_or, U16),
    OP2("v_xor_b32", bit_xor, U32),
    OP2("v_xor_b16", bit_xor, U16),
    OP2("v_xnor_b32", bit_xnor, U32),
    OP3("v_or3_b32", or3, U32),
    OP3("v_xor3_b32", xor3, U32),
    OP3("v_and_or_b32", and_or, U32),
    OP3("v_xad_u32", xor_add, U32),
    {"v_bitop3_b32", by_truth_table, {U32, U32, U32, U32}, TRUTH_TABLE, NULL},
    {"v_bitop3_b16", by_truth_table, {U16, U16, U16, U16}, TRUTH_TABLE, NULL},

    OP2("v_lshlrev_b32", shift_left32, U32),
    OP2("v_lshrrev_b32", shift_right32, U32),
    OP2("v_ashrrev_i32", shift_right_signed32, I32),
    OP2("v_lshlrev_b16", shift_left16, U16),
    OP2("v_lshrrev_b16", shift_right16, U16),
    OP2("v_ashrrev_i16", shift_right16, I16),
    {"v_lshlrev_b64", shift_left64, {U64, U32, U64}, 0, NULL},
    {"v_lshrrev_b64", shift_right64, {U64, U32, U64}, 0, NULL},
    {"v_ashrrev_i64", shift_right_signed64, {I64, U32, I64}, 0, NULL},
    OP3("v_lshl_add_u32", shift_add, U32),
    {"v_lshl_add_u64", shift_add64, {U64, U64, U32, U64}, 0, NULL},
    OP3("v_lshl_or_b32", shift_or, U32),
    OP3("v_add_lshl_u32", add_shift, U32),
    OP3("v_alignbit_b32", align_bits, U32),
    OP3("v_alignbyte_b32", align_bytes, U32),

    OP3("v_bfe_u32", bfe_u32, U32),
    OP3("v_bfe_i32", bfe_i32, I32),
    OP3("v_bfi_b32", bfi, U32),
    OP2("v_bfm_b32", bfm, U32),
    OP3("v_perm_b32", permute, U32),
    OP1("v_bfrev_b32", reverse, U32),
    OP1("v_clz_i32_u32", clz, U32),
    OP1("v_ctz_i32_b32", ctz, U32),
    OP1("v_cls_i32", cls, I32),
    OP2("v_bcnt_u32_b32", popcount_add, U32),
    OP2("v_mbcnt_lo_u32_b32", mbcnt_low, U32),
    OP2("v_mbcnt_hi_u32_b32", mbcnt_high, U32),

    ORDERINGS(OP2, min),
    ORDERINGS(OP2, max),
    ORDERINGS(OP3, min3),
    ORDERINGS(OP3, max3),
    ORDERINGS(OP3, med3),
    ORDERINGS(OP3, minmax),
    ORDERINGS(OP3, maxmin),

    CLAMPING3("v_sad_u8", sad8, U32),
    CLAMPING3("v_sad_hi_u8", sad8_high, U32),
    CLAMPING3("v_msad_u8", sad8_masked, U32),
    CLAMPING3("v_sad_u16", sad16, U32),
    CLAMPING3("v_sad_u32", sad32, U32),
    {"v_qsad_pk_u16_u8", quad_sad, {U64, U64, U32, U64}, 0, NULL},
    {"v_mqsad_pk_u16_u8", quad_sad_masked, {U64, U64, U32, U64}, 0, NULL},
    OP3("v_lerp_u8", lerp, U32),
};

const VectorOp *find_integer_op(const char *name) { return FIND(OPS, name); }
