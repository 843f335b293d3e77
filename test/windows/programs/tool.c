/* tool VERB ARG...: small jobs that have to be done inside Windows. */
#include <stdio.h>
#include <windows.h>

static void print(const wchar_t *text) {
  static char bytes[1 << 16];
  WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, sizeof bytes, NULL, NULL);
  puts(bytes);
}

/* Says where the DLL came from. */
static void which(const wchar_t *name) {
  wchar_t path[MAX_PATH] = L"none";
  HMODULE library = LoadLibraryW(name);
  if (library) GetModuleFileNameW(library, path, MAX_PATH);
  print(path);
}

/* Holds a file, with no sharing, for some milliseconds of the run of a command line. */
static int lock(const wchar_t *path, DWORD milliseconds, wchar_t *line) {
  HANDLE file = CreateFileW(path, GENERIC_READ, 0, NULL, OPEN_EXISTING, 0, NULL);
  STARTUPINFOW startup = {.cb = sizeof startup};
  PROCESS_INFORMATION child;
  DWORD status = 0;
  if (file == INVALID_HANDLE_VALUE || !CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child))
    return 99;
  WaitForSingleObject(child.hProcess, milliseconds);
  CloseHandle(file);
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  return (int)status;
}

/* Lives for a while with a mutex, which lets `outwait` see its end. */
static void linger(DWORD milliseconds) {
  HANDLE mutex = CreateMutexA(NULL, TRUE, "lingering");
  SetEvent(CreateEventA(NULL, TRUE, FALSE, "started"));
  Sleep(milliseconds);
  puts("lingered");
  ReleaseMutex(mutex);
}

int wmain(int count, wchar_t **words) {
  const wchar_t *verb = words[1];
  /* In the precompiler's place. */
  if (count > 1 && wcscmp(verb, L"--serve") == 0) {
    fprintf(stderr, "%s with %s window", GetConsoleCP() ? "a console" : "no console", GetConsoleWindow() ? "a" : "no");
    return 3;
  }
  if (wcscmp(verb, L"exit") == 0) return (int)wcstoul(words[2], NULL, 0);
  if (wcscmp(verb, L"lock") == 0) return lock(words[2], wcstoul(words[3], NULL, 0), words[4]);
  if (wcscmp(verb, L"line") == 0) print(GetCommandLineW());
  if (wcscmp(verb, L"linger") == 0) linger(wcstoul(words[2], NULL, 0));
  if (wcscmp(verb, L"outwait") == 0)
    return WaitForSingleObject(CreateMutexA(NULL, FALSE, "lingering"), 20000) == WAIT_TIMEOUT;
  for (int c; wcscmp(verb, L"cat") == 0 && (c = getchar()) != EOF;) putchar(c);
  for (int i = 2; i < count; i++) {
    if (wcscmp(verb, L"echo") == 0) print(words[i]);
    if (wcscmp(verb, L"which") == 0) which(words[i]);
  }
  return 0;
}
