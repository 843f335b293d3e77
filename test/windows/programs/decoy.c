/* A DLL that must not be loaded, or that stands for NVIDIA's driver or for a HIP that crashes. */
#include <windows.h>

__declspec(dllexport) int cuInit(void) { return 777; }
__declspec(dllexport) int hipRuntimeGetVersion(void) { __builtin_trap(); }

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
  if (reason == DLL_PROCESS_ATTACH) WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), "decoy\n", 6, &(DWORD){0}, NULL);
  return TRUE;
}
