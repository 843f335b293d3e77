/* The code of a code object, decoded when a wave first reaches it. */
#pragma once

#include "decode/disassembler.h"
#include "decode/instruction.h"

#include <stdatomic.h>

/* Straight-line code: only the last instruction may branch or wait for another wave. */
typedef struct BasicBlock {
  uint64_t end;
  unsigned length, count; /* With and without hints. */
  _Atomic uint64_t runs;  /* Counted only for launch/counts.c. */
  Instruction instructions[];
} BasicBlock;

struct Program {
  const Target *target;
  uint64_t address, size;
  uint64_t load_bias; /* Subtract this from an address to get the one that llvm-objdump shows. */
  const uint8_t *bytes;
  _Atomic(BasicBlock *) *basic_blocks; /* Indexed by the 32-bit word at which each starts. */
};

Program *program_create(const Target *target, const Region *code, uint64_t load_bias);
void program_destroy(Program *program);
/* Disassembles one instruction, and returns its size. */
size_t program_text_at(const Program *program, uint64_t address, char text[MAX_TEXT]);
BasicBlock *program_decode(Program *program, uint64_t address, const char *kernel);
_Noreturn void program_fault(const Program *program, uint64_t address, const char *kernel, const char *problem);

INLINE BasicBlock *program_basic_block_at(Program *program, uint64_t address, const char *kernel) {
  BasicBlock *basic_block =
      atomic_load_explicit(&program->basic_blocks[(address - program->address) / 4], memory_order_acquire);
  return basic_block ? basic_block : program_decode(program, address, kernel);
}
