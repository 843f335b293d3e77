/* Reaches the driver through its import table: as a program, as one that delays the load, and as a DLL. */
#define IMPORTS
#include "kernel.h"

__declspec(dllexport) int run(void) { return run_kernel(NULL); }

#ifndef PLUGIN
int main(void) { return run(); }
#endif
