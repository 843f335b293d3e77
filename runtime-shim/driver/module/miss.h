/* A miss is a request for a manifest or a kernel that no store holds. The shim answers it by running the precompiler:
   for the manifest when a module is loaded, and for each kernel when it is first wanted. Needs the code lock. */
#pragma once

#include "driver/module/library.h"

bool miss_can_compile(const Library *library);

/* Answers the problem by compiling the kernel, or the manifest if `kernel` is null. If the stores are then worth
   another search, it clears the problem and returns true. */
bool miss_compile(Library *library, const char *target, const char *kernel, Problem *problem);

/* Logs the command that renews stale code, unless the process has logged that one before. */
void miss_report_stale(const Library *library, const TargetIndex *index);

/* The problem's text, and for a miss why compiling did not help. */
void miss_explain(const Library *library, const Problem *problem, char text[LINE_SIZE]);
