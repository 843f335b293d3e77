#include "launcher/windows/start.h"

/* With no console to share, the child would get a new one: in a window, and in place of our streams. */
static DWORD hide_new_console(STARTUPINFOW *startup) {
  if (GetConsoleCP() != 0) return 0;
  startup->dwFlags |= STARTF_USESTDHANDLES;
  startup->hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  startup->hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
  startup->hStdError = GetStdHandle(STD_ERROR_HANDLE);
  return CREATE_NO_WINDOW;
}

PROCESS_INFORMATION start_in_our_place(const char *name, wchar_t *line) {
  STARTUPINFOW startup;
  PROCESS_INFORMATION child;
  GetStartupInfoW(&startup);
  DWORD flags = CREATE_SUSPENDED | hide_new_console(&startup);
  redirect_pause(true);
  if (CreateProcessW(NULL, line, NULL, NULL, TRUE, flags, NULL, NULL, &startup, &child)) return child;
  DWORD error = GetLastError();
  char cause[PATH_SIZE];
  bool is_missing = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
  fail(is_missing ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run \"%s\": %s", name, error_text(cause, error));
}

/* Not the null handler, which children would inherit. */
static BOOL WINAPI leave_to_child(DWORD event) { return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT; }

void end_with(PROCESS_INFORMATION child) {
  DWORD status = EXIT_CANNOT_RUN;
  SetConsoleCtrlHandler(leave_to_child, TRUE);
  tie_to_this_process(child.hProcess);
  ResumeThread(child.hThread);
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  ExitProcess(status);
}
