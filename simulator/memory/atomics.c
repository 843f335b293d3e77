#include "memory/access.h"

#define COMBINE(name, expression)                                                                                      \
  static uint64_t name(uint64_t old, uint64_t data, uint64_t other, const AtomicMode *mode) {                          \
    (void)old, (void)other, (void)mode;                                                                                \
    return (expression);                                                                                               \
  }

static uint64_t add_singles(uint64_t old, uint64_t data, const AtomicMode *mode) {
  uint32_t a = (uint32_t)old, b = (uint32_t)data;
  if (mode->flush_input) a = flush_single(a), b = flush_single(b);
  uint32_t sum = bits_of_float(float_of_bits(a) + float_of_bits(b));
  return mode->flush_output ? flush_single(sum) : sum;
}

static uint64_t add_halves(uint32_t a, uint32_t b) { return encode_float(widen_half(a) + widen_half(b), HALF); }
static uint64_t add_bfloats(uint32_t a, uint32_t b) { return encode_float(widen_bfloat(a) + widen_bfloat(b), BFLOAT); }

/* Denormals are flushed for the comparison alone. */
static double compared32(uint64_t bits, const AtomicMode *mode) {
  return widen_single(mode->mode->flush_input[0] ? flush_single((uint32_t)bits) : (uint32_t)bits);
}

static double compared64(uint64_t bits, const AtomicMode *mode) {
  return mode->mode->flush_input[1] ? flush_double(double_of_bits(bits)) : double_of_bits(bits);
}

/* A number replaces a NaN, and -0 is less than +0. */
static bool replaces(double old, double data, bool greatest) {
  if (isnan(old) || isnan(data)) return !isnan(data);
  if (old == data) return !signbit(data) == greatest;
  return (data > old) == greatest;
}

COMBINE(swap, data)
COMBINE(compare_swap, old == other ? data : old)
COMBINE(add, old + data)
COMBINE(subtract, old - data)
COMBINE(subtract_reversed, data - old)
COMBINE(subtract_clamped, old < data ? 0 : old - data)
COMBINE(subtract_if_enough, old < data ? old : old - data)
COMBINE(wrap, old < data ? old + other : old - data)
COMBINE(increment, old >= data ? 0 : old + 1)
COMBINE(decrement, old == 0 || old > data ? data : old - 1)
COMBINE(bit_and, (old & data))
COMBINE(bit_or, old | data)
COMBINE(bit_xor, old ^ data)
COMBINE(mask_or, (old & ~data) | other)
COMBINE(min_unsigned, smaller(old, data))
COMBINE(max_unsigned, larger(old, data))
COMBINE(min_i32, (int32_t)data < (int32_t)old ? data : old)
COMBINE(max_i32, (int32_t)data > (int32_t)old ? data : old)
COMBINE(min_i64, (int64_t)data < (int64_t)old ? data : old)
COMBINE(max_i64, (int64_t)data > (int64_t)old ? data : old)
COMBINE(add_f32, add_singles(old, data, mode))
COMBINE(add_f64, bits_of_double(double_of_bits(old) + double_of_bits(data)))
COMBINE(add_f16x2, add_halves((uint32_t)old, (uint32_t)data) | add_halves(old >> 16, data >> 16) << 16)
COMBINE(add_bf16x2, add_bfloats((uint32_t)old, (uint32_t)data) | add_bfloats(old >> 16, data >> 16) << 16)
COMBINE(min_f32, replaces(compared32(old, mode), compared32(data, mode), false) ? data : old)
COMBINE(max_f32, replaces(compared32(old, mode), compared32(data, mode), true) ? data : old)
COMBINE(min_f64, replaces(compared64(old, mode), compared64(data, mode), false) ? data : old)
COMBINE(max_f64, replaces(compared64(old, mode), compared64(data, mode), true) ? data : old)

/* An atomic's rows in both widths, under RDNA 3's names and the earlier ones. */
#define SIZED(stem, letter, old_name, combine32, combine64, flags)                                                     \
  {stem letter "32", ATOMIC, 4, flags, combine32}, {stem letter "64", ATOMIC, 8, flags, combine64},                    \
      {old_name, ATOMIC, 4, flags, combine32}, {                                                                       \
    old_name "_x2", ATOMIC, 8, flags, combine64                                                                        \
  }
#define IN_LDS(stem, combine, flags)                                                                                   \
  {stem "32", ATOMIC, 4, flags, combine}, { stem "64", ATOMIC, 8, flags, combine }

static const Transfer ATOMICS[] = {
    SIZED("swap_", "b", "swap", swap, swap, 0),
    SIZED("cmpswap_", "b", "cmpswap", compare_swap, compare_swap, TWO_OPERANDS),
    SIZED("add_", "u", "add", add, add, 0),
    SIZED("sub_", "u", "sub", subtract, subtract, NEEDS_DEVICE_MEMORY),
    SIZED("inc_", "u", "inc", increment, increment, NEEDS_DEVICE_MEMORY),
    SIZED("dec_", "u", "dec", decrement, decrement, NEEDS_DEVICE_MEMORY),
    SIZED("and_", "b", "and", bit_and, bit_and, NEEDS_DEVICE_MEMORY),
    SIZED("or_", "b", "or", bit_or, bit_or, NEEDS_DEVICE_MEMORY),
    SIZED("xor_", "b", "xor", bit_xor, bit_xor, NEEDS_DEVICE_MEMORY),
    SIZED("min_", "u", "umin", min_unsigned, min_unsigned, NEEDS_DEVICE_MEMORY),
    SIZED("max_", "u", "umax", max_unsigned, max_unsigned, NEEDS_DEVICE_MEMORY),
    SIZED("min_", "i", "smin", min_i32, min_i64, NEEDS_DEVICE_MEMORY),
    SIZED("max_", "i", "smax", max_i32, max_i64, NEEDS_DEVICE_MEMORY),
    SIZED("min_", "f", "fmin", min_f32, min_f64, NEEDS_DEVICE_MEMORY),
    SIZED("max_", "f", "fmax", max_f32, max_f64, NEEDS_DEVICE_MEMORY),
    IN_LDS("storexchg_b", swap, 0),
    IN_LDS("cmpstore_b", compare_swap, TWO_OPERANDS),
    IN_LDS("cmpst_b", compare_swap, TWO_OPERANDS | COMPARES_FIRST),
    IN_LDS("rsub_u", subtract_reversed, 0),
    IN_LDS("mskor_b", mask_or, TWO_OPERANDS),
    {"wrap_b32", ATOMIC, 4, TWO_OPERANDS, wrap},
    {"csub", ATOMIC, 4, 0, subtract_clamped},
    {"csub_u32", ATOMIC, 4, 0, subtract_clamped},
    {"sub_clamp_u32", ATOMIC, 4, 0, subtract_clamped},
    {"cond_sub_u32", ATOMIC, 4, 0, subtract_if_enough},
    {"add_f32", ATOMIC, 4, NEEDS_DEVICE_MEMORY, add_f32},
    {"add_f64", ATOMIC, 8, NEEDS_DEVICE_MEMORY, add_f64},
    {"pk_add_f16", ATOMIC, 4, NEEDS_DEVICE_MEMORY, add_f16x2},
    {"pk_add_bf16", ATOMIC, 4, NEEDS_DEVICE_MEMORY, add_bf16x2},
};

const Transfer *find_atomic(const char *name) { return FIND(ATOMICS, name); }
