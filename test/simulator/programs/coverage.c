/* coverage TARGET: sweeps the opcode fields of every encoding, and prints each mnemonic that LLVM knows, with "+" if
 * the simulator decodes it and "-" if not. It is linked with the simulator's objects, and catches their refusals. */
#include "decode/disassembler.h"
#include "decode/program.h"

#include <search.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_TRIES = 400, OLD_END_PROGRAM = 0xbf81, END_PROGRAM = 0xbfb0 };

typedef struct {
  char name[MAX_TEXT];
  unsigned tries;
  bool decodes;
} Mnemonic;

static const Target *target;
static Mnemonic mnemonics[4096];
static size_t count;
static jmp_buf refused;

_Noreturn void __wrap_fatal(const char *format, ...) {
  (void)format;
  longjmp(refused, 1);
}

static bool decodes(uint32_t *words, size_t size) {
  words[size / 4] =
      (uint32_t)(target->generation->architected_scratch && !target->generation->gfx9 ? END_PROGRAM : OLD_END_PROGRAM)
      << 16;
  Program *program = program_create(target, &(Region){.size = size + 4, .bytes = (uint8_t *)words}, 0);
  if (setjmp(refused)) return false;
  return program_decode(program, 0, "sweep");
}

static void try(uint32_t first, uint32_t second) {
  uint32_t words[4] = {first, second, 0, 0};
  char text[MAX_TEXT];
  size_t size = disassemble(target, (uint8_t *)words, 12, text);
  if (!size) return;
  text[strcspn(text, " ")] = '\0';
  ENTRY *entry = hsearch((ENTRY){text, NULL}, FIND);
  if (!entry) {
    Mnemonic *added = &mnemonics[count++];
    entry = hsearch((ENTRY){memcpy(added->name, text, MAX_TEXT), added}, ENTER);
  }
  Mnemonic *mnemonic = entry->data;
  if (!mnemonic->decodes && mnemonic->tries++ < MAX_TRIES) mnemonic->decodes = decodes(words, size);
}

int main(int argc, char **argv) {
  target = argc == 2 ? target_named(argv[1]) : NULL;
  if (!target || !hcreate(2 * COUNT(mnemonics))) return 1;
  /* Operands: none, one, two and three VGPRs, the last two with op_sel_hi, and no scalar base in each of its spellings.
   */
  static const uint32_t SECOND_WORDS[] = {0,          0x100,      0x020100,   0x04020100,
                                          0x18020100, 0x1c020100, 0x007c0000, 0x007d0000};
  for (size_t i = 0; i < COUNT(SECOND_WORDS); i++)
    for (uint32_t top = 0; top < 1 << 19; top += top < 0x60000 ? 8 : 1) {
      try(top << 13, SECOND_WORDS[i]);
      if (i == 0) try(top << 13 | 0x7c, 0);
    }
  for (uint32_t opcode = 0; opcode < 256; opcode++) {
    try(0xbe800000 | opcode << 8, 0);
    try(0x7e000100 | opcode << 9, 0);
  }
  for (size_t i = 0; i < count; i++) printf("%c%s\n", mnemonics[i].decodes ? '+' : '-', mnemonics[i].name);
  fflush(stdout);
  _Exit(0); /* A refusal leaks, by design, so skip the leak check. */
}
