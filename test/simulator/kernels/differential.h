/* A case maps three operands to a result. On AMDGPU it is a kernel; on the host the program runs the cases that its
 * arguments name, reading and writing what programs/run.c does. */
#pragma once

#include <stdint.h>

typedef uint8_t u8;
typedef int8_t i8;
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
typedef u16 u16x2 __attribute__((ext_vector_type(2)));
typedef i16 i16x2 __attribute__((ext_vector_type(2)));
typedef f16 f16x2 __attribute__((ext_vector_type(2)));

typedef struct {
  u64 a, b, c, result;
} Row;

#define BITS(To, value)                                                                                                \
  ((union {                                                                                                            \
     __typeof__(value) from;                                                                                           \
     To to;                                                                                                            \
   }){value}                                                                                                           \
       .to)

/* NaNs differ in sign and payload between machines. */
#define ONE_NAN(Bits, x) ((x) != (x) ? (Bits)~0ULL : BITS(Bits, x))
#define OVERLOAD static inline __attribute__((overloadable)) u64
OVERLOAD bits(f16 x) { return ONE_NAN(u16, x); }
OVERLOAD bits(f32 x) { return ONE_NAN(u32, x); }
OVERLOAD bits(f64 x) { return ONE_NAN(u64, x); }
OVERLOAD bits(f16x2 x) { return bits(x.x) | bits(x.y) << 16; }
OVERLOAD bits(u16x2 x) { return BITS(u32, x); }
OVERLOAD bits(i16x2 x) { return BITS(u32, x); }
OVERLOAD bits(u64 x) { return x; }

#define DEFINE_CASE(name, Operand, Result, ...)                                                                        \
  static inline __attribute__((always_inline)) u64 name##_of(Row row) {                                                \
    __attribute__((unused)) Operand a = BITS(Operand, row.a), b = BITS(Operand, row.b), c = BITS(Operand, row.c);      \
    return bits((Result)(__VA_ARGS__));                                                                                \
  }

#ifdef __AMDGPU__
#include "device.h"

/* With -DUNIFORM a wave takes its rows one at a time, so that the compiler chooses scalar instructions. */
#ifdef UNIFORM
#define EACH_ROW for (u32 first = __builtin_amdgcn_readfirstlane(INDEX), i = first; i < first + WAVE_SIZE; i++)
#define READ(i) ((__attribute__((address_space(4))) Row *)(uintptr_t)data)[i]
#else
#define EACH_ROW for (u32 first = INDEX, i = first; i == first; i++)
#define READ(i) data[i]
#endif

#define CASE(name, ...)                                                                                                \
  DEFINE_CASE(name, __VA_ARGS__)                                                                                       \
  KERNEL(name, Row) { _Pragma("nounroll") EACH_ROW data[i].result = name##_of(READ(i)); }
#else
#include <dlfcn.h>
#include <stdio.h>

#define CASE(name, ...)                                                                                                \
  DEFINE_CASE(name, __VA_ARGS__)                                                                                       \
  u64 name(Row row) { return name##_of(row); }

int main(int argc, char **argv) {
  static Row rows[1 << 16];
  size_t count = fread(rows, sizeof(Row), sizeof rows / sizeof(Row), stdin);
  for (int i = 1; i < argc; i++) {
    u64 (*compute)(Row) = dlsym(RTLD_DEFAULT, argv[i]);
    for (size_t row = 0; row < count; row++) rows[row].result = compute(rows[row]);
    fwrite(rows, sizeof(Row), count, stdout);
  }
}
#endif
