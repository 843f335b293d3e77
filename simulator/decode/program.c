#include "decode/program.h"

#include "decode/decoder.h"
#include "decode/families.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_BASIC_BLOCK = 128 };

static Family *const FAMILIES[] = {decode_vector_alu,     decode_control,       decode_scalar_alu,
                                   decode_vector_memory,  decode_scalar_memory, decode_cross_lane,
                                   decode_matrix,         decode_mfma,          decode_wait,
                                   decode_hardware_state, decode_cache_control};

Program *program_create(const Target *target, const Region *code, uint64_t load_bias) {
  Program program = {target, code->address, code->size, load_bias, code->bytes, NULL};
  program.basic_blocks = allocate((code->size / 4 + 1) * sizeof *program.basic_blocks);
  return duplicate(&program, sizeof program);
}

void program_destroy(Program *program) {
  for (size_t i = 0; i <= program->size / 4; i++) free(program->basic_blocks[i]);
  free((void *)program->basic_blocks);
  free(program);
}

size_t program_text_at(const Program *program, uint64_t address, char text[MAX_TEXT]) {
  uint64_t offset = address - program->address;
  return disassemble(program->target, program->bytes + offset, program->size - offset, text);
}

void program_fault(const Program *program, uint64_t address, const char *kernel, const char *problem) {
  char text[MAX_TEXT];
  bool known = address - program->address < program->size && program_text_at(program, address, text);
  fatal("kernel %s at 0x%" PRIx64 " (%s): %s", kernel, address - program->load_bias, known ? text : "?", problem);
}

static void decode_one(Decoder *decoder) {
  char text[MAX_TEXT];
  const Program *program = decoder->program;
  decoder->size = program_text_at(program, decoder->out->address, text);
  if (!decoder->size) refuse(decoder, "these bytes are no %s instruction", program->target->name);
  const uint8_t *bytes = program->bytes + (decoder->out->address - program->address);
  memcpy(&decoder->first_word, bytes, 4);
  memcpy(&decoder->last_word, bytes + decoder->size - 4, 4);

  begin_instruction(decoder, text);
  size_t family = 0;
  while (!FAMILIES[family](decoder))
    if (++family == COUNT(FAMILIES)) refuse(decoder, "unknown mnemonic %s", decoder->mnemonic);
  end_instruction(decoder);
}

BasicBlock *program_decode(Program *program, uint64_t address, const char *kernel) {
  BasicBlock *draft = allocate(sizeof(BasicBlock) + MAX_BASIC_BLOCK * sizeof(Instruction));
  draft->end = address;
  for (bool last = false; !last && draft->count < MAX_BASIC_BLOCK; draft->length++) {
    Decoder decoder = {.program = program, .kernel = kernel, .out = &draft->instructions[draft->count]};
    decoder.generation = program->target->generation;
    *decoder.out = (Instruction){.address = draft->end};
    decode_one(&decoder);
    draft->end += decoder.size;
    draft->count += decoder.out->execute != NULL;
    last = decoder.ends_basic_block;
  }
  BasicBlock *basic_block = duplicate(draft, sizeof(BasicBlock) + draft->count * sizeof(Instruction));
  free(draft);

  BasicBlock *earlier = NULL;
  if (atomic_compare_exchange_strong(&program->basic_blocks[(address - program->address) / 4], &earlier, basic_block))
    return basic_block;
  free(basic_block);
  return earlier;
}
