/* WMMA: D = A * B + C for 16 by 16 results, on all lanes whatever EXEC holds. Each sum is rounded once. */
#include "decode/families.h"
#include "vector/floats.h"

enum { SIDE = 16, MAX_DEPTH = 32 };

typedef enum { E_F32, E_F16, E_BF16, E_FP8, E_BF8, E_I32, E_INT8, E_INT4 } Element;
static const uint8_t ELEMENT_BITS[] = {32, 16, 16, 8, 8, 32, 8, 4};

typedef struct MatrixOp {
  const char *name;
  Element result, a, b;
  unsigned depth;
} MatrixOp;

static const MatrixOp OPS[] = {
    {"v_wmma_f32_16x16x16_f16", E_F32, E_F16, E_F16, 16},     {"v_wmma_f32_16x16x16_bf16", E_F32, E_BF16, E_BF16, 16},
    {"v_wmma_f16_16x16x16_f16", E_F16, E_F16, E_F16, 16},     {"v_wmma_bf16_16x16x16_bf16", E_BF16, E_BF16, E_BF16, 16},
    {"v_wmma_i32_16x16x16_iu8", E_I32, E_INT8, E_INT8, 16},   {"v_wmma_i32_16x16x16_iu4", E_I32, E_INT4, E_INT4, 16},
    {"v_wmma_i32_16x16x32_iu4", E_I32, E_INT4, E_INT4, 32},   {"v_wmma_f32_16x16x16_fp8_fp8", E_F32, E_FP8, E_FP8, 16},
    {"v_wmma_f32_16x16x16_fp8_bf8", E_F32, E_FP8, E_BF8, 16}, {"v_wmma_f32_16x16x16_bf8_fp8", E_F32, E_BF8, E_FP8, 16},
    {"v_wmma_f32_16x16x16_bf8_bf8", E_F32, E_BF8, E_BF8, 16},
};

/* Where a row of C or D, or a step of the sum in A or B, lies: in 16 consecutive lanes of one register. */
typedef struct {
  unsigned vgpr, first_lane, shift;
} LineLocation;

static LineLocation packed_location(unsigned index, unsigned bits, unsigned half) {
  return (LineLocation){index * bits / 32, half * SIDE, index * bits % 32};
}

static LineLocation factor_location(const Wave *wave, unsigned k, unsigned bits, unsigned depth) {
  if (wave->generation->replicated_matrices) return packed_location(k, bits, 0);
  unsigned chunk = bits == 16 ? 4 : depth / 2; /* The halves of the wave hold alternate chunks of k. */
  return packed_location(k / (2 * chunk) * chunk + k % chunk, bits, k / chunk % 2);
}

static LineLocation sum_location(const Wave *wave, const MatrixInstruction *in, unsigned row) {
  if (wave->generation->replicated_matrices) return (LineLocation){row / 2, row % 2 * SIDE, in->high_half ? 16 : 0};
  return packed_location(row % 8, ELEMENT_BITS[in->op->result], row / 8);
}

#define EACH_COLUMN for (unsigned i = 0; i < SIDE; i++)

/* For floats `negate` negates; for small integers it means that they are signed. */
INLINE void read_line(const Wave *wave, const Operand *matrix, LineLocation location, Element element, bool negate,
                      double *restrict line) {
  uint32_t bits[SIDE];
  if (matrix->kind == VGPR)
    EACH_COLUMN bits[i] = wave->vgpr[matrix->index + location.vgpr][location.first_lane + i] >> location.shift;
  else
    EACH_COLUMN bits[i] = (uint32_t)matrix->constant;

  uint32_t field = (uint32_t)low_bits(ELEMENT_BITS[element]), sign = negate ? field ^ field >> 1 : 0;
  switch (element) {
  case E_F32: EACH_COLUMN line[i] = float_of_bits(bits[i] ^ sign); break;
  case E_F16: EACH_COLUMN line[i] = widen_half(bits[i] ^ sign); break;
  case E_BF16: EACH_COLUMN line[i] = widen_bfloat(bits[i] ^ sign); break;
  case E_FP8: EACH_COLUMN line[i] = widen_fp8(bits[i]); break;
  case E_BF8: EACH_COLUMN line[i] = widen_bf8(bits[i]); break;
  default: EACH_COLUMN line[i] = (int32_t)(((bits[i] & field) ^ sign) - sign); break;
  }
}

/* Returns the rows of A, or columns of B, on which the two halves of the wave should agree and do not. */
VECTORISED static unsigned read_factor(const Wave *wave, const MatrixInstruction *in, unsigned source,
                                       double lines[MAX_DEPTH][SIDE]) {
  const Operand *matrix = &in->sources[source];
  Element element = source ? in->op->b : in->op->a;
  for (unsigned k = 0; k < in->op->depth; k++) {
    bool negate = (ELEMENT_BITS[element] == 16 && k % 2 ? in->negate_high : in->negate_low) >> source & 1;
    read_line(wave, matrix, factor_location(wave, k, ELEMENT_BITS[element], in->op->depth), element, negate, lines[k]);
  }
  unsigned mismatched = 0;
  for (unsigned r = 0; wave->generation->replicated_matrices && r < matrix->count; r++) {
    const uint32_t *lanes = wave->vgpr[matrix->index + r];
    EACH_COLUMN mismatched |= lanes[i] != lanes[SIDE + i] ? LANE_BIT[i] : 0;
  }
  return mismatched;
}

INLINE void encode_line(const double *restrict sums, Element element, bool clamp, uint32_t *restrict bits) {
  if (element == E_F32)
    EACH_COLUMN bits[i] = bits_of_float((float)sums[i]);
  else if (element == E_F16)
    EACH_COLUMN bits[i] = encode_float(sums[i], HALF);
  else if (element == E_BF16)
    EACH_COLUMN bits[i] = encode_float(sums[i], BFLOAT);
  else
    EACH_COLUMN bits[i] = (uint32_t)(int64_t)(clamp ? fmin(fmax(sums[i], INT32_MIN), INT32_MAX) : sums[i]);
}

VECTORISED static void multiply(Wave *wave, const Instruction *instruction) {
  const MatrixInstruction *in = &instruction->matrix;
  double a[MAX_DEPTH][SIDE], b[MAX_DEPTH][SIDE];
  unsigned bad_rows = read_factor(wave, in, 0, a), bad_columns = read_factor(wave, in, 1, b);

  Element element = in->op->result;
  uint32_t results[SIDE][SIDE];
  for (unsigned row = 0; row < SIDE; row++) {
    double sums[SIDE];
    read_line(wave, &in->sources[2], sum_location(wave, in, row), element, false, sums);
    if (in->negate_high & 4) EACH_COLUMN sums[i] = fabs(sums[i]);
    if (in->negate_low & 4) EACH_COLUMN sums[i] = -sums[i];
    for (unsigned k = 0; k < in->op->depth; k++) EACH_COLUMN sums[i] += a[k][row] * b[k][i];
    encode_line(sums, element, in->clamp, results[row]);
    unsigned undefined = bad_rows >> row & 1 ? ALL_LANES : bad_columns;
    EACH_COLUMN results[row][i] = undefined & LANE_BIT[i] ? POISON_BYTE * 0x01010101U : results[row][i];
  }

  uint32_t field = (uint32_t)low_bits(ELEMENT_BITS[element]);
  for (unsigned row = 0; row < SIDE; row++) {
    LineLocation location = sum_location(wave, in, row);
    uint32_t *lanes = wave->vgpr[in->result.index + location.vgpr] + location.first_lane;
    EACH_COLUMN lanes[i] = (lanes[i] & ~(field << location.shift)) | (results[row][i] & field) << location.shift;
  }
}

bool decode_matrix(Decoder *decoder) {
  const MatrixOp *op = FIND(OPS, decoder->name);
  if (!op) return false;
  MatrixInstruction *in = &decoder->out->matrix;
  *in = (MatrixInstruction){.op = op, .result = take_vgpr(decoder)};
  in->sources[0] = take_vgpr(decoder);
  in->sources[1] = take_vgpr(decoder);
  in->sources[2] = take_unmodified(decoder, op->result == E_F16 ? HALF_PAIR : op->result == E_BF16 ? BFLOAT_PAIR : U32);
  if (in->sources[2].kind == SGPR) refuse(decoder, "C must be in VGPRs or a constant");

  in->negate_low = (uint8_t)take_list(decoder, "neg_lo", 1, 0);
  if (op->result == E_I32) {
    in->clamp = take_modifier(decoder, "clamp");
    if (in->negate_low & 4) refuse(decoder, "an integer C cannot be negated");
  } else {
    in->negate_high = (uint8_t)take_list(decoder, "neg_hi", 1, 0);
  }
  if (ELEMENT_BITS[op->result] == 16 && decoder->generation->replicated_matrices)
    in->high_half = take_list(decoder, "op_sel", 1, 0) & 4;
  decoder->out->execute = multiply;
  return true;
}
