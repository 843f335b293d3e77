/* Hardware registers, clocks and messages. */
#include "decode/families.h"

enum {
  HW_MODE = 1,
  HW_ID = 4,
  HW_MEMORY_BASES = 15,
  HW_DIE = 20,
  HW_FLAT_SCRATCH_LOW = 20,
  HW_FLAT_SCRATCH_HIGH = 21,
  HW_ID1 = 23,
  HW_CYCLES = 29,
  HW_CYCLES_HIGH = 30,
};
enum { MESSAGE_DEALLOCATE_VGPRS = 3, MESSAGE_GET_REALTIME = 131 };
enum { SIMULATED_MODE_BITS = 0x3ff | 1 << 23 };

static uint64_t ticks(uint64_t kilohertz) {
  uint64_t now = nanoseconds();
  return now / 1000000 * kilohertz + now % 1000000 * kilohertz / 1000000;
}

/* The immediate names a register and a field of it. */
static unsigned register_id(const Instruction *in) { return in->scalar.immediate & 63; }
static unsigned field_shift(const Instruction *in) { return in->scalar.immediate >> 6 & 31; }
static uint32_t field_mask(const Instruction *in) { return (uint32_t)low_bits((in->scalar.immediate >> 11) + 1); }

static bool is_flat_scratch(const Wave *wave, unsigned id) {
  return !wave->generation->gfx9 && (id == HW_FLAT_SCRATCH_LOW || id == HW_FLAT_SCRATCH_HIGH);
}

static uint32_t read_register(const Wave *wave, unsigned id) {
  const Generation *generation = wave->generation;
  bool wide = generation->wide_cycle_counter;
  if (id == HW_MODE) return wave->mode;
  if (id == (generation->gfx9 ? HW_ID : HW_ID1)) return wave->hardware_id;
  if (id == HW_DIE && generation->has_dies) return 0;
  if (id == HW_MEMORY_BASES && !wide) return SHARED_APERTURE | PRIVATE_APERTURE >> 16;
  if (is_flat_scratch(wave, id)) return wave->sgpr[FLAT_SCRATCH + id - HW_FLAT_SCRATCH_LOW];
  if (id == HW_CYCLES && !generation->gfx9) return (uint32_t)(ticks(SHADER_KHZ) & low_bits(wide ? 32 : 20));
  if (id == HW_CYCLES_HIGH && wide) return (uint32_t)(ticks(SHADER_KHZ) >> 32);
  fault(wave, "hardware register %u is not simulated", id);
}

static void write_register(Wave *wave, unsigned id, uint32_t value) {
  if (id == HW_MODE && !(value & ~SIMULATED_MODE_BITS))
    wave_set_mode(wave, value);
  else if (is_flat_scratch(wave, id) && !wave->generation->architected_scratch)
    wave->sgpr[FLAT_SCRATCH + id - HW_FLAT_SCRATCH_LOW] = value;
  else
    fault(wave, "writing 0x%x to hardware register %u is not simulated", value, id);
}

static void get_register(Wave *wave, const Instruction *in) {
  set_scalar(wave, &in->scalar.result, read_register(wave, register_id(in)) >> field_shift(in) & field_mask(in));
}

static void set_register(Wave *wave, const Instruction *in) {
  uint32_t kept = read_register(wave, register_id(in)) & ~(field_mask(in) << field_shift(in));
  uint32_t field = (uint32_t)scalar_value(wave, &in->scalar.a) & field_mask(in);
  write_register(wave, register_id(in), kept | field << field_shift(in));
}

static void set_rounding(Wave *wave, const Instruction *in) {
  wave_set_mode(wave, (wave->mode & ~0x0fU) | (in->scalar.immediate & 15));
}

static void set_denormals(Wave *wave, const Instruction *in) {
  wave_set_mode(wave, (wave->mode & ~0xf0U) | (in->scalar.immediate & 15) << 4);
}

/* m0 holds the index in its low byte, and in bits 12 to 15 the operands to which it applies. */
static void set_index(Wave *wave, const Instruction *in) {
  wave->sgpr[M0] = (wave->sgpr[M0] & ~0xffU) | (uint8_t)scalar_value(wave, &in->scalar.a);
}

static void choose_indexed_operands(Wave *wave, uint32_t operands) {
  wave->sgpr[M0] = (wave->sgpr[M0] & ~0xf000U) | (operands & 15) << 12;
}

static void set_indexed_operands(Wave *wave, const Instruction *in) {
  choose_indexed_operands(wave, in->scalar.immediate);
}

static void start_indexing(Wave *wave, const Instruction *in) {
  set_index(wave, in);
  choose_indexed_operands(wave, in->scalar.immediate >> 8);
  wave->mode |= INDEXING_MODE;
}

static void stop_indexing(Wave *wave, const Instruction *in) {
  (void)in;
  wave->mode &= ~(uint32_t)INDEXING_MODE;
}

static void read_clock(Wave *wave, const Instruction *in, uint64_t kilohertz) {
  set_scalar(wave, &in->scalar.result, ticks(kilohertz));
  counters_issue_scalar(&wave->counters, span_of(&in->scalar.result));
}

static void shader_time(Wave *wave, const Instruction *in) { read_clock(wave, in, SHADER_KHZ); }
static void real_time(Wave *wave, const Instruction *in) { read_clock(wave, in, wave->generation->realtime_khz); }

static void send_message(Wave *wave, const Instruction *in) {
  const Generation *generation = wave->generation;
  if (in->scalar.immediate != MESSAGE_DEALLOCATE_VGPRS || !generation->architected_scratch || generation->gfx9)
    fault(wave, "this message is not simulated");
  wave->vgpr_count = 0;
}

static void ask(Wave *wave, const Instruction *in) {
  if ((uint8_t)in->scalar.immediate != MESSAGE_GET_REALTIME) fault(wave, "this message is not simulated");
  real_time(wave, in);
}

typedef enum { IMMEDIATE_ONLY, RESULT_FIRST, SOURCE_FIRST, SOURCE_LAST } Operands;

static const struct Access {
  const char *name;
  Execute *execute;
  Operands operands;
} ACCESSES[] = {
    {"s_getreg_b32", get_register, RESULT_FIRST},       {"s_setreg_b32", set_register, SOURCE_LAST},
    {"s_setreg_imm32_b32", set_register, SOURCE_LAST},  {"s_round_mode", set_rounding, IMMEDIATE_ONLY},
    {"s_denorm_mode", set_denormals, IMMEDIATE_ONLY},   {"s_memtime", shader_time, RESULT_FIRST},
    {"s_memrealtime", real_time, RESULT_FIRST},         {"s_sendmsg", send_message, IMMEDIATE_ONLY},
    {"s_sendmsg_rtn_b32", ask, RESULT_FIRST},           {"s_sendmsg_rtn_b64", ask, RESULT_FIRST},
    {"s_set_gpr_idx_on", start_indexing, SOURCE_FIRST}, {"s_set_gpr_idx_off", stop_indexing, IMMEDIATE_ONLY},
    {"s_set_gpr_idx_idx", set_index, SOURCE_FIRST},     {"s_set_gpr_idx_mode", set_indexed_operands, IMMEDIATE_ONLY},
};

bool decode_hardware_state(Decoder *decoder) {
  const struct Access *access = FIND(ACCESSES, decoder->name);
  if (!access) return false;
  ScalarInstruction *in = &decoder->out->scalar;
  if (access->operands == RESULT_FIRST) in->result = take_scalar_result(decoder);
  /* This operand is the immediate, which take_immediate reads from the encoding. */
  if (access->operands == SOURCE_LAST) decoder->words[decoder->next_operand++] = NULL;
  if (access->operands >= SOURCE_FIRST) in->a = take_unmodified(decoder, U32);
  in->immediate = take_immediate(decoder);
  decoder->out->execute = access->execute;
  return true;
}
