/* Stands for nvcudart_hybrid64.dll, as far as the runtime's first question. */
#include <stdio.h>
#include <stdlib.h>

__declspec(dllexport) void __cudaGetProcAddress(void) {
  puts("asked for an address");
  exit(0);
}
