/* An LLVM-C.dll that hands each call to Linux's libLLVM. The build defines LIBRARY, and FUNCTIONS as a FORWARD for each
   name. All their parameters are integers or pointers. */
#include "host.h"

#include <stdarg.h>
#include <stdint.h>

typedef uintptr_t Word;

/* The first four arguments are in registers, and reading more than were passed may go beyond the stack. */
#define FORWARD(name, count)                                                                                           \
  __declspec(dllexport) Word name(Word first, ...) {                                                                   \
    static Word(LINUX * function)(Word, Word, Word, Word, Word, Word, Word);                                           \
    if (!function) function = host_function(LIBRARY, #name);                                                           \
    Word words[7] = {first};                                                                                           \
    va_list rest;                                                                                                      \
    va_start(rest, first);                                                                                             \
    for (int i = 1; i < count; i++) words[i] = va_arg(rest, Word);                                                     \
    va_end(rest);                                                                                                      \
    return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6]);                             \
  }
FUNCTIONS

static void (*handler)(void *diagnostic, void *data);

LINUX static void call_handler(void *diagnostic, void *data) { handler(diagnostic, data); }

__declspec(dllexport) void LLVMContextSetDiagnosticHandler(void *context, void (*given)(void *, void *), void *data) {
  void(LINUX * set)(void *, void *, void *) = host_function(LIBRARY, "LLVMContextSetDiagnosticHandler");
  handler = given;
  set(context, (void *)call_handler, data);
}
