/* The code of a code object, decoded when a wave first reaches it. */
#pragma once

#include "decode/instruction.h"

#include <stdatomic.h>

/* Instructions that execute one after another: only the last may branch or wait for another wave. */
typedef struct Run {
  uint64_t end;
  unsigned length, count; /* With and without hints. */
  Instruction instructions[];
} Run;

struct Program {
  const Target *target;
  uint64_t address, size;
  uint64_t load_bias; /* Less this, an address is the one that llvm-objdump shows. */
  const uint8_t *bytes;
  _Atomic(Run *) *runs; /* By the word at which they start. */
};

Program *program_create(const Target *target, const Region *code, uint64_t load_bias);
void program_destroy(Program *program);
const Run *program_decode(Program *program, uint64_t address, const char *kernel);
_Noreturn void program_fault(const Program *program, uint64_t address, const char *kernel, const char *problem);

INLINE const Run *program_run_at(Program *program, uint64_t address, const char *kernel) {
  const Run *run = atomic_load_explicit(&program->runs[(address - program->address) / 4], memory_order_acquire);
  return run ? run : program_decode(program, address, kernel);
}
