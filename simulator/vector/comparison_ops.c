#include "vector/operation.h"

#include <stdio.h>

/* A predicate is the set of outcomes for which it holds. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8, ORDERED = LESS | EQUAL | GREATER };

static const struct Predicate {
  const char *name;
  uint8_t outcomes;
} PREDICATES[] = {
    {"f", 0},
    {"lt", LESS},
    {"eq", EQUAL},
    {"le", LESS | EQUAL},
    {"gt", GREATER},
    {"lg", LESS | GREATER},
    {"ne", LESS | GREATER},
    {"ge", GREATER | EQUAL},
    {"o", ORDERED},
    {"u", UNORDERED},
    {"nge", UNORDERED | LESS},
    {"nlg", UNORDERED | EQUAL},
    {"ngt", UNORDERED | LESS | EQUAL},
    {"nle", UNORDERED | GREATER},
    {"neq", UNORDERED | LESS | GREATER},
    {"nlt", UNORDERED | GREATER | EQUAL},
    {"t", UNORDERED | ORDERED},
};

#define COMPARISON(name, Item)                                                                                         \
  COMMON_WITH(name, uint32_t, Item, Item, uint32_t, d = a > b ? GREATER : UNORDERED; d = a == b ? EQUAL : d;           \
              d = a < b ? LESS : d; flag = d & context.variant)
COMPARISON(compare_u32, uint32_t)
COMPARISON(compare_i32, int32_t)
COMPARISON(compare_u64, uint64_t)
COMPARISON(compare_i64, int64_t)
COMPARISON(compare_f32, float)
COMPARISON(compare_f64, double)

/* Signalling NaN, quiet NaN, then infinite, normal, denormal and zero from the most negative to the most positive. */
static unsigned class_of(double x, Format format) {
  if (isnan(x)) return !is_signalling(x);
  unsigned size = (x != 0) + (fabs(x) >= smallest_normal(format)) + (fabs(x) == INFINITY);
  return signbit(x) ? 5 - size : 6 + size;
}
RARE_WITH(in_class, uint32_t, double, uint32_t, uint32_t, d = class_of(a, context.format); flag = b >> d & 1)

#define OP(name, compute, type) {name, compute, {NO_TYPE, type, type}, MASK_OUT, NULL}
#define CLASS(name, type, mask) {name, in_class, {NO_TYPE, type, mask}, MASK_OUT | KEEPS_DENORMALS, NULL}

static const VectorOp OPS[] = {
    OP("u32", compare_u32, U32),   OP("i32", compare_i32, I32),  OP("u16", compare_u32, U16),
    OP("i16", compare_i32, I16),   OP("u64", compare_u64, U64),  OP("i64", compare_i64, I64),
    OP("f32", compare_f32, F32),   OP("f16", compare_f64, F16),  OP("f64", compare_f64, F64),
    CLASS("class_f32", WIDE, U32), CLASS("class_f16", F16, U16), CLASS("class_f64", F64, U32),
};

const VectorOp *find_comparison(const char *name, uint8_t *predicate) {
  if (after(name, "class_")) return FIND(OPS, name);
  char relation[8];
  size_t length = strcspn(name, "_");
  (void)snprintf(relation, sizeof relation, "%.*s", (int)length, name);
  const struct Predicate *found = FIND(PREDICATES, relation);
  if (!found || !name[length]) return NULL;
  *predicate = found->outcomes;
  return FIND(OPS, name + length + 1);
}
