/* LLVM's disassembler, loaded on first use through its C API. */
#include "decode/disassembler.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

/* Instructions are recognised by their text, which changes between versions. */
enum { LLVM_MAJOR = 22 };
static const char *const SONAMES[] = {"libLLVM.so.22.1", "libLLVM-22.so", "libLLVM.so.22"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *(*create_context)(const char *triple, const char *cpu, const char *features, void *, int, void *, void *);
static size_t (*print_instruction)(void *context, const uint8_t *, uint64_t size, uint64_t pc, char *, size_t);
static void *contexts[UINT8_MAX + 1]; /* By ELF machine. */

static void *open_llvm(void) {
  const char *path = getenv("ZLUDA_LLVM");
  if (path && *path) {
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user chooses the library.
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) fatal("cannot load the LLVM library that ZLUDA_LLVM names: %s", dlerror());
    return library;
  }
  for (size_t i = 0; i < COUNT(SONAMES); i++) {
    void *library = dlopen(SONAMES[i], RTLD_LAZY | RTLD_LOCAL);
    if (library) return library;
  }
  fatal("cannot find %s: install LLVM %d, or set ZLUDA_LLVM to the library's path", SONAMES[0], LLVM_MAJOR);
}

static void *function(void *library, const char *name) {
  void *address = dlsym(library, name);
  if (!address) fatal("the LLVM library has no %s: LLVM %d with the AMDGPU target is needed", name, LLVM_MAJOR);
  return address;
}

static void load_llvm(void) {
  void *library = open_llvm();
  unsigned major, minor, patch;
  ((void (*)(unsigned *, unsigned *, unsigned *))function(library, "LLVMGetVersion"))(&major, &minor, &patch);
  if (major != LLVM_MAJOR) fatal("the LLVM library is version %u, and version %d is needed", major, LLVM_MAJOR);
  ((void (*)(void))function(library, "LLVMInitializeAMDGPUTargetInfo"))();
  ((void (*)(void))function(library, "LLVMInitializeAMDGPUTargetMC"))();
  ((void (*)(void))function(library, "LLVMInitializeAMDGPUDisassembler"))();
  create_context = function(library, "LLVMCreateDisasmCPUFeatures");
  print_instruction = function(library, "LLVMDisasmInstruction");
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
  pthread_mutex_unlock(&lock);
  if (!used) text[0] = '\0';
  const char *start = text + strspn(text, " \t");
  memmove(text, start, strlen(start) + 1);
  return used;
}
