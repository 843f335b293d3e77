/* cuda_check.exe: one line for each of our DLLs, as cli/cuda_check.ts gives, on a machine that may have no Node. */
#include "launcher/probes.h"
#include "support/log.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

#define TIMEOUT_SECONDS 120
/* Names the library that this process is to probe. A probe has a process of its own because a broken ROCm may crash. */
#define PROBE_VARIABLE "ZLUDA_PROBE"

const char program_name[] = "cuda_check";

/* The driver, then the libraries. */
enum { CHECK_COUNT = 1 + LIBRARY_COUNT };
static const char *name_of(size_t index) { return index == 0 ? "nvcuda" : libraries[index - 1].name; }

static DWORD run_probe(const char *name, const TransientFile *output, const TransientFile *errors) {
  static wchar_t line[LONGEST_TEXT];
  char self[PATH_SIZE];
  STARTUPINFOW startup = {.cb = sizeof startup,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = (HANDLE)output->descriptor,
                          .hStdError = (HANDLE)errors->descriptor};
  SetHandleInformation(startup.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  SetHandleInformation(startup.hStdError, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  set_variable(PROBE_VARIABLE, name);
  line[0] = 0;
  PROCESS_INFORMATION child;
  if (!path_of_executable(self) || !command_line_add(line, self) ||
      !CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
    fail(EXIT_USAGE, "cannot start a process: %s", error_text(self, GetLastError()));
  }
  HANDLE tie = tie_to_this_process(child.hProcess);
  DWORD status = STILL_ACTIVE;
  WaitForSingleObject(child.hProcess, TIMEOUT_SECONDS * 1000);
  GetExitCodeProcess(child.hProcess, &status);
  CloseHandle(tie);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  return status;
}

/* Cuts the next line that is not empty out of the text. Null at the end. */
static char *next_line(char **text) {
  if (!*text) return NULL;
  *text += strspn(*text, "\r\n");
  if (!**text) return NULL;
  char *line = *text;
  *text += strcspn(line, "\r\n");
  if (**text) *(*text)++ = 0;
  make_printable(line);
  return line;
}

static void report_success(const char *name, char *output) {
  char line[PATH_SIZE];
  char *path = next_line(&output);
  for (char *slash = path; slash && (slash = strchr(slash, '/'));) *slash = '\\';
  format_path(line, "%-10s: OK (%s)", name, path ? path : "");
  print_line(STD_OUTPUT_HANDLE, line);
  for (const char *note; (note = next_line(&output));) print_error_line(note);
}

static const char *without(const char *start, const char *text) {
  return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : text;
}

static void report_failure(const char *name, char *errors, DWORD status) {
  char line[LINE_SIZE];
  snprintf(line, sizeof line, "%-10s: ERROR:", name);
#define ADD(...) snprintf(line + strlen(line), sizeof line - strlen(line), __VA_ARGS__)
  for (const char *cause; (cause = next_line(&errors));) ADD(" %s", without("cuda_check: ", without("zluda: ", cause)));
  if (status == STILL_ACTIVE)
    ADD(" no answer in %d s", TIMEOUT_SECONDS);
  else if (status != 1)
    ADD(" crashed with status 0x%lx", status);
  if (status != 1) ADD("; check that HIP supports this GPU, as with hipInfo");
  print_line(STD_OUTPUT_HANDLE, line);
}

static bool check(const char *name) {
  TransientFile output, errors;
  if (!transient_file_create(&output, "", 0) || !transient_file_create(&errors, "", 0))
    fail(EXIT_USAGE, "cannot write a temporary file; check the variable TMP");
  DWORD status = run_probe(name, &output, &errors);
  Buffer said = {0};
  file_read(status == 0 ? output.path : errors.path, &said);
  if (status == 0)
    report_success(name, said.bytes);
  else
    report_failure(name, said.bytes, status);
  free(said.bytes);
  transient_file_close(&output);
  transient_file_close(&errors);
  return status == 0;
}

static _Noreturn void show_help(void) {
  print_line(STD_OUTPUT_HANDLE, "Usage: cuda_check [options]\r\n\r\n"
                                "Check that CUDA programs can run on this machine. With no option, check every library."
                                "\r\n\r\nOptions:");
  for (size_t i = 0; i < CHECK_COUNT; i++) {
    char line[PATH_SIZE];
    format_path(line, "  --%-12scheck %s", name_of(i), name_of(i));
    print_line(STD_OUTPUT_HANDLE, line);
  }
  ExitProcess(0);
}

static size_t index_of_option(const char *word) {
  if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) show_help();
  for (size_t i = 0; i < CHECK_COUNT; i++) {
    if (strncmp(word, "--", 2) == 0 && strcmp(word + 2, name_of(i)) == 0) return i;
  }
  fail(EXIT_USAGE, "unknown option '%s'; try: cuda_check --help", word);
}

/* Neither a dialog nor a debugger may keep the answer waiting. */
static LONG WINAPI end_at_once(EXCEPTION_POINTERS *crash) {
  TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
  return EXCEPTION_EXECUTE_HANDLER;
}

static void probe(const char *name) {
  SetUnhandledExceptionFilter(end_at_once);
  if (strcmp(name, name_of(0)) == 0) probe_driver();
  for (size_t i = 0; i < LIBRARY_COUNT; i++) {
    if (strcmp(name, libraries[i].name) == 0) probe_library(&libraries[i]);
  }
}

int main(void) {
  if (setting(PROBE_VARIABLE)) {
    probe(setting(PROBE_VARIABLE));
    return 0;
  }
  bool is_chosen[CHECK_COUNT] = {false}, has_choice = false, all_work = true;
  char word[PATH_SIZE];
  for (const wchar_t *rest = command_line_arguments(); *rest;) {
    if (!command_line_take(&rest, word)) fail(EXIT_USAGE, "an argument is too long");
    has_choice = is_chosen[index_of_option(word)] = true;
  }
  for (size_t i = 0; i < CHECK_COUNT; i++) {
    if (has_choice && !is_chosen[i]) continue;
    /* Most programs need none of the libraries, so one counts only if it was asked for. */
    if (!check(name_of(i)) && (has_choice || i == 0)) all_work = false;
  }
  return all_work ? 0 : 1;
}
