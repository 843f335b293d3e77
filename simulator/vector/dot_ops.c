/* Dot products. The manuals leave the inner rounding of the float ones open; here the sum is rounded once. */
#include "vector/operation.h"

INLINE int32_t element(uint32_t word, unsigned index, unsigned bits, bool is_signed) {
  int32_t sign = (int32_t)is_signed << (bits - 1);
  return ((int32_t)(word >> index * bits & low_bits(bits)) ^ sign) - sign;
}

/* Bit 0 of `signs` is for a, and bit 1 for b. */
INLINE int32_t product(uint32_t a, uint32_t b, unsigned index, unsigned bits, unsigned signs) {
  return element(a, index, bits, signs & 1) * element(b, index, bits, signs & 2);
}

INLINE int32_t four_products(uint32_t a, uint32_t b, unsigned bits, unsigned signs) {
  return product(a, b, 0, bits, signs) + product(a, b, 1, bits, signs) + product(a, b, 2, bits, signs) +
         product(a, b, 3, bits, signs);
}

INLINE int64_t dot4(uint32_t a, uint32_t b, unsigned signs) { return four_products(a, b, 8, signs); }
INLINE int64_t dot8(uint32_t a, uint32_t b, unsigned signs) {
  return four_products(a, b, 4, signs) + four_products(a >> 16, b >> 16, 4, signs);
}
INLINE int64_t dot2(uint32_t a, uint32_t b, bool is_signed) {
  return (int64_t)element(a, 0, 16, is_signed) * element(b, 0, 16, is_signed) +
         (int64_t)element(a, 1, 16, is_signed) * element(b, 1, 16, is_signed);
}

#define INTEGER_DOT(kind, name, Sum, products)                                                                         \
  kind##_WITH(name, uint32_t, uint32_t, uint32_t, Sum, d = (uint32_t)((products) + c))                                 \
      RARE_WITH(name##_exact, int64_t, uint32_t, uint32_t, Sum, d = (products) + c)
INTEGER_DOT(COMMON, dot4_mixed_sign, int32_t, dot4(a, b, context.variant))
INTEGER_DOT(COMMON, dot4_signed, int32_t, dot4(a, b, 3))
INTEGER_DOT(COMMON, dot4_unsigned, uint32_t, dot4(a, b, 0))
INTEGER_DOT(RARE, dot8_mixed_sign, int32_t, dot8(a, b, context.variant))
INTEGER_DOT(RARE, dot8_signed, int32_t, dot8(a, b, 3))
INTEGER_DOT(RARE, dot8_unsigned, uint32_t, dot8(a, b, 0))
INTEGER_DOT(RARE, dot2_signed, int32_t, dot2(a, b, true))
INTEGER_DOT(RARE, dot2_unsigned, uint32_t, dot2(a, b, false))

INLINE double half_products(uint32_t a, uint32_t b) {
  return widen_half(a) * widen_half(b) + widen_half(a >> 16) * widen_half(b >> 16);
}

static double bfloat_products(uint32_t a, uint32_t b) {
  return widen_bfloat(a) * widen_bfloat(b) + widen_bfloat(a >> 16) * widen_bfloat(b >> 16);
}

static uint32_t flush_bfloat(uint32_t bits) { return flush_single(bits << 16) >> 16; }
static uint32_t flush_bfloats(uint32_t pair) { return flush_bfloat(pair) | flush_bfloat(pair >> 16) << 16; }

static uint32_t bfloat_dot(uint32_t a, uint32_t b, uint32_t c) {
  double sum = bfloat_products(flush_bfloats(a), flush_bfloats(b)) + widen_bfloat(flush_bfloat(c));
  return flush_bfloat(encode_float(sum, BFLOAT));
}

static double byte_products(uint32_t a, uint32_t b, double (*widen_a)(uint32_t), double (*widen_b)(uint32_t)) {
  double sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) sum += widen_a(a >> shift) * widen_b(b >> shift);
  return sum;
}

static double fp8(uint32_t byte) { return widen_fp8(byte); }
static double bf8(uint32_t byte) { return widen_bf8(byte); }

#define FLOAT_DOT(kind, name, products) kind##_WITH(name, double, uint32_t, uint32_t, double, d = (products) + c)
FLOAT_DOT(COMMON, dot_halves, context.variant ? half_products(flush_halves(a), flush_halves(b)) : half_products(a, b))
FLOAT_DOT(RARE, dot_bfloats, bfloat_products(a, b))
FLOAT_DOT(RARE, dot_fp8_fp8, byte_products(a, b, fp8, fp8))
FLOAT_DOT(RARE, dot_fp8_bf8, byte_products(a, b, fp8, bf8))
FLOAT_DOT(RARE, dot_bf8_fp8, byte_products(a, b, bf8, fp8))
FLOAT_DOT(RARE, dot_bf8_bf8, byte_products(a, b, bf8, bf8))
RARE(dot_to_bfloat, uint32_t, uint32_t, bfloat_dot(a, b, c))

#define INTEGERS(name, compute, sum, flags) {name, compute, {sum, U32, U32, sum}, flags, compute##_exact}
#define FLOATS(name, compute, sum, source, flags)                                                                      \
  {name, compute, {sum, source, source, sum}, OWN_ROUNDING | (flags), NULL}

static const VectorOp OPS[] = {
    INTEGERS("v_dot4_i32_iu8", dot4_mixed_sign, I32, DOT | SIGNED_BY_NEGATION),
    INTEGERS("v_dot4_i32_i8", dot4_signed, I32, DOT),
    INTEGERS("v_dot4c_i32_i8", dot4_signed, I32, ACCUMULATES),
    INTEGERS("v_dot4_u32_u8", dot4_unsigned, U32, DOT),
    INTEGERS("v_dot8_i32_iu4", dot8_mixed_sign, I32, DOT | SIGNED_BY_NEGATION),
    INTEGERS("v_dot8_i32_i4", dot8_signed, I32, DOT),
    INTEGERS("v_dot8c_i32_i4", dot8_signed, I32, ACCUMULATES),
    INTEGERS("v_dot8_u32_u4", dot8_unsigned, U32, DOT),
    INTEGERS("v_dot2_i32_i16", dot2_signed, I32, DOT),
    INTEGERS("v_dot2acc_i32_i16", dot2_signed, I32, ACCUMULATES),
    INTEGERS("v_dot2_u32_u16", dot2_unsigned, U32, DOT),
    /* By LLVM's account, these two flush a denormal f32 in any mode. */
    FLOATS("v_dot2_f32_f16", dot_halves, WIDE, HALF_PAIR, DOT | FLUSHES),
    FLOATS("v_dot2acc_f32_f16", dot_halves, WIDE, HALF_PAIR, ACCUMULATES | FLUSHES),
    FLOATS("v_dot2_f16_f16", dot_halves, F16, HALF_PAIR, KEEPS_DENORMALS),
    FLOATS("v_dot2_f32_bf16", dot_bfloats, WIDE, BFLOAT_PAIR, DOT),
    FLOATS("v_dot2acc_f32_bf16", dot_bfloats, WIDE, BFLOAT_PAIR, ACCUMULATES),
    FLOATS("v_dot2_bf16_bf16", dot_to_bfloat, BFLOAT_BITS, BFLOAT_PAIR, 0),
    FLOATS("v_dot4_f32_fp8_fp8", dot_fp8_fp8, WIDE, U32, DOT),
    FLOATS("v_dot4_f32_fp8_bf8", dot_fp8_bf8, WIDE, U32, DOT),
    FLOATS("v_dot4_f32_bf8_fp8", dot_bf8_fp8, WIDE, U32, DOT),
    FLOATS("v_dot4_f32_bf8_bf8", dot_bf8_bf8, WIDE, U32, DOT),
};

const VectorOp *find_dot_op(const char *name) { return FIND(OPS, name); }
