/* Parses the disassembler's text for one instruction. An instruction family takes the operands and modifiers that it
 * implements, and any word left over is refused. */
#pragma once

#include "decode/disassembler.h"
#include "decode/instruction.h"

enum { MAX_MNEMONIC = 64 };

typedef enum { NATIVE, DPP, SDWA } Encoding;

typedef struct {
  const Program *program;
  const Generation *generation;
  const char *kernel;
  Instruction *out;
  bool ends_basic_block;

  size_t size;
  uint32_t first_word, last_word;

  const char *mnemonic;    /* As printed, less the encoding's suffix. */
  char name[MAX_MNEMONIC]; /* As RDNA 3 spells it, where it has the instruction. */
  Encoding encoding;
  char *words[24]; /* Operands, then modifiers. Null once taken. */
  unsigned word_count, operand_count, next_operand;
  char *second_half; /* The text after "::" in a dual (VOPD) instruction. */
} Decoder;

void begin_instruction(Decoder *decoder, char *text);
void end_instruction(const Decoder *decoder);
_Noreturn void refuse(const Decoder *decoder, const char *format, ...) PRINTF(2);

/* The next operand. `null` reads as zero and `off` is ABSENT. */
Operand take_operand(Decoder *decoder, Type type);
/* As take_operand, where no sign modifier makes sense. */
Operand take_unmodified(Decoder *decoder, Type type);
Operand take_vgpr(Decoder *decoder);
Operand take_scalar_result(Decoder *decoder);
/* Skips the remaining operands, and gives the 16-bit immediate that they spell, from the instruction's first word. */
uint16_t take_immediate(Decoder *decoder);

/* What follows the colon (empty for a bare flag), or null if the modifier is not there. */
const char *take_modifier(Decoder *decoder, const char *name);
int64_t take_number(Decoder *decoder, const char *name, int64_t otherwise);
/* A list such as op_sel:[1,0,1], first item lowest, `bits` bits for each. */
uint32_t take_list(Decoder *decoder, const char *name, unsigned bits, uint32_t otherwise);

Span span_of(const Operand *operand);
/* Records that the instruction must not run while a load of this register is outstanding. */
void mark_used(Decoder *decoder, const Operand *operand);
Operand implicit_sgpr(Decoder *decoder, unsigned index);
