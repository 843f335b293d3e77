/* An instruction, decoded once into the form that its family executes. */
#pragma once

#include "machine/wave.h"

typedef enum {
  NO_TYPE,
  U16,
  I16,
  U32,
  I32,
  U64,
  I64,
  F32,
  F64,
  F16,       /* Widened to a double for the operation, whose result is rounded back. */
  WIDE,      /* An f32 that is widened to a double in the same way. */
  HALF_BITS, /* This type and those after it reach the operation as raw bits. */
  BFLOAT_BITS,
  HALF_PAIR,
  BFLOAT_PAIR,
} Type;

INLINE unsigned bits_of(Type type) {
  if (type == U16 || type == I16 || type == F16 || type == HALF_BITS || type == BFLOAT_BITS) return 16;
  return type == U64 || type == I64 || type == F64 ? 64 : 32;
}

INLINE bool is_float(Type type) { return type >= F32; }
INLINE bool is_pair(Type type) { return type == HALF_PAIR || type == BFLOAT_PAIR; }

typedef enum { ABSENT, VGPR, SGPR, CONSTANT } OperandKind;

enum {
  NEGATE = 1,
  ABSOLUTE = 2,
  SIGN_EXTEND = 4,
  NEGATE_HIGH = 8,    /* Negates the high element of a packed pair. */
  HIGH_FROM_LOW = 16, /* A packed pair's high element is the register's low half; its low one is at `shift`. */
  CLEAR_REST = 32,    /* A destination that is narrower than its register zeroes the other bits. */
  INLINE_CONSTANT = 64,
  PLAIN = 128, /* A whole register that needs no selection, modifier or conversion. */
};

typedef struct {
  uint8_t kind, type, flags;
  uint8_t shift, bits; /* The part of the register that is meant. */
  uint8_t count;       /* How many registers it spans. */
  uint16_t index;
  uint64_t constant;
} Operand;

INLINE uint64_t scalar_value(const Wave *wave, const Operand *operand) {
  if (operand->kind != SGPR) return operand->constant;
  return operand->count == 1 ? wave->sgpr[operand->index] : sgpr_pair(wave, operand->index);
}

INLINE void set_scalar(Wave *wave, const Operand *operand, uint64_t value) {
  wave->sgpr[operand->index] = (uint32_t)value;
  if (operand->count == 2) wave->sgpr[operand->index + 1] = (uint32_t)(value >> 32);
}

typedef struct Instruction Instruction;
typedef void Execute(Wave *wave, const Instruction *in);

typedef struct {
  const struct ScalarOp *op;
  Operand result, a, b;
  uint32_t immediate;
} ScalarInstruction;

/* One operation on every lane. A dual or packed instruction has two, which both read before either writes. */
typedef struct {
  const struct VectorOp *op;
  uint8_t mask_in, mask_out; /* SGPRs */
  uint8_t variant;
  int8_t scale; /* The output modifier, as a power of two. */
  bool clamp, mask_to_exec;
  Operand result, sources[3];
} VectorStep;

/* Which lane each lane reads. */
typedef struct {
  uint8_t source[MAX_WAVE_SIZE];
  WaveMask writable;
  bool fetch_inactive, zero_if_invalid;
} Shuffle;
enum { NO_LANE = 0xff };

typedef struct {
  Execute *inner; /* The 32-lane form, which vector/halves.c wraps for waves of 64. */
  VectorStep first;
  union {
    VectorStep second;
    Shuffle shuffle;
  };
} VectorInstruction;

typedef struct {
  const struct Transfer *transfer;
  Operand result, address, base, extra_offset, data[2];
  int32_t offsets[2];
  Span loaded;
  uint8_t space, cache_level;
  bool adds_lane, coherent, system_scope;
} MemoryInstruction;

typedef struct {
  const struct MatrixOp *op;
  Operand result, sources[3];
  uint8_t negate_low, negate_high; /* A bit for each source. */
  bool clamp, high_half;
} MatrixInstruction;

typedef struct {
  const struct MfmaOp *op;
  Operand result, a, b, c;
  uint8_t cbsz, abid;
} MfmaInstruction;

struct Instruction {
  Execute *execute; /* Null for a hint, which does nothing. */
  uint64_t address;
  uint16_t vgprs, agprs; /* How many registers of each kind it needs a kernel to have. */
  uint8_t use_count;
  Span uses[9]; /* Registers on which no load may be outstanding. */
  union {
    ScalarInstruction scalar;
    VectorInstruction vector;
    MemoryInstruction memory;
    MatrixInstruction matrix;
    MfmaInstruction mfma;
  };
};
