/* MFMA on CDNA 3: D = A * B + C for square blocks, on all 64 lanes whatever EXEC holds. Each sum is rounded once.
 *
 * A block has the whole wave or, in the shape 4x4, a quad. Its lanes are cut into groups of as many as it has columns.
 * A lane has one row of A and one column of B, and each group has an equal stretch of k. The groups take turns to hold
 * four rows of C and D. Each 2^CBSZ blocks take their A from the one among them that ABID names. */
#include "decode/families.h"
#include "vector/floats.h"

enum { MAX_SIDE = 32, MAX_DEPTH = 32, ROWS_TOGETHER = 4 };

typedef enum { SINGLES, HALVES, BFLOATS, BYTES } Factors;
static const uint8_t FACTOR_BITS[] = {32, 16, 16, 8};

typedef struct MfmaOp {
  const char *name;
  Factors factors;
  unsigned side, depth, lanes;
} MfmaOp;

static const MfmaOp OPS[] = {
    {"v_mfma_f32_16x16x4_f32", SINGLES, 16, 4, 64},    {"v_mfma_f32_32x32x2_f32", SINGLES, 32, 2, 64},
    {"v_mfma_f32_16x16x16_f16", HALVES, 16, 16, 64},   {"v_mfma_f32_32x32x8_f16", HALVES, 32, 8, 64},
    {"v_mfma_f32_16x16x16_bf16", BFLOATS, 16, 16, 64}, {"v_mfma_f32_32x32x8_bf16", BFLOATS, 32, 8, 64},
    {"v_mfma_i32_16x16x32_i8", BYTES, 16, 32, 64},     {"v_mfma_i32_32x32x16_i8", BYTES, 32, 16, 64},
    {"v_mfma_f32_4x4x4_16b_f16", HALVES, 4, 4, 4},     {"v_mfma_f32_4x4x4_16b_bf16", BFLOATS, 4, 4, 4},
    {"v_mfma_i32_4x4x4_16b_i8", BYTES, 4, 4, 4},
};

static double widen(uint32_t bits, Factors factors) {
  switch (factors) {
  case HALVES: return widen_half(bits);
  case BFLOATS: return widen_bfloat(bits);
  case BYTES: return (double)sign_extend(bits, 8);
  default: return float_of_bits(bits);
  }
}

/* The lines of all the blocks, one block after another. */
static void read_factor(const Wave *wave, const MfmaOp *op, const Operand *matrix,
                        double lines[MAX_WAVE_SIZE][MAX_DEPTH]) {
  unsigned stretch = op->depth * op->side / op->lanes;
  for (unsigned lane = 0; lane < MAX_WAVE_SIZE; lane++) {
    double *line = lines[lane / op->lanes * op->side + lane % op->side];
    for (unsigned i = 0; i < stretch; i++) {
      unsigned bit = i * FACTOR_BITS[op->factors];
      uint32_t word = *lane_in_wave(wave, matrix->index + bit / 32, lane);
      line[lane % op->lanes / op->side * stretch + i] = widen(word >> bit % 32, op->factors);
    }
  }
}

static void multiply(Wave *wave, const Instruction *instruction) {
  const MfmaInstruction *in = &instruction->mfma;
  const MfmaOp *op = in->op;
  double a[MAX_WAVE_SIZE][MAX_DEPTH] = {0}, b[MAX_WAVE_SIZE][MAX_DEPTH] = {0};
  read_factor(wave, op, &in->a, a);
  read_factor(wave, op, &in->b, b);
  unsigned groups = op->lanes / op->side, registers = op->side / groups;
  for (unsigned lane = 0; lane < MAX_WAVE_SIZE; lane++) {
    unsigned block = lane / op->lanes, group = lane % op->lanes / op->side;
    unsigned source = block >> in->cbsz << in->cbsz | in->abid, column = block * op->side + lane % op->side;
    uint32_t sums[MAX_SIDE];
    for (unsigned r = 0; r < registers; r++) {
      unsigned row = source * op->side + (r / ROWS_TOGETHER * groups + group) * ROWS_TOGETHER + r % ROWS_TOGETHER;
      uint32_t c = in->c.kind == VGPR ? *lane_in_wave(wave, in->c.index + r, lane) : (uint32_t)in->c.constant;
      double sum = 0;
      for (unsigned k = 0; k < op->depth; k++) sum += a[row][k] * b[column][k];
      sums[r] = op->factors == BYTES ? c + (uint32_t)(int32_t)sum : bits_of_float((float)(sum + float_of_bits(c)));
    }
    for (unsigned r = 0; r < registers; r++) *lane_in_wave(wave, in->result.index + r, lane) = sums[r];
  }
}

bool decode_mfma(Decoder *decoder) {
  const MfmaOp *op = FIND(OPS, decoder->name);
  if (!op) return false;
  MfmaInstruction *in = &decoder->out->mfma;
  *in = (MfmaInstruction){.op = op, .result = take_vgpr(decoder)};
  in->a = take_vgpr(decoder);
  in->b = take_vgpr(decoder);
  in->c = take_unmodified(decoder, U32);
  if (in->c.kind == SGPR) refuse(decoder, "C must be in VGPRs or a constant");
  in->cbsz = (uint8_t)take_number(decoder, "cbsz", 0);
  in->abid = (uint8_t)take_number(decoder, "abid", 0);
  if (1U << in->cbsz > MAX_WAVE_SIZE / op->lanes || in->abid >> in->cbsz)
    refuse(decoder, "CBSZ and ABID name no block");
  decoder->out->execute = multiply;
  return true;
}
