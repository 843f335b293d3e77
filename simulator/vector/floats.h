/* Float formats and conversions between them, without branches so that loops over lanes vectorise. */
#pragma once

#include "support/support.h"

#include <math.h>

typedef struct {
  unsigned mantissa_bits, exponent_bits;
} Format;

#define FP8 ((Format){3, 4})
#define BF8 ((Format){2, 5})
#define BFLOAT ((Format){7, 8})
#define HALF ((Format){10, 5})
#define SINGLE ((Format){23, 8})
#define DOUBLE ((Format){52, 11})

enum { TO_NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO };

#define REINTERPRET(name, From, To)                                                                                    \
  INLINE To name(From value) {                                                                                         \
    To result;                                                                                                         \
    memcpy(&result, &value, sizeof result);                                                                            \
    return result;                                                                                                     \
  }
REINTERPRET(bits_of_float, float, uint32_t)
REINTERPRET(bits_of_double, double, uint64_t)
REINTERPRET(float_of_bits, uint32_t, float)
REINTERPRET(double_of_bits, uint64_t, double)

#define DOUBLE_QUIET_BIT (UINT64_C(1) << 51)
#define DOUBLE_EXPONENT (UINT64_C(0x7ff) << 52)
/* What an invalid operation gives: a negative quiet NaN. */
#define INVALID double_of_bits(UINT64_C(0xfff8) << 48)

INLINE int bias_of(Format format) { return (1 << (format.exponent_bits - 1)) - 1; }
INLINE double power_of_two(int exponent) { return double_of_bits((uint64_t)(exponent + 1023) << 52); }
INLINE double smallest_normal(Format format) { return power_of_two(1 - bias_of(format)); }
INLINE bool is_signalling(double x) { return (x != x) & !(bits_of_double(x) & DOUBLE_QUIET_BIT); }
INLINE double quieted(double x) { return double_of_bits(bits_of_double(x) | DOUBLE_QUIET_BIT); }
INLINE uint32_t flush_single(uint32_t bits) { return bits & 0x7f800000 ? bits : bits & 0x80000000; }
INLINE uint32_t flush_half(uint32_t bits) { return bits & 0x7c00 ? bits : bits & 0x8000; }
INLINE uint32_t flush_halves(uint32_t pair) { return flush_half(pair & 0xffff) | flush_half(pair >> 16) << 16; }
INLINE double flush_double(double x) { return fabs(x) < smallest_normal(DOUBLE) ? copysign(0, x) : x; }

/* These two keep a signalling NaN, which a C conversion would quiet. */
INLINE double widen_half(uint32_t half) {
  uint32_t magnitude = half & 0x7fff;
  uint32_t normal = (magnitude << 10) + ((1023 - 15) << 20);
  uint32_t denormal = (bits_of_float((float)(int32_t)magnitude) >> 3) + ((1023 - 127 - 24) << 20);
  uint32_t high = magnitude < 0x400 ? denormal : normal;
  high = magnitude == 0 ? 0 : high;
  high |= magnitude >= 0x7c00 ? 0x7ff00000 : 0;
  return double_of_bits((uint64_t)(high | (half & 0x8000) << 16) << 32);
}

INLINE double widen_single(uint32_t single) {
  uint32_t signalling = (single & 0x7fc00000) == 0x7f800000 ? 1U << 19 : 0;
  uint32_t spurious = single & 0x7fffff ? signalling : 0;
  return double_of_bits(bits_of_double(float_of_bits(single)) & ~((uint64_t)spurious << 32));
}

INLINE double widen_bfloat(uint32_t bfloat) { return float_of_bits(bfloat << 16); }

/* The magnitude in a narrow format, rounded as the host now rounds; too large a value overflows the exponent field.
 * Adding a number whose last place is the format's makes the host do the rounding. */
INLINE int64_t round_magnitude(double x, Format format) {
  double smallest = smallest_normal(format), beyond = power_of_two(bias_of(format) + 2);
  double binade = double_of_bits(bits_of_double(x) & DOUBLE_EXPONENT);
  binade = binade < smallest ? smallest : binade;
  binade = binade > beyond ? beyond : binade;
  double magic = copysign(binade * power_of_two(52 - (int)format.mantissa_bits), x);
  uint64_t units = bits_of_double(x + magic) - bits_of_double(magic);
  return (int64_t)(((bits_of_double(binade) - bits_of_double(smallest)) >> (52 - format.mantissa_bits)) + units);
}

/* A finite value too large for the format becomes the largest number if the flag for its sign says so. */
INLINE uint32_t encode_saturating(double x, Format format, bool limit_positive, bool limit_negative) {
  int64_t infinity = (int64_t)low_bits(format.exponent_bits) << format.mantissa_bits;
  int64_t limit = x < 0 ? infinity - limit_negative : infinity - limit_positive;
  int64_t magnitude = round_magnitude(x, format);
  magnitude = magnitude > limit ? limit : magnitude;
  magnitude = fabs(x) == INFINITY ? infinity : magnitude;
  uint64_t payload = (bits_of_double(quieted(x)) & low_bits(52)) >> (52 - format.mantissa_bits);
  magnitude = x != x ? infinity | (int64_t)payload : magnitude;
  return (uint32_t)((uint64_t)magnitude | bits_of_double(x) >> 63 << (format.mantissa_bits + format.exponent_bits));
}

INLINE uint32_t encode_float(double x, Format format) { return encode_saturating(x, format, false, false); }

/* RDNA 4's 8-bit floats are OCP's: FP8 has no infinity and one NaN, and BF8 is the top of an f16. */
INLINE double widen_bf8(uint32_t byte) { return widen_half((byte & 0xff) << 8); }
INLINE double widen_fp8(uint32_t byte) {
  return (byte & 0x7f) == 0x7f ? INVALID : widen_half((byte & 0x80) << 8 | (byte & 0x7f) << 7) * 256;
}

/* a * b + c, where the product is exact. The sum is rounded to odd, which avoids double rounding when it is then
 * narrowed. */
INLINE double narrow_fma(double a, double b, double c, bool to_nearest) {
  double product = a * b, sum = product + c;
  double from_c = sum - product, error = (product - (sum - from_c)) + (c - from_c);
  uint64_t bits = bits_of_double(sum);
  uint64_t odd = (bits - ((bits ^ bits_of_double(error)) >> 63)) | 1;
  double inexact = to_nearest ? fabs(error) : 0;
  return inexact > 0 ? double_of_bits(odd) : sum;
}
