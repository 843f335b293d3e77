/* Branches, calls, barriers, the end of a wave, and hints. */
#include "decode/families.h"

enum { WORKGROUP_BARRIER = 0xffff };

/* Each of these ends its basic block, so wave->pc is the address of the next instruction. */
static void branch(Wave *wave, const Instruction *in) {
  wave->pc += (uint64_t)sign_extend(in->scalar.immediate, 16) * 4;
}

static void branch_if_zero(Wave *wave, const Instruction *in) {
  if (!scalar_value(wave, &in->scalar.a)) branch(wave, in);
}

static void branch_if_nonzero(Wave *wave, const Instruction *in) {
  if (scalar_value(wave, &in->scalar.a)) branch(wave, in);
}

static void get_pc(Wave *wave, const Instruction *in) { set_scalar(wave, &in->scalar.result, wave->pc); }
static void set_pc(Wave *wave, const Instruction *in) { wave->pc = scalar_value(wave, &in->scalar.a); }

static void swap_pc(Wave *wave, const Instruction *in) {
  uint64_t target = scalar_value(wave, &in->scalar.a);
  get_pc(wave, in);
  wave->pc = target;
}

static void call(Wave *wave, const Instruction *in) {
  get_pc(wave, in);
  branch(wave, in);
}

static void end(Wave *wave, const Instruction *in) {
  (void)in;
  wave_end(wave);
}

static void trap(Wave *wave, const Instruction *in) { fault(wave, "the kernel raised trap %u", in->scalar.immediate); }

static void give_way(Wave *wave, const Instruction *in) {
  (void)in;
  wave->state = YIELDED;
  wave_note_poll(wave);
}

static void require_workgroup_barrier(const Wave *wave, uint64_t barrier) {
  if ((uint16_t)barrier != WORKGROUP_BARRIER) fault(wave, "only the workgroup's barrier, -1, is simulated");
}

static void barrier(Wave *wave, const Instruction *in) {
  (void)in;
  wave_signal_barrier(wave);
  wave_await_barrier(wave);
}

static void barrier_signal(Wave *wave, const Instruction *in) {
  require_workgroup_barrier(wave, scalar_value(wave, &in->scalar.a));
  wave_signal_barrier(wave);
}

static void barrier_signal_is_first(Wave *wave, const Instruction *in) {
  wave->sgpr[SCC] = wave->block->wave_count > 1 && wave->block->signals == 0;
  barrier_signal(wave, in);
}

static void barrier_wait(Wave *wave, const Instruction *in) {
  require_workgroup_barrier(wave, in->scalar.immediate);
  wave_await_barrier(wave);
}

enum { RESULT = 1, SOURCE = 2 };

static const struct Control {
  const char *name;
  Execute *execute;
  uint8_t operands, tested_sgpr;
} CONTROLS[] = {
    {"s_branch", branch, 0, 0},
    {"s_cbranch_scc0", branch_if_zero, 0, SCC},
    {"s_cbranch_scc1", branch_if_nonzero, 0, SCC},
    {"s_cbranch_vccz", branch_if_zero, 0, VCC},
    {"s_cbranch_vccnz", branch_if_nonzero, 0, VCC},
    {"s_cbranch_execz", branch_if_zero, 0, EXEC},
    {"s_cbranch_execnz", branch_if_nonzero, 0, EXEC},
    {"s_getpc_b64", get_pc, RESULT, 0},
    {"s_setpc_b64", set_pc, SOURCE, 0},
    {"s_swappc_b64", swap_pc, RESULT | SOURCE, 0},
    {"s_call_b64", call, RESULT, 0},
    {"s_endpgm", end, 0, 0},
    {"s_trap", trap, 0, 0},
    {"s_sleep", give_way, 0, 0},
    {"s_sleep_var", give_way, SOURCE, 0},
    {"s_barrier", barrier, 0, 0},
    {"s_barrier_signal", barrier_signal, SOURCE, 0},
    {"s_barrier_signal_isfirst", barrier_signal_is_first, SOURCE, 0},
    {"s_barrier_wait", barrier_wait, 0, 0},
};

/* These steer timing, prefetching or pipeline hazards, none of which is modelled. */
static const char *const HINTS[] = {
    "s_delay_alu",
    "s_clause",
    "s_nop",
    "v_nop",
    "s_waitcnt_depctr",
    "s_wait_alu",
    "s_setprio",
    "s_wakeup",
    "s_version",
    "s_inst_prefetch",
    "s_set_inst_prefetch_distance",
    "s_prefetch_inst",
    "s_prefetch_inst_pc_rel",
    "s_prefetch_data",
    "s_prefetch_data_pc_rel",
    "s_buffer_prefetch_data",
    "s_icache_inv",
    "s_incperflevel",
    "s_decperflevel",
    "v_pipeflush",
};

bool decode_control(Decoder *decoder) {
  if (FIND(HINTS, decoder->name)) {
    take_immediate(decoder);
    return true;
  }
  const struct Control *control = FIND(CONTROLS, decoder->name);
  if (!control) return false;
  ScalarInstruction *in = &decoder->out->scalar;
  if (control->operands & RESULT) in->result = take_scalar_result(decoder);
  if (control->operands & SOURCE) in->a = take_unmodified(decoder, U64);
  if (control->tested_sgpr) in->a = implicit_sgpr(decoder, control->tested_sgpr);
  in->immediate = take_immediate(decoder);
  decoder->out->execute = control->execute;
  decoder->ends_basic_block = true;
  return true;
}
