/* A miss is a request for a manifest or a kernel that no store holds. The resident compiler answers it: for the
   manifest when a module is loaded, and for a kernel when its code is first needed.

   All of this needs the code lock. Compiling releases that lock meanwhile, so that other threads can load and compile
   too, and they may have done what the caller was about to. */
#pragma once

#include "driver/module/library.h"

bool miss_can_compile(const Library *library);

/* Whether the problem can be left until the kernel's code is needed, since compiling should cure it or it may never be.
 */
bool miss_can_wait(const Kernel *kernel, const Problem *problem);

/* Each answers the problem by compiling, if that may help. The first gives the module's files, and the second adds the
   kernel to the library's index. */
bool miss_compile_manifest(Library *library, const Problem *problem, Message *files);
bool miss_compile_kernel(Kernel *kernel, const Device *device, const Problem *problem);

/* Waits until no thread waits for the compiler on account of the library, or with null, of any. */
void miss_await(const Library *library);

/* Logs the command that renews stale code, unless the process has logged that one before. */
void miss_report_stale(const Library *library, const TargetIndex *index);

/* The problem's text, and for a miss why compiling did not help. */
void miss_explain(const Library *library, const Problem *problem, char text[LINE_SIZE]);
