#include "differential.h"

#define FN(name, ...) __builtin_elementwise_##name(__VA_ARGS__)
#define FITS(x, low, high) ((f64)(x) > (low) && (f64)(x) < (high))

#define FLOAT_CASES(T, suffix)                                                                                         \
  CASE(T##_add, T, T, a + b)                                                                                           \
  CASE(T##_subtract, T, T, (T)(FN(abs, a) - b) - (T)0.5)                                                               \
  CASE(T##_multiply, T, T, (T)(-a * b) * (T)1.75)                                                                      \
  CASE(T##_divide, T, T, a / b)                                                                                        \
  CASE(T##_reciprocal, T, T, 1 / a)                                                                                    \
  CASE(T##_root, T, T, FN(sqrt, a))                                                                                    \
  CASE(T##_fma, T, T, FUSED_##T(a, -b, c))                                                                             \
  CASE(T##_fma_constant, T, T, FUSED_##T(FUSED_##T(a, (T)3.25, c), b, (T)100))                                         \
  CASE(T##_least, T, T, FN(minimumnum, FN(minimumnum, (T)(a + b), (T)(b + c)), (T)(a - c)) + (T)0)                     \
  CASE(T##_greatest, T, T, FN(maximum, FN(minimum, a, b), c))                                                          \
  CASE(T##_unit_interval, T, T, FN(minimumnum, FN(maximumnum, (T)(a + b), (T)0), (T)1) + (T)0)                         \
  CASE(T##_whole, T, u64, bits(FN(floor, a)) + 3 * bits(FN(ceil, a)) + 5 * bits(FN(trunc, b)) + 7 * bits(FN(rint, c))) \
  CASE(T##_compare, T, u64,                                                                                            \
       (a < b) | (a <= c) << 1 | (b == c) << 2 | !(a > 2) << 3 | !(b >= -a) << 4 | (c != a) << 5 |                     \
           __builtin_isunordered(a, b) << 6 | __builtin_islessgreater(b, c) << 7)                                      \
  CASE(T##_class, T, u64,                                                                                              \
       __builtin_isfpclass(a, 0x155) | __builtin_isfpclass(a, 0x0f2) << 1 | __builtin_isnormal(b) << 2)                \
  CASE(T##_select, T, T, a < b ? -c : FN(copysign, b, c))                                                              \
  CASE(T##_scale, T, T, (T)__builtin_ldexp##suffix(a, (i16)BITS(u16, b) >> (sizeof(T) == 8 ? 4 : 7)))                  \
  CASE(T##_to_f16, T, f16, a)                                                                                          \
  CASE(T##_to_f32, T, f32, a)                                                                                          \
  CASE(T##_to_f64, T, f64, -a)                                                                                         \
  CASE(T##_to_i16, T, u64, FITS(a, -32769, 32768) ? (i16)a : 0)                                                        \
  CASE(T##_to_i32, T, u64, FITS(a, -0x1p31, 0x1p31) ? (i32)a : 0)                                                      \
  CASE(T##_to_u32, T, u64, FITS(a, -1, 0x1p32) ? (u32)a : 0)                                                           \
  CASE(T##_to_i64, T, u64, FITS(a, -0x1p63, 0x1p63) ? (i64)a : 0)                                                      \
  CASE(i16_to_##T, i16, u64, bits((T)a) ^ bits((T)(u16)b) << 1 ^ bits((T)(u8)(c >> 8)) << 2)                           \
  CASE(i32_to_##T, i32, u64, bits((T)a) ^ bits((T)(u32)b) << 1)                                                        \
  CASE(i64_to_##T, i64, u64, bits((T)a) ^ bits((T)(u64)b) << 1)

#define FUSED_f32 __builtin_fmaf
#define FUSED_f64 __builtin_fma
#ifdef __AMDGPU__
#define FUSED_f16 __builtin_fmaf16
#else
/* Rounds once: wherever a long double cannot hold the sum, the product is too small to matter. */
#define FUSED_f16(a, b, c) ((f16)((long double)(a) * (long double)(b) + (long double)(c)))
#endif

FLOAT_CASES(f16, f)
FLOAT_CASES(f32, f)
FLOAT_CASES(f64, )

#define SPLIT(T, suffix)                                                                                               \
  static u64 split_##T(T x) {                                                                                          \
    int exponent;                                                                                                      \
    T mantissa = __builtin_frexp##suffix(x, &exponent);                                                                \
    return bits(mantissa) + (__builtin_isfinite(x) ? (u64)exponent : 0);                                               \
  }                                                                                                                    \
  CASE(T##_split, T, u64, split_##T(a))
SPLIT(f32, f)
SPLIT(f64, )

CASE(f16x2_add, f16x2, f16x2, a + -b.yx)
CASE(f16x2_multiply, f16x2, f16x2, a.xx *b)
CASE(f16x2_constants, f16x2, f16x2, a *(f16x2){2, 3.5})
CASE(f16x2_inline_constant, f16x2, f16x2, a + (f16)4)
CASE(f16x2_least, f16x2, f16x2, FN(minimumnum, a, b.yy) + (f16)0)
CASE(f16x2_mixed, f16x2, f32, __builtin_fmaf(a.y, -(f32)b.x, FN(abs, (f32)c.y)))
CASE(f16x2_repack, f16x2, f16x2, (f16x2){a.y * b.x, c.x - a.y})
