/* loads HOW NAME: loads the driver, or a plug-in, at run time. HOW is A or W, for LoadLibrary; a number, for the flags
   of LoadLibraryEx; or `again`, to unload it first. */
#include "kernel.h"

static HMODULE load(const wchar_t *how, const wchar_t *name) {
  char narrow[MAX_PATH];
  snprintf(narrow, sizeof narrow, "%ls", name);
  if (*how == 'A') return LoadLibraryA(narrow);
  if (*how == 'W') return LoadLibraryW(name);
  if (*how != 'a') return LoadLibraryExW(name, NULL, wcstoul(how, NULL, 0));
  HMODULE first = LoadLibraryW(name);
  run_kernel(first);
  FreeLibrary(first);
  return LoadLibraryW(name);
}

int wmain(int count, wchar_t **words) {
  HMODULE library = load(words[1], words[count - 1]);
  if (!library) return printf("error %lu\n", GetLastError()), 1;
  int (*plugin)(void) = (void *)GetProcAddress(library, "run");
  return plugin ? plugin() : run_kernel(library);
}
