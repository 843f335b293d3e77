/* The three instructions around a division's Newton-Raphson steps. v_div_scale moves extreme operands into a safe
 * range, v_div_fmas undoes that in the last step, and v_div_fixup supplies the special results. */
#include "vector/operation.h"

#include <fenv.h>
#include <float.h>

static bool is_double(Format format) { return format.mantissa_bits == DOUBLE.mantissa_bits; }
static int scale_of(Format format) { return is_double(format) ? 128 : 64; }

/* The exponent field: zero for a denormal. */
static int biased_exponent(double x, Format format) {
  if (!isfinite(x)) return 2 * bias_of(format) + 1;
  return fabs(x) < smallest_normal(format) ? 0 : (int)(bits_of_double(x) >> 52 & 0x7ff) - 1023 + bias_of(format);
}

static bool quotient_is_denormal(double numerator, double denominator, Format format) {
  return fabs(numerator) / smallest_normal(format) < fabs(denominator);
}

/* The manual scales the denominator up where both it and the quotient are extreme. That would overflow, and the
 * quotient has to grow there as it does in the next case, so it is scaled down. */
static double scale_operand(double value, double denominator, double numerator, Format format, bool *rescale) {
  if (denominator == 0 || numerator == 0) return INVALID;
  if (!isfinite(denominator) || !isfinite(numerator)) return value;
  double up = value * power_of_two(scale_of(format)), down = value * power_of_two(-scale_of(format));
  int top = biased_exponent(numerator, format), bottom = biased_exponent(denominator, format);
  bool huge_denominator = quotient_is_denormal(1, denominator, format);

  if (top - bottom >= (is_double(format) ? 768 : 96)) {
    *rescale = true;
    return value == denominator ? up : value;
  }
  if (bottom == 0) return up;
  if (quotient_is_denormal(numerator, denominator, format)) {
    *rescale = true;
    if (huge_denominator) return value == denominator ? down : value;
    return value == numerator ? up : value;
  }
  if (huge_denominator) return down;
  return top <= (is_double(format) ? 53 : 23) ? up : value;
}

/* Scaling may make the result denormal, so it must come before the one rounding. */
static double scaled_fma(double a, double b, double c, double factor) {
  const volatile long double x = a;
  int rounding = fegetround();
  fesetround(FE_DOWNWARD);
  const volatile long double below = fmal(x, b, c);
  fesetround(FE_UPWARD);
  const volatile long double above = fmal(x, b, c);
  fesetround(rounding);
  if (below == above) return (double)(fmal(x, b, c) * factor);
  bool below_is_odd = fmodl(ldexpl(frexpl(below, &(int){0}), LDBL_MANT_DIG), 2) != 0;
  return (double)((below_is_odd ? below : above) * factor);
}

/* The manual gives one factor. Hardware takes the direction from the size of the quotient, the third operand. */
static double last_step(double a, double b, double quotient, bool rescale, const Context *context) {
  int scale = scale_of(context->format);
  double factor = !rescale ? 1 : power_of_two(fabs(quotient) >= 2 ? scale : -scale);
  if (!is_double(context->format)) return narrow_fma(a, b, quotient, context->to_nearest) * factor;
  return rescale ? scaled_fma(a, b, quotient, factor) : fma(a, b, quotient);
}

/* An estimate that overflowed arrives as infinity or NaN. The manual tests the denominator for that by mistake. */
static double fix_up(double quotient, double denominator, double numerator, Format format) {
  double sign = copysign(1, denominator) * copysign(1, numerator);
  if (isnan(numerator)) return quieted(numerator);
  if (isnan(denominator)) return quieted(denominator);
  if ((denominator == 0 && numerator == 0) || (isinf(denominator) && isinf(numerator))) return INVALID;
  if (denominator == 0 || isinf(numerator)) return sign * INFINITY;
  if (isinf(denominator) || numerator == 0) return sign * 0;
  if (format.mantissa_bits == HALF.mantissa_bits) return copysign(quotient, sign);

  /* These products round to what the mode makes of an underflow and an overflow. */
  int lowest = -bias_of(format) - (int)format.mantissa_bits;
  if (biased_exponent(numerator, format) - biased_exponent(denominator, format) < lowest)
    return (sign * DBL_MIN) * DBL_MIN;
  return isfinite(quotient) ? copysign(quotient, sign) : (sign * DBL_MAX) * DBL_MAX;
}

RARE_WITH(scale, double, double, double, double, d = scale_operand(a, b, c, context.format, &flag))
RARE(fmas, double, double, last_step(a, b, c, carry, &context))
RARE(fixup, double, double, fix_up(a, b, c, context.format))

static const VectorOp OPS[] = {
    {"v_div_scale_f32", scale, {WIDE, WIDE, WIDE, WIDE}, MASK_OUT, NULL},
    {"v_div_scale_f64", scale, {F64, F64, F64, F64}, MASK_OUT, NULL},
    {"v_div_fmas_f32", fmas, {WIDE, WIDE, WIDE, WIDE}, MASK_IN | KEEPS_DENORMALS, NULL},
    {"v_div_fmas_f64", fmas, {F64, F64, F64, F64}, MASK_IN | KEEPS_DENORMALS, NULL},
    {"v_div_fixup_f16", fixup, {F16, F16, F16, F16}, 0, NULL},
    {"v_div_fixup_f32", fixup, {WIDE, WIDE, WIDE, WIDE}, 0, NULL},
    {"v_div_fixup_f64", fixup, {F64, F64, F64, F64}, 0, NULL},
};

const VectorOp *find_division_op(const char *name) { return FIND(OPS, name); }
