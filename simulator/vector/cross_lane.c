/* Moves between lanes, swaps of registers, and moves whose registers m0 indexes. */
#include "decode/families.h"
#include "support/bits.h"
#include "vector/execute.h"
#include "vector/halves.h"

static uint32_t *vgpr(const Wave *wave, const Operand *operand) { return wave->vgpr[operand->index]; }

static uint32_t lane_value(const Wave *wave, const Operand *operand, unsigned lane) {
  return operand->kind == VGPR ? *lane_in_wave(wave, operand->index, lane) : (uint32_t)scalar_value(wave, operand);
}

static unsigned chosen_lane(const Wave *wave, const VectorStep *step) {
  return (unsigned)scalar_value(wave, &step->sources[1]) % lanes_in(wave);
}

static void read_lane(Wave *wave, const Instruction *in) {
  const VectorStep *step = &in->vector.first;
  set_scalar(wave, &step->result, lane_value(wave, step->sources, chosen_lane(wave, step)));
}

static void read_first_lane(Wave *wave, const Instruction *in) {
  const VectorStep *step = &in->vector.first;
  set_scalar(wave, &step->result,
             lane_value(wave, step->sources, active_in_wave(wave) ? trailing_zeros(active_in_wave(wave)) : 0));
}

static void write_lane(Wave *wave, const Instruction *in) {
  const VectorStep *step = &in->vector.first;
  *lane_in_wave(wave, step->result.index, chosen_lane(wave, step)) = (uint32_t)scalar_value(wave, step->sources);
}

enum { OTHER_ROW = 16, PER_LANE = 1 };

static void permute_rows(Wave *wave, const Instruction *in) {
  const VectorStep *step = &in->vector.first;
  Shuffle shuffle = in->vector.shuffle;
  EACH_LANE(lane) {
    uint32_t selector = step->variant & PER_LANE
                            ? lane_value(wave, &step->sources[1], lane)
                            : lane_value(wave, &step->sources[1 + lane / 8 % 2], 0) >> 4 * (lane % 8);
    shuffle.source[lane] = (uint8_t)(((lane ^ step->variant) & OTHER_ROW) | (selector & 15));
  }
  WaveRegister moved;
  merge_wave(wave, step->result.index, moved, shuffle_lanes(wave, &shuffle, step->sources[0].index, moved));
}

static void swap(Wave *wave, const Instruction *in) {
  const Operand *x = &in->vector.first.result, *y = in->vector.first.sources;
  uint32_t field = in->vector.first.variant ? 0xffff : UINT32_MAX;
  EACH_HALF(wave) EACH_LANE_OF(active_lanes(wave), lane) {
    uint32_t difference = (vgpr(wave, x)[lane] >> x->shift ^ vgpr(wave, y)[lane] >> y->shift) & field;
    vgpr(wave, x)[lane] ^= difference << x->shift;
    vgpr(wave, y)[lane] ^= difference << y->shift;
  }
}

enum { INDEX_SOURCE = 1, INDEX_RESULT = 2, TWO_INDEXES = 4 };

static Operand indexed(const Wave *wave, Operand operand, uint64_t offset) {
  if (operand.kind != VGPR || operand.index + offset >= wave->vgpr_count)
    fault(wave, "m0 indexes beyond the kernel's %u VGPRs", wave->vgpr_count);
  operand.index += offset;
  return operand;
}

static void move_indexed(Wave *wave, const Instruction *in) {
  const VectorStep *step = &in->vector.first;
  uint32_t m0 = wave->sgpr[M0];
  bool two = step->variant & TWO_INDEXES;
  Operand from =
      step->variant & INDEX_SOURCE ? indexed(wave, step->sources[0], two ? m0 & 1023 : m0) : step->sources[0];
  Operand to = step->variant & INDEX_RESULT ? indexed(wave, step->result, two ? m0 >> 16 & 1023 : m0) : step->result;
  EACH_LANE_OF(active_lanes(wave), lane) vgpr(wave, &to)[lane] = lane_value(wave, &from, lane);
}

static const struct Move {
  const char *name;
  Execute *execute;
  OperandKind result;
  uint8_t sources, variant;
} MOVES[] = {
    {"v_readlane_b32", read_lane, SGPR, 2, 0},
    {"v_readfirstlane_b32", read_first_lane, SGPR, 1, 0},
    {"v_writelane_b32", write_lane, VGPR, 2, 0},
    {"v_permlane16_b32", permute_rows, VGPR, 3, 0},
    {"v_permlanex16_b32", permute_rows, VGPR, 3, OTHER_ROW},
    {"v_permlane16_var_b32", permute_rows, VGPR, 2, PER_LANE},
    {"v_permlanex16_var_b32", permute_rows, VGPR, 2, PER_LANE | OTHER_ROW},
    {"v_permlane64_b32", NULL, VGPR, 1, 0}, /* A wave of 32 has no other half, so it does nothing. */
    {"v_swap_b32", swap, VGPR, 1, false},
    {"v_swap_b16", swap, VGPR, 1, true},
    {"v_movrels_b32", move_indexed, VGPR, 1, INDEX_SOURCE},
    {"v_movreld_b32", move_indexed, VGPR, 1, INDEX_RESULT},
    {"v_movrelsd_b32", move_indexed, VGPR, 1, INDEX_SOURCE | INDEX_RESULT},
    {"v_movrelsd_2_b32", move_indexed, VGPR, 1, INDEX_SOURCE | INDEX_RESULT | TWO_INDEXES},
};

bool decode_cross_lane(Decoder *decoder) {
  const struct Move *move = FIND(MOVES, decoder->name);
  if (!move) return false;
  VectorInstruction *in = &decoder->out->vector;
  in->first.variant = move->variant;
  in->first.result = move->result == SGPR ? take_scalar_result(decoder) : take_vgpr(decoder);
  bool needs_vgpr = move->execute == permute_rows || move->execute == swap;
  for (unsigned i = 0; i < move->sources; i++)
    in->first.sources[i] = i == 0 && needs_vgpr ? take_vgpr(decoder) : take_unmodified(decoder, U32);
  if (move->execute == permute_rows) {
    uint32_t controls = take_list(decoder, "op_sel", 1, 0);
    in->shuffle = (Shuffle){.writable = ALL_LANES, .fetch_inactive = controls & 1, .zero_if_invalid = controls & 2};
  }
  decoder->out->execute = move->execute;
  run_on_whole_wave(decoder);
  return true;
}
