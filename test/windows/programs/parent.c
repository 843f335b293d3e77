/* parent HOW LINE: runs a command line, and ends with its status. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int count, char **words) {
  const char *how = words[1];
  char *line = words[count - 1];
  STARTUPINFOA startup = {.cb = sizeof startup};
  PROCESS_INFORMATION child;
  HANDLE token = NULL;
  DWORD flags = strcmp(how, "suspended") == 0 || strcmp(how, "kills") == 0 ? CREATE_SUSPENDED : 0, status = 0;
  if (strcmp(how, "as-user") == 0) OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &token);
  if (token ? !CreateProcessAsUserA(token, NULL, line, NULL, NULL, TRUE, flags, NULL, NULL, &startup, &child)
            : !CreateProcessA(NULL, line, NULL, NULL, TRUE, flags, NULL, NULL, &startup, &child)) {
    return printf("error %lu\n", GetLastError()), 1;
  }
  if (strcmp(how, "leaves") == 0) return 0;
  HANDLE started = CreateEventA(NULL, TRUE, FALSE, "started");
  if (flags && ResumeThread(child.hThread) != 1) return puts("it was not suspended once"), 1;
  if (strcmp(how, "kills") == 0 && WaitForSingleObject(started, 60000) == WAIT_OBJECT_0)
    TerminateProcess(child.hProcess, 9);
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  printf("status %#lx\n", status);
  return 0;
}
