#include "differential.h"

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define AMOUNT(T, x) ((x) & (T)(8 * sizeof(T) - 1))

/* U is the unsigned type of the same size, and W an unsigned type that it does not get promoted from. */
#define INTEGER_CASES(T, U, W)                                                                                         \
  CASE(T##_divide, T, u64, b == 0 || b == (T) - 1 ? 0 : (W)(a / b) ^ (W)(a % b) << 3)                                  \
  CASE(T##_shift_right, T, u64, (T)(a >> AMOUNT(T, b)))                                                                \
  CASE(T##_compare, T, u64, (a < b) | (a <= c) << 1 | (b == c) << 2 | (a > 77) << 3 | (b >= a) << 4 | (c != 9) << 5)   \
  CASE(T##_order, T, u64, (W)MIN(MIN(a, b), c) + 3 * (W)MAX(MAX(a, b), c) + 5 * (W)MAX(MIN(a, c), b))                  \
  CASE(T##_median, T, u64, (W)MAX(MIN(a, b), MIN(MAX(a, b), c)) + MIN(MAX(a, (T)3), (T)100))                           \
  CASE(T##_saturate, T, u64, (W)__builtin_elementwise_add_sat(a, b) + 3 * (W)__builtin_elementwise_sub_sat(a, c))      \
  CASE(T##_overflow, T, u64,                                                                                           \
       __builtin_add_overflow(a, b, &(T){0}) | __builtin_sub_overflow(a, c, &(T){0}) << 1 |                            \
           __builtin_mul_overflow(b, c, &(T){0}) << 2)                                                                 \
  CASE(T##_difference, T, u64, (U)((a > b ? (W)a - (W)b : (W)b - (W)a) + (W)c))

#define UNSIGNED_CASES(T, W, width)                                                                                    \
  INTEGER_CASES(T, T, W)                                                                                               \
  CASE(T##_arithmetic, T, u64, (T)((W)a * b + c) ^ (T)(a - b - 0x1234) ^ (T)(a + b + c))                               \
  CASE(T##_logic, T, u64, (T)(((a & b) | (~a & c)) + (~(a ^ b) | c) + (a | ~c) + ~(b & c)))                            \
  CASE(T##_shift_left, T, u64, (T)(((W)a << AMOUNT(T, b)) + ((W)c << 2) + (((W)a << 3) | b)))                          \
  CASE(T##_rotate, T, u64, __builtin_rotateleft##width(a, b) ^ __builtin_elementwise_fshr(a, b, c))                    \
  CASE(T##_count, T, u64, __builtin_popcountg(a) | __builtin_clzg(b, width) << 8 | __builtin_ctzg(c, width) << 16)     \
  CASE(T##_reverse, T, u64, __builtin_bitreverse##width(a))

UNSIGNED_CASES(u8, u32, 8)
UNSIGNED_CASES(u16, u32, 16)
UNSIGNED_CASES(u32, u32, 32)
UNSIGNED_CASES(u64, u64, 64)
INTEGER_CASES(i8, u8, u32)
INTEGER_CASES(i16, u16, u32)
INTEGER_CASES(i32, u32, u32)
INTEGER_CASES(i64, u64, u64)

CASE(u32_wide_multiply, u32, u64, (u64)a *b + c)
CASE(i32_wide_multiply, i32, u64, (i64)a *b + c)
CASE(u64_high_multiply, u64, u64, (unsigned __int128)a *b >> 64)
CASE(i64_high_multiply, i64, u64, (__int128)a *b >> 64)
CASE(u32_multiply24, u32, u64, (u64)(a & 0xffffff) * (b & 0xffffff) ^ ((a >> 8) * (c >> 8) + b))
CASE(i32_multiply24, i32, u64, (i64)(a >> 8) * (b >> 8) + (u32)((a >> 17) * (c >> 17) + (b >> 9)))
CASE(u32_fields, u32, u64, (a >> 7 & 0x1ff) + ((i32)(b << 5) >> 20) + (a >> (b & 31) & ((1U << (c & 31)) - 1)))
CASE(u64_fields, u64, u64, (a >> 27 & 0xfffff) + ((i64)(b << 5) >> 20) + (c & 0x80000000) + (a | 0xffffffff80000000))
CASE(u32_bytes, u32, u64, __builtin_bswap32(a) ^ ((b & 0xff00) | (c >> 8 & 0xff0000) | (u32)(i8)a << 24 | b >> 24))
CASE(u32_halves, u32, u64, ((a >> 16) | b << 16) + ((b & 0xffff) | (c & 0xffff0000)) + (u16)a * (c >> 16))
CASE(i32_magnitude, i32, u64, (u32)__builtin_elementwise_abs(a | 1) + __builtin_clrsb(b))

#define PACKED_CASES(T)                                                                                                \
  CASE(T##_shift, T, T, (a >> (b & 15)) ^ c.yx)                                                                        \
  CASE(T##_order, T, T, MIN(a, b.yx) ^ MAX(b.xx, c))                                                                   \
  CASE(T##_saturate, T, T, __builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat(a.yy, c))
PACKED_CASES(u16x2)
PACKED_CASES(i16x2)
CASE(u16x2_arithmetic, u16x2, u16x2, (a * b + c) - (a << (c & 15)) * 7 + (u16x2){65533, 300} + (b - 5))

__attribute__((noinline)) static u32 tree(u32 depth, u32 seed) {
  volatile u32 kept[3] = {seed, depth, seed ^ depth};
  return depth ? tree(depth - 1, seed * 3) * 5 + kept[seed % 3] + tree(depth / 2, seed + 1) : seed;
}
CASE(u32_recursion, u32, u64, tree(a % 4, b))

__attribute__((noinline)) static u32 twice(u32 x) { return 2 * x; }
__attribute__((noinline)) static u32 square(u32 x) { return x * x; }
__attribute__((noinline)) static u32 flip(u32 x) { return ~x; }
static u32 (*const volatile FUNCTIONS[])(u32) = {twice, square, flip};
CASE(u32_indirect_call, u32, u64, FUNCTIONS[a % 3](b))

__attribute__((noinline)) static void scribble(u8 *bytes, u32 a, u32 b) {
  bytes[a % 40] = (u8)b;
  __builtin_memcpy(bytes + b % 32, &a, sizeof a);
}

static u64 through_private_memory(u32 a, u32 b, u32 c) {
  u8 bytes[40];
  for (u32 i = 0; i < 40; i++) bytes[i] = (u8)(c + i);
  scribble(bytes, a, b);
  u64 whole;
  __builtin_memcpy(&whole, bytes + c % 32, sizeof whole);
  return whole + (i8)bytes[b % 40];
}
CASE(u32_private_memory, u32, u64, through_private_memory(a, b, c))

static u32 through_dynamic_stack(u32 a, u32 b) {
  u32 count = a % 7 + 1;
  volatile u32 *items = __builtin_alloca(count * sizeof(u32));
  for (u32 i = 0; i < count; i++) items[i] = b * i;
  return items[b % count] + twice(a);
}
CASE(u32_dynamic_stack, u32, u64, through_dynamic_stack(a, b))

static u32 through_indexed_registers(u32 a, u32 b, u32 c) {
  u32 __attribute__((ext_vector_type(32))) items = a;
  items.odd = c;
  items[b % 32] = b;
  return items[c % 32];
}
CASE(u32_indexed_registers, u32, u64, through_indexed_registers(a, b, c))

static u32 collatz(u32 n) {
  u32 steps = 0;
  for (; n > 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}
CASE(u32_divergent_loop, u32, u64, collatz(a % 30))
