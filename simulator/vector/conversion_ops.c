#include "vector/operation.h"

/* Conversions to integers saturate, and turn NaN into zero. */
INLINE double saturated(double x, double lowest, double highest) {
  double result = x > highest ? highest : x;
  result = x < lowest ? lowest : result;
  return x != x ? 0 : result;
}

INLINE int32_t to_i32(double x) { return (int32_t)saturated(x, INT32_MIN, INT32_MAX); }
INLINE uint32_t to_i16(double x) { return (uint32_t)(int32_t)saturated(x, INT16_MIN, INT16_MAX); }
INLINE uint32_t to_u16(double x) { return (uint32_t)(int32_t)saturated(x, 0, UINT16_MAX); }
INLINE uint32_t to_snorm(double x) { return to_i16(nearbyint(saturated(x, -1, 1) * INT16_MAX)); }
INLINE uint32_t to_unorm(double x) { return to_u16(nearbyint(saturated(x, 0, 1) * UINT16_MAX)); }
INLINE uint32_t pack(uint32_t low, uint32_t high) { return (low & 0xffff) | high << 16; }

static uint32_t pack_clamped(int32_t low, int32_t high, int32_t lowest, int32_t highest) {
  return (to_i16(saturated(low, lowest, highest)) & 0xff) | (to_i16(saturated(high, lowest, highest)) & 0xff) << 8;
}

static uint32_t insert_byte(uint32_t word, uint32_t position, uint32_t byte) {
  return (word & ~(0xffU << 8 * (position & 3))) | byte << 8 * (position & 3);
}

static uint32_t to_fp8(double x, bool saturate) {
  enum { NOT_A_NUMBER = 0x7f };
  if (isnan(x)) return 0xff;
  uint32_t limit = saturate && isfinite(x) ? NOT_A_NUMBER - 1 : NOT_A_NUMBER;
  return (signbit(x) ? 0x80 : 0) | (uint32_t)smaller((uint64_t)round_magnitude(x, FP8), limit);
}

static uint32_t to_bf8(double x, bool saturate) {
  return isnan(x) ? 0xfe : encode_saturating(x, BF8, saturate, saturate);
}

static uint64_t two_singles(double low, double high) {
  return bits_of_float((float)low) | (uint64_t)bits_of_float((float)high) << 32;
}

COMMON(convert_float, double, double, a != a ? quieted(a) : a)
COMMON(from_signed, double, int32_t, a)
COMMON(from_unsigned, double, uint32_t, a)
COMMON(single_from_signed, float, int32_t, a)
COMMON(from_byte0, float, int32_t, (a & 0xff))
COMMON(from_byte1, float, int32_t, (a >> 8 & 0xff))
COMMON(from_byte2, float, int32_t, (a >> 16 & 0xff))
COMMON(from_byte3, float, int32_t, (a >> 24 & 0xff))
RARE(from_sixteenths, double, uint32_t, (double)sign_extend(a, 4) / 16)
COMMON(signed32, int32_t, double, to_i32(a))
COMMON(unsigned32, uint32_t, double, saturated(a, 0, UINT32_MAX))
RARE(signed16, uint32_t, double, to_i16(a))
RARE(unsigned16, uint32_t, double, to_u16(a))
RARE(floor32, int32_t, double, to_i32(floor(a)))
RARE(nearest32, int32_t, double, to_i32(floor(a + 0.5)))
RARE(snorm, uint32_t, double, to_snorm(a))
RARE(unorm, uint32_t, double, to_unorm(a))
RARE(pack_snorm, uint32_t, double, pack(to_snorm(a), to_snorm(b)))
RARE(pack_unorm, uint32_t, double, pack(to_unorm(a), to_unorm(b)))
RARE(pack_signed, uint32_t, double, pack(to_i16(a), to_i16(b)))
RARE(pack_unsigned, uint32_t, double, pack(to_u16(a), to_u16(b)))
RARE(pack_i32, uint32_t, int32_t, pack(to_i16(a), to_i16(b)))
RARE(pack_u32, uint32_t, uint32_t, pack(to_u16(a), to_u16(b)))
COMMON(pack_halves, uint32_t, uint32_t, pack(a, b))
RARE(pack_truncated, uint32_t, double,
     pack(encode_saturating(a, HALF, true, true), encode_saturating(b, HALF, true, true)))
RARE(pack_rounded, uint32_t, double,
     pack(encode_saturating(a, HALF, context.saturate, context.saturate),
          encode_saturating(b, HALF, context.saturate, context.saturate)))
RARE(pack_bfloats, uint32_t, double, pack(encode_float(a, BFLOAT), encode_float(b, BFLOAT)))
RARE(from_bfloat, double, uint32_t, widen_bfloat(a))
RARE(pack_shifted_signed, uint32_t, int32_t, pack_clamped(a >> (c & 31), b >> (c & 31), INT8_MIN, INT8_MAX))
RARE(pack_shifted_unsigned, uint32_t, int32_t, pack_clamped(a >> (c & 31), b >> (c & 31), 0, UINT8_MAX))
RARE_WITH(pack_byte, uint32_t, double, uint32_t, uint32_t,
          d = insert_byte(c, b, to_u16(nearbyint(saturated(a, 0, 255)))))
RARE(pack_bytes, uint32_t, uint32_t, pack_clamped((int16_t)a, (int16_t)(a >> 16), 0, UINT8_MAX))
RARE(from_fp8, double, uint32_t, widen_fp8(a))
RARE(from_bf8, double, uint32_t, widen_bf8(a))
RARE(unpack_fp8, uint64_t, uint32_t, two_singles(widen_fp8(a), widen_fp8(a >> 8)))
RARE(unpack_bf8, uint64_t, uint32_t, two_singles(widen_bf8(a), widen_bf8(a >> 8)))
RARE(pack_fp8, uint32_t, double, to_fp8(a, context.saturate) | to_fp8(b, context.saturate) << 8)
RARE(pack_bf8, uint32_t, double, to_bf8(a, context.saturate) | to_bf8(b, context.saturate) << 8)

#define OP(name, compute, ...) {name, compute, {__VA_ARGS__}, 0, NULL}

static const VectorOp OPS[] = {
    OP("v_cvt_f32_f16", convert_float, WIDE, F16),
    OP("v_cvt_f16_f32", convert_float, F16, WIDE),
    OP("v_cvt_f64_f32", convert_float, F64, WIDE),
    {"v_cvt_f32_f64", convert_float, {WIDE, F64}, ROUNDS_AS_DOUBLE, NULL},
    OP("v_cvt_f32_i32", single_from_signed, F32, I32),
    OP("v_cvt_f32_u32", from_unsigned, WIDE, U32),
    OP("v_cvt_f64_i32", from_signed, F64, I32),
    OP("v_cvt_f64_u32", from_unsigned, F64, U32),
    OP("v_cvt_f16_i16", from_signed, F16, I16),
    OP("v_cvt_f16_u16", from_signed, F16, U16),
    OP("v_cvt_f32_ubyte0", from_byte0, F32, U32),
    OP("v_cvt_f32_ubyte1", from_byte1, F32, U32),
    OP("v_cvt_f32_ubyte2", from_byte2, F32, U32),
    OP("v_cvt_f32_ubyte3", from_byte3, F32, U32),
    OP("v_cvt_off_f32_i4", from_sixteenths, WIDE, U32),
    OP("v_cvt_i32_f32", signed32, I32, WIDE),
    OP("v_cvt_i32_f64", signed32, I32, F64),
    OP("v_cvt_u32_f32", unsigned32, U32, WIDE),
    OP("v_cvt_u32_f64", unsigned32, U32, F64),
    OP("v_cvt_i16_f16", signed16, I16, F16),
    OP("v_cvt_u16_f16", unsigned16, U16, F16),
    OP("v_cvt_floor_i32_f32", floor32, I32, WIDE),
    OP("v_cvt_nearest_i32_f32", nearest32, I32, WIDE),
    OP("v_cvt_norm_i16_f16", snorm, I16, F16),
    OP("v_cvt_norm_u16_f16", unorm, U16, F16),
    OP("v_cvt_pk_norm_i16_f16", pack_snorm, U32, F16, F16),
    OP("v_cvt_pk_norm_u16_f16", pack_unorm, U32, F16, F16),
    OP("v_cvt_pk_norm_i16_f32", pack_snorm, U32, WIDE, WIDE),
    OP("v_cvt_pk_norm_u16_f32", pack_unorm, U32, WIDE, WIDE),
    OP("v_cvt_pk_i16_f32", pack_signed, U32, WIDE, WIDE),
    OP("v_cvt_pk_u16_f32", pack_unsigned, U32, WIDE, WIDE),
    OP("v_cvt_pk_i16_i32", pack_i32, U32, I32, I32),
    OP("v_cvt_pk_u16_u32", pack_u32, U32, U32, U32),
    OP("v_cvt_pk_u8_f32", pack_byte, U32, WIDE, U32, U32),
    OP("v_sat_pk_u8_i16", pack_bytes, U16, U32),
    OP("v_pack_b32_f16", pack_halves, U32, HALF_BITS, HALF_BITS),
    {"v_cvt_pk_rtz_f16_f32", pack_truncated, {HALF_PAIR, WIDE, WIDE}, TRUNCATES, NULL},
    {"v_cvt_pk_f16_f32", pack_rounded, {HALF_PAIR, WIDE, WIDE}, OWN_ROUNDING, NULL},
    OP("v_cvt_pk_bf16_f32", pack_bfloats, U32, WIDE, WIDE),
    OP("v_cvt_f32_bf16", from_bfloat, WIDE, BFLOAT_BITS),
    OP("v_ashr_pk_i8_i32", pack_shifted_signed, U16, I32, I32, U32),
    OP("v_ashr_pk_u8_i32", pack_shifted_unsigned, U16, I32, I32, U32),
    {"v_cvt_f32_fp8", from_fp8, {WIDE, U32}, BYTE_SOURCE, NULL},
    {"v_cvt_f32_bf8", from_bf8, {WIDE, U32}, BYTE_SOURCE, NULL},
    OP("v_cvt_pk_f32_fp8", unpack_fp8, U64, U16),
    OP("v_cvt_pk_f32_bf8", unpack_bf8, U64, U16),
    OP("v_cvt_pk_fp8_f32", pack_fp8, U16, WIDE, WIDE),
    OP("v_cvt_pk_bf8_f32", pack_bf8, U16, WIDE, WIDE),
};

const VectorOp *find_conversion_op(const char *name) { return FIND(OPS, name); }
