/* LLVM's disassembler, loaded on first use through its C API. */
#include "decode/disassembler.h"
#include "support/host.h"

#include <pthread.h>

/* Instructions are recognised by their text, which changes between versions. */
enum { LLVM_MAJOR = 22 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *(*create_context)(const char *triple, const char *cpu, const char *features, void *, int, void *, void *);
static size_t (*print_instruction)(void *context, const uint8_t *, uint64_t size, uint64_t pc, char *, size_t);
static void *contexts[UINT8_MAX + 1]; /* By ELF machine number. */

static void *function(void *library, const char *name) {
  void *address = library_symbol(library, name);
  if (!address) fatal("the LLVM library has no %s: LLVM %d with the AMDGPU target is needed", name, LLVM_MAJOR);
  return address;
}

static void load_llvm(void) {
  void *library = open_llvm(LLVM_MAJOR);
  unsigned major, minor, patch;
  ((void (*)(unsigned *, unsigned *, unsigned *))function(library, "LLVMGetVersion"))(&major, &minor, &patch);
  if (major != LLVM_MAJOR) fatal("the LLVM library is version %u, and version %d is needed", major, LLVM_MAJOR);
  ((void (*)(void))function(library, "LLVMInitializeAMDGPUTargetInfo"))();
  ((void (*)(void))function(library, "LLVMInitializeAMDGPUTargetMC"))();
  ((void (*)(void))function(library, "LLVMInitializeAMDGPUDisassembler"))();
  create_context = function(library, "LLVMCreateDisasmCPUFeatures");
  print_instruction = function(library, "LLVMDisasmInstruction");
}

/* On RDNA, v_cmpx writes only EXEC, and the destination field of its VOP3 form is unused. LLVM 15 left that field zero,
 * and LLVM 22 decodes only EXEC's number there. Gives zero for anything else. */
static size_t print_old_cmpx(void *context, const uint8_t *bytes, size_t size, char text[MAX_TEXT]) {
  enum { VOP3_COMPARISON = 0xd4, EXEC_LO = 0x7e };
  uint8_t mended[12] = {0};
  size = smaller(size, sizeof mended);
  memcpy(mended, bytes, size);
  if (mended[3] != VOP3_COMPARISON || mended[0] != 0) return 0;
  mended[0] = EXEC_LO;
  size_t used = print_instruction(context, mended, size, 0, text, MAX_TEXT);
  return used && strstr(text, "v_cmpx_") ? used : 0;
}

size_t disassemble(const Target *target, const uint8_t *bytes, size_t size, char text[MAX_TEXT]) {
  pthread_mutex_lock(&lock);
  if (!create_context) load_llvm();
  void **context = &contexts[target->elf_machine];
  if (!*context)
    *context =
        create_context("amdgcn-amd-amdhsa", target->name, target->generation->llvm_features, NULL, 0, NULL, NULL);
  if (!*context) fatal("LLVM cannot disassemble %s", target->name);
  size_t used = print_instruction(*context, bytes, size, 0, text, MAX_TEXT);
  if (!used && !target->generation->gfx9) used = print_old_cmpx(*context, bytes, size, text);
  pthread_mutex_unlock(&lock);
  if (!used) text[0] = '\0';
  const char *start = text + strspn(text, " \t");
  memmove(text, start, strlen(start) + 1);
  return used;
}
