/* Float arithmetic. Most of it is written once, on doubles, which hold every f16 and f32 result closely enough that
 * rounding again gives the correctly rounded answer. */
#include "vector/operation.h"

#define ON_SINGLES(name, expression) COMMON(name, float, float, expression)
#define ON_DOUBLES(name, expression) COMMON(name, double, double, expression)
#define RARELY(name, expression) RARE(name, double, double, expression)

/* -0 is less than +0, and a quiet NaN loses. In IEEE mode a signalling NaN wins. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_MIN_OR_MAX(name, Float, Bits, to_bits, from_bits, quiet_bit)                                            \
  INLINE Float name(Float a, Float b, bool greatest, bool ieee) {                                                      \
    Bits x = to_bits(a), y = to_bits(b), strict = ieee ? (quiet_bit) : 0;                                              \
    Bits result = (greatest ? a > b : a < b) ? x : y;                                                                  \
    result = a == b ? (greatest ? x & y : x | y) : result;                                                             \
    result = b != b ? x : result;                                                                                      \
    result = ((b != b ? ~y : 0) & strict) ? y | strict : result;                                                       \
    return from_bits(((a != a ? ~x : 0) & strict) ? x | strict : result);                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_MIN_OR_MAX(min_or_max_single, float, uint32_t, bits_of_float, float_of_bits, 1U << 22)
DEFINE_MIN_OR_MAX(min_or_max, double, uint64_t, bits_of_double, double_of_bits, DOUBLE_QUIET_BIT)

#define MIN(a, b) min_or_max(a, b, false, ieee)
#define MAX(a, b) min_or_max(a, b, true, ieee)
#define ORDERING(kind, name, Float, expression)                                                                        \
  kind##_WITH(name, Float, Float, Float, Float, const bool ieee = context.ieee; d = (expression))

/* The minimum and maximum of RDNA 4 and CDNA 4, where any NaN wins. */
static double min_or_max_with_nan(double a, double b, bool greatest) {
  if (is_signalling(a) || (isnan(a) && !is_signalling(b))) return quieted(a);
  return isnan(b) ? quieted(b) : min_or_max(a, b, greatest, false);
}

static double median(double a, double b, double c, bool ieee) {
  if (isnan(a) || isnan(b) || isnan(c)) return MIN(MIN(a, b), c);
  double top = MAX(MAX(a, b), c);
  return top == a ? MAX(b, c) : top == b ? MAX(a, c) : MAX(a, b);
}

static double fraction(double x, Format format) {
  double result = x - floor(x), below_one = 1 - power_of_two(-1 - (int)format.mantissa_bits);
  return result > below_one ? below_one : result;
}

static double mantissa_of(double x) { return isfinite(x) ? frexp(x, &(int){0}) : x; }

static int exponent_of(double x) {
  int exponent = 0;
  if (isfinite(x)) (void)frexp(x, &exponent);
  return exponent;
}

/* The argument is in revolutions, so whole quarters can be taken off exactly. */
static double sine(double revolutions, int quarters_ahead) {
  if (!isfinite(revolutions)) return isnan(revolutions) ? revolutions : INVALID;
  if (revolutions == 0 && !quarters_ahead) return revolutions;
  double quarters = 4 * fmod(revolutions, 1), whole = round(quarters), angle = (quarters - whole) * M_PI_2;
  int quadrant = ((int)whole + quarters_ahead) & 3;
  double result = quadrant & 1 ? cos(angle) : sin(angle);
  return result == 0 ? 0 : quadrant & 2 ? -result : result;
}

/* v_trig_preop_f64, for Payne-Hanek reduction: 53 bits of 2/pi, from a place that depends on the argument's size. */
static double reduction_segment(double x, unsigned segment) {
  static const uint64_t TWO_OVER_PI[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
  };
  enum { KNOWN_BITS = 1201 };
  int exponent = (int)(bits_of_double(x) >> 52 & 0x7ff);
  int shift = (int)(segment & 31) * 53 + (exponent > 1077 ? exponent - 1077 : 0);
  uint64_t bits = 0;
  for (int i = shift; i < shift + 53; i++)
    bits = bits << 1 | (i < KNOWN_BITS ? TWO_OVER_PI[i / 64] >> (63 - i % 64) & 1 : 0);
  int scale = -53 - shift + (exponent >= 1968 ? 128 : 0);
  if (scale < -1074) return scale > -1074 - 53 ? ldexp((double)(bits >> (-1074 - scale)), -1074) : 0;
  return ldexp((double)bits, scale);
}

static float flushed(float x) { return float_of_bits(flush_single(bits_of_float(x))); }

ON_SINGLES(add_single, a + b)
ON_SINGLES(subtract_single, a - b)
ON_SINGLES(subtract_reversed_single, b - a)
ON_SINGLES(multiply_single, (a * b))
ON_SINGLES(fma_single, fmaf(a, b, c))
ON_SINGLES(reciprocal_single, 1 / a)
RARE(multiply_dx9, float, float, a == 0 || b == 0 ? 0 : a * b)
RARE(fma_dx9, float, float, a == 0 || b == 0 ? c : fmaf(a, b, c))
RARE(unfused_mad, float, float, flushed((a * b)) + c)
RARE(unfused_mad_dx9, float, float, (a == 0 || b == 0 ? 0 : flushed(a * b)) + c)
ORDERING(COMMON, min_single, float, min_or_max_single(a, b, false, ieee))
ORDERING(COMMON, max_single, float, min_or_max_single(a, b, true, ieee))

RARELY(unfused_mixed_mad, flushed((float)(a * b)) + (float)c)

ON_DOUBLES(add, a + b)
ON_DOUBLES(subtract, a - b)
ON_DOUBLES(subtract_reversed, b - a)
ON_DOUBLES(multiply, (a * b))
ON_DOUBLES(multiply_add, fma(a, b, c))
ON_DOUBLES(multiply_add_narrow, narrow_fma(a, b, c, context.to_nearest))
ORDERING(COMMON, min, double, MIN(a, b))
ORDERING(COMMON, max, double, MAX(a, b))
ORDERING(COMMON, min3, double, MIN(MIN(a, b), c))
ORDERING(COMMON, max3, double, MAX(MAX(a, b), c))
ORDERING(RARE, minmax, double, MAX(MIN(a, b), c))
ORDERING(RARE, maxmin, double, MIN(MAX(a, b), c))
ORDERING(RARE, med3, double, median(a, b, c, ieee))
RARELY(minimum, min_or_max_with_nan(a, b, false))
RARELY(maximum, min_or_max_with_nan(a, b, true))
RARELY(minimum3, min_or_max_with_nan(min_or_max_with_nan(a, b, false), c, false))
RARELY(maximum3, min_or_max_with_nan(min_or_max_with_nan(a, b, true), c, true))
RARELY(minimum_maximum, min_or_max_with_nan(min_or_max_with_nan(a, b, false), c, true))
RARELY(maximum_minimum, min_or_max_with_nan(min_or_max_with_nan(a, b, true), c, false))

ON_DOUBLES(round_to_zero, isnan(a) ? quieted(a) : trunc(a))
ON_DOUBLES(round_to_ceiling, isnan(a) ? quieted(a) : ceil(a))
ON_DOUBLES(round_to_floor, isnan(a) ? quieted(a) : floor(a))
ON_DOUBLES(round_to_even, isnan(a) ? quieted(a) : nearbyint(a))
RARELY(fract, fraction(a, context.format))
RARELY(mantissa, mantissa_of(a))
RARE(exponent, int32_t, double, exponent_of(a))
RARE_WITH(scale, double, double, int32_t, int32_t, d = ldexp(a, b))
COMMON_WITH(scale_narrow, double, double, int32_t, int32_t, d = a * power_of_two(b < -400 ? -400 : b > 400 ? 400 : b))

/* Hardware approximates these, to within the manual's bounds. Here they are rounded correctly. */
ON_DOUBLES(reciprocal, 1 / a)
ON_DOUBLES(square_root, a < 0 ? INVALID : sqrt(a))
ON_DOUBLES(reciprocal_square_root, a < 0 ? INVALID : 1 / sqrt(a))
RARELY(exponential2, exp2(a))
RARELY(logarithm2, a < 0 ? INVALID : log2(a))
RARELY(sine_of_turns, sine(a, 0))
RARELY(cosine_of_turns, sine(a, 1))
RARE_WITH(trig_preop, double, double, uint32_t, uint32_t, d = reduction_segment(a, b))

#define OP1(name, compute, type, flags) {name, compute, {type, type}, flags, NULL}
#define OP2(name, compute, type, flags) {name, compute, {type, type, type}, flags, NULL}
#define OP3(name, compute, type, flags) {name, compute, {type, type, type, type}, flags, NULL}
#define NARROW(OP, name, compute, flags) OP(name "_f32", compute, WIDE, flags), OP(name "_f16", compute, F16, flags)
#define ANY_SIZE(OP, name, compute, flags) NARROW(OP, name, compute, flags), OP(name "_f64", compute, F64, flags)
#define BASIC(name, compute)                                                                                           \
  OP2(name "_f32", compute##_single, F32, 0), OP2(name "_f16", compute, F16, 0), OP2(name "_f64", compute, F64, 0)
#define FUSED(name, flags) OP3(name "_f32", fma_single, F32, flags), OP3(name "_f16", multiply_add, F16, flags)
#define APPROXIMATE(name, compute)                                                                                     \
  OP1(name "_f32", compute, WIDE, OWN_ROUNDING | FLUSHES), OP1(name "_f16", compute, F16, OWN_ROUNDING),               \
      OP1(name "_f64", compute, F64, OWN_ROUNDING)

static const VectorOp OPS[] = {
    BASIC("v_add", add),
    BASIC("v_sub", subtract),
    BASIC("v_subrev", subtract_reversed),
    BASIC("v_mul", multiply),
    FUSED("v_fma", 0),
    FUSED("v_fmac", ACCUMULATES),
    FUSED("v_fmaak", 0),
    FUSED("v_fmamk", 0),
    OP3("v_fma_f64", multiply_add, F64, 0),
    OP3("v_fmac_f64", multiply_add, F64, ACCUMULATES),
    OP3("v_fma_mix_f32", multiply_add_narrow, WIDE, MIXED),
    {"v_fma_mixlo_f16", multiply_add_narrow, {F16, WIDE, WIDE, WIDE}, MIXED, NULL},
    {"v_fma_mixhi_f16", multiply_add_narrow, {F16, WIDE, WIDE, WIDE}, MIXED | HIGH_RESULT, NULL},
    OP3("v_mad_mix_f32", unfused_mixed_mad, WIDE, MIXED | FLUSHES),
    {"v_mad_mixlo_f16", unfused_mixed_mad, {F16, WIDE, WIDE, WIDE}, MIXED | FLUSHES, NULL},
    {"v_mad_mixhi_f16", unfused_mixed_mad, {F16, WIDE, WIDE, WIDE}, MIXED | FLUSHES | HIGH_RESULT, NULL},
    OP2("v_mul_dx9_zero_f32", multiply_dx9, F32, 0),
    OP3("v_fma_dx9_zero_f32", fma_dx9, F32, 0),
    OP3("v_fmac_dx9_zero_f32", fma_dx9, F32, ACCUMULATES),
    OP3("v_mad_f32", unfused_mad, F32, FLUSHES),
    OP3("v_madak_f32", unfused_mad, F32, FLUSHES),
    OP3("v_madmk_f32", unfused_mad, F32, FLUSHES),
    OP3("v_mac_f32", unfused_mad, F32, FLUSHES | ACCUMULATES),
    OP3("v_mad_dx9_zero_f32", unfused_mad_dx9, F32, FLUSHES),
    OP3("v_mac_dx9_zero_f32", unfused_mad_dx9, F32, FLUSHES | ACCUMULATES),

    BASIC("v_min", min),
    BASIC("v_max", max),
    NARROW(OP3, "v_min3", min3, 0),
    NARROW(OP3, "v_max3", max3, 0),
    NARROW(OP3, "v_med3", med3, 0),
    NARROW(OP3, "v_minmax", minmax, 0),
    NARROW(OP3, "v_maxmin", maxmin, 0),
    ANY_SIZE(OP2, "v_minimum", minimum, 0),
    ANY_SIZE(OP2, "v_maximum", maximum, 0),
    NARROW(OP3, "v_minimum3", minimum3, 0),
    NARROW(OP3, "v_maximum3", maximum3, 0),
    NARROW(OP3, "v_minimummaximum", minimum_maximum, 0),
    NARROW(OP3, "v_maximumminimum", maximum_minimum, 0),

    ANY_SIZE(OP1, "v_trunc", round_to_zero, OWN_ROUNDING),
    ANY_SIZE(OP1, "v_ceil", round_to_ceiling, OWN_ROUNDING),
    ANY_SIZE(OP1, "v_floor", round_to_floor, OWN_ROUNDING),
    ANY_SIZE(OP1, "v_rndne", round_to_even, OWN_ROUNDING),
    ANY_SIZE(OP1, "v_fract", fract, 0),
    ANY_SIZE(OP1, "v_frexp_mant", mantissa, 0),
    {"v_frexp_exp_i16_f16", exponent, {I16, F16}, 0, NULL},
    {"v_frexp_exp_i32_f32", exponent, {I32, WIDE}, 0, NULL},
    {"v_frexp_exp_i32_f64", exponent, {I32, F64}, 0, NULL},
    {"v_ldexp_f16", scale_narrow, {F16, F16, I16}, 0, NULL},
    {"v_ldexp_f32", scale_narrow, {WIDE, WIDE, I32}, 0, NULL},
    {"v_ldexp_f64", scale, {F64, F64, I32}, 0, NULL},

    OP1("v_rcp_f32", reciprocal_single, F32, OWN_ROUNDING | FLUSHES),
    OP1("v_rcp_iflag_f32", reciprocal_single, F32, OWN_ROUNDING | FLUSHES),
    OP1("v_rcp_f16", reciprocal, F16, OWN_ROUNDING),
    OP1("v_rcp_f64", reciprocal, F64, OWN_ROUNDING),
    APPROXIMATE("v_sqrt", square_root),
    APPROXIMATE("v_rsq", reciprocal_square_root),
    APPROXIMATE("v_exp", exponential2),
    APPROXIMATE("v_log", logarithm2),
    NARROW(OP1, "v_sin", sine_of_turns, OWN_ROUNDING),
    NARROW(OP1, "v_cos", cosine_of_turns, OWN_ROUNDING),
    {"v_trig_preop_f64", trig_preop, {F64, F64, U32}, OWN_ROUNDING, NULL},
};

const VectorOp *find_float_op(const char *name) { return FIND(OPS, name); }
