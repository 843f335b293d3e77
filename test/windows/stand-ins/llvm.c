/* An LLVM-C.dll that hands each call to Linux's libLLVM. The build defines LIBRARY, and FUNCTIONS as a FORWARD for each
   name. All their parameters are integers or pointers. */
#include "host.h"

#include <stdint.h>

typedef uintptr_t Word;
#define WORDS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h

#define FORWARD(name)                                                                                                  \
  __declspec(dllexport) Word name(WORDS) {                                                                             \
    static Word(LINUX *function)(WORDS);                                                                               \
    if (!function) function = host_function(LIBRARY, #name);                                                           \
    return function(a, b, c, d, e, f, g, h);                                                                           \
  }
FUNCTIONS

static void (*handler)(void *diagnostic, void *data);

LINUX static void call_handler(void *diagnostic, void *data) { handler(diagnostic, data); }

__declspec(dllexport) void LLVMContextSetDiagnosticHandler(void *context, void (*given)(void *, void *), void *data) {
  void(LINUX * set)(void *, void *, void *) = host_function(LIBRARY, "LLVMContextSetDiagnosticHandler");
  handler = given;
  set(context, (void *)call_handler, data);
}
