/* A vector operation is a pure function of whole rows of lanes. Modifiers, modes and EXEC are execute.c's concern. */
#pragma once

#include "decode/instruction.h"
#include "vector/floats.h"

/* Rows hold 32-bit items for 16-bit integers, and doubles for F16 and WIDE. */
typedef union {
  _Alignas(32) Register u32;
  float f32[LANES];
  uint64_t u64[LANES];
  int64_t i64[LANES];
  double f64[LANES];
} Row;

typedef struct {
  Format format; /* The float format of the first source. */
  LaneMask mask;
  unsigned
      variant; /* A comparison's predicate, a truth table, or which sources of a dot product are signed or flushed. */
  bool to_nearest, ieee, saturate, upper_half;
} Context;

/* Returns a bit for each lane: its carry, or the outcome of a comparison. */
typedef LaneMask Compute(void *restrict result, const void *restrict first, const void *restrict second,
                         const void *restrict third, const Context *restrict context);

enum {
  MASK_OUT = 1 << 0,
  MASK_IN = 1 << 1,         /* The last operand, or VCC if there is none. */
  ACCUMULATES = 1 << 2,     /* The third source is the destination. */
  SIGN_MODIFIERS = 1 << 3,  /* Takes abs and neg, though its sources are not floats. */
  KEEPS_DENORMALS = 1 << 4, /* Never flushes its sources, whatever the mode. */
  FLUSHES = 1 << 5,         /* Always flushes denormals, whatever the mode. */
  OWN_ROUNDING = 1 << 6,    /* Ignores the rounding mode. */
  TRUNCATES = 1 << 7,
  ROUNDS_AS_DOUBLE = 1 << 8,
  SIGNED_BY_NEGATION = 1 << 9, /* neg_lo marks a source as signed. */
  DOT = 1 << 10,               /* Has the modifiers of packed arithmetic. */
  MIXED = 1 << 11,             /* op_sel_hi makes a source f16. */
  HIGH_RESULT = 1 << 12,
  BYTE_SOURCE = 1 << 13,
  TRUTH_TABLE = 1 << 14,
};

typedef struct VectorOp {
  const char *name;
  Compute *compute;
  uint8_t types[4]; /* The result, then the sources. */
  unsigned flags;
  Compute *exact; /* For an integer operation that can clamp: its result in 64 bits. */
} VectorOp;

/* Each finds an operation by RDNA 3's name for it. */
const VectorOp *find_integer_op(const char *name);
const VectorOp *find_float_op(const char *name);
const VectorOp *find_division_op(const char *name);
const VectorOp *find_conversion_op(const char *name);
const VectorOp *find_dot_op(const char *name);
/* `name` is what follows "v_cmp_". */
const VectorOp *find_comparison(const char *name, uint8_t *predicate);

/* `body` sees one lane's sources as a, b and c. It sets d, and may set `flag`. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_COMPUTE(name, D, A, B, C, body)                                                                         \
  LaneMask name(void *restrict result, const void *restrict first, const void *restrict second,                        \
                const void *restrict third, const Context *restrict shared) {                                          \
    const Context context = *shared;                                                                                   \
    LaneMask flags = 0;                                                                                                \
    EACH_LANE(lane) {                                                                                                  \
      const A a = ((const A *)first)[lane];                                                                            \
      const B b = ((const B *)second)[lane];                                                                           \
      const C c = ((const C *)third)[lane];                                                                            \
      const bool carry = context.mask & LANE_BIT[lane];                                                                \
      D d;                                                                                                             \
      bool flag = false;                                                                                               \
      body;                                                                                                            \
      (void)a, (void)b, (void)c, (void)carry;                                                                          \
      ((D *)result)[lane] = d;                                                                                         \
      flags |= LANE_BIT[lane] & -(LaneMask)flag;                                                                       \
    }                                                                                                                  \
    return flags;                                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

/* COMMON is for operations that deserve a second, vectorised compilation. */
#define COMMON_WITH(name, D, A, B, C, body) VECTORISED static DEFINE_COMPUTE(name, D, A, B, C, body)
#define RARE_WITH(name, D, A, B, C, body) static DEFINE_COMPUTE(name, D, A, B, C, body)
#define COMMON(name, D, S, expression) COMMON_WITH(name, D, S, S, S, d = (D)(expression))
#define RARE(name, D, S, expression) RARE_WITH(name, D, S, S, S, d = (D)(expression))
