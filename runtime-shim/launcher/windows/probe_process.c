#include "launcher/probe_process.h"
#include "launcher/windows/start.h"

static ProbeEnding ending_of(DWORD status) {
  if (status == 0) return (ProbeEnding){.outcome = PROBE_PASSED};
  if (status == 1 || status == EXIT_USAGE) return (ProbeEnding){.outcome = PROBE_FAILED};
  ProbeEnding ending = {.outcome = status == STILL_ACTIVE ? PROBE_TIMED_OUT : PROBE_CRASHED};
  format_path(ending.crash, "status 0x%lx", status);
  return ending;
}

ProbeEnding probe_process_run(const TransientFile *output, const TransientFile *errors) {
  static wchar_t line[LONGEST_TEXT];
  char self[PATH_SIZE];
  STARTUPINFOW startup = {.cb = sizeof startup,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = (HANDLE)output->descriptor,
                          .hStdError = (HANDLE)errors->descriptor};
  SetHandleInformation(startup.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  SetHandleInformation(startup.hStdError, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  line[0] = 0;
  PROCESS_INFORMATION child;
  if (!path_of_executable(self) || !command_line_add(line, self) ||
      !CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
    fail(EXIT_USAGE, "cannot start a process: %s", last_error_text(self));
  }
  HANDLE tie = tie_to_this_process(child.hProcess);
  DWORD status = STILL_ACTIVE;
  WaitForSingleObject(child.hProcess, PROBE_SECONDS * 1000);
  GetExitCodeProcess(child.hProcess, &status);
  CloseHandle(tie);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  return ending_of(status);
}

/* Neither a dialog nor a debugger may keep the answer waiting. */
static LONG WINAPI end_at_once(EXCEPTION_POINTERS *crash) {
  TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
  return EXCEPTION_EXECUTE_HANDLER;
}

void probe_process_begin(void) { SetUnhandledExceptionFilter(end_at_once); }

void hand_over_to(const char *const *words) {
  static wchar_t line[LONGEST_TEXT];
  for (const char *const *word = words; *word; word++) {
    if (!command_line_add(line, *word)) fail(EXIT_USAGE, "the command line is too long");
  }
  end_with(start_in_our_place(words[0], line));
}
