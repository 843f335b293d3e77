/* Gives a new process our DLLs before any of its own. */
#pragma once

#include "support/windows/win32.h"

#define MAX_INJECTED 48

/* Full paths, in the code page of import tables. The first is the DLL with the hooks. */
typedef struct {
  DWORD count;
  char paths[MAX_INJECTED][MAX_PATH];
} Injection;

/* False if the path has no spelling that an import table can hold. */
bool injection_add(Injection *injection, const char *directory, const char *name);

/* The process must not have begun to run. If this fails it says so, and the process can still run without our DLLs. */
void injection_apply(const Injection *injection, HANDLE process);

/* In a process that got one: what was applied. Also puts the program's headers back as they were. */
const Injection *injection_receive(void);
