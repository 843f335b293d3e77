#include "launcher/program.h"
#include "support/log.h"

#include <stdarg.h>

void fail(int status, const char *format, ...) {
  char line[LINE_SIZE];
  int length = snprintf(line, sizeof line, "%s: ", program_name);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + length, sizeof line - (size_t)length, format, arguments);
  va_end(arguments);
  make_printable(line);
  print_error_line(line);
  ExitProcess((UINT)status);
}

const char *own_file(char path[PATH_SIZE], const char *relative) {
  char directory[PATH_SIZE];
  wchar_t native[PATH_SIZE];
  if (path_of_executable(directory) && path_to_parent(directory) && format_path(path, "%s/%s", directory, relative) &&
      path_to_native(native, path) && narrow(path, PATH_SIZE, native)) {
    return path;
  }
  fail(EXIT_USAGE, "cannot find its own folder; move it to a shorter path");
}

void set_variable(const char *name, const char *value) {
  wchar_t wide_name[MAX_PATH], wide_value[PATH_SIZE];
  if (!widen(wide_name, MAX_PATH, name) || !widen(wide_value, PATH_SIZE, value) ||
      !SetEnvironmentVariableW(wide_name, wide_value)) {
    fail(EXIT_USAGE, "cannot set %s", name);
  }
}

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
