#include "support/coprocess.h"
#include "support/process.h"
#include "support/windows/command_line.h"

#include <stdlib.h>
#include <string.h>

#define PIPE_BYTES (1 << 16)
#define LARGEST_TRANSFER (1U << 20)

struct Coprocess {
  HANDLE input, output, tie;
  TransientFile errors;
};

typedef struct {
  wchar_t program[PATH_SIZE], line[LONGEST_TEXT];
  wchar_t *environment;
  /* Its ends of the standard input, output and error. */
  HANDLE streams[3];
} Start;

static bool is_listed(const wchar_t *variable, const char *const *names) {
  for (wchar_t name[MAX_PATH]; *names && widen(name, MAX_PATH, *names); names++) {
    if (_wcsnicmp(variable, name, wcslen(name)) == 0 && variable[wcslen(name)] == '=') return true;
  }
  return false;
}

/* The block is a copy of our own, so it is thinned in place. */
static wchar_t *environment_without(const char *const *unset) {
  wchar_t *block = GetEnvironmentStringsW(), *end = block;
  if (!block) return NULL;
  size_t size = 0;
  for (const wchar_t *variable = block; *variable; variable += size) {
    size = wcslen(variable) + 1;
    if (!is_listed(variable, unset)) end = wmemmove(end, variable, size) + size;
  }
  *end = 0;
  return block;
}

/* CREATE_NO_WINDOW gives it a console of its own that is never shown, which the processes that it starts then share.
   That also keeps the host's Ctrl-C from it. */
static bool create_process(Start *start, PROCESS_INFORMATION *child) {
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(NULL, 1, 0, &size);
  STARTUPINFOEXW startup = {{.cb = sizeof startup,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = start->streams[0],
                             .hStdOutput = start->streams[1],
                             .hStdError = start->streams[2]},
                            malloc(size)};
  DWORD flags = CREATE_NO_WINDOW | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  bool has_started = false;
  if (startup.lpAttributeList && InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) {
    redirect_pause(true);
    has_started = UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                            start->streams, sizeof start->streams, NULL, NULL) &&
                  CreateProcessW(start->program, start->line, NULL, NULL, TRUE, flags, start->environment, NULL,
                                 &startup.StartupInfo, child);
    redirect_pause(false);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
  }
  free(startup.lpAttributeList);
  return has_started;
}

static bool prepare(Start *start, const char *const *arguments) {
  bool is_ready = start->environment && path_to_native(start->program, arguments[0]);
  for (; *arguments; arguments++) is_ready = is_ready && command_line_add(start->line, *arguments);
  for (size_t i = 0; i < COUNT_OF(start->streams); i++) {
    is_ready = is_ready && SetHandleInformation(start->streams[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  }
  return is_ready;
}

static bool open_streams(Coprocess *coprocess, HANDLE theirs[3]) {
  if (!transient_file_create(&coprocess->errors)) return false;
  theirs[2] = file_open(coprocess->errors.path, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
  return CreatePipe(&theirs[0], &coprocess->input, NULL, PIPE_BYTES) &&
         CreatePipe(&coprocess->output, &theirs[1], NULL, PIPE_BYTES);
}

static void close_if_open(HANDLE handle) {
  if (handle && handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
}

static bool start_with(Coprocess *coprocess, Start *start, const char *const *arguments) {
  PROCESS_INFORMATION child;
  if (!open_streams(coprocess, start->streams) || !prepare(start, arguments) || !create_process(start, &child))
    return false;
  coprocess->tie = tie_to_this_process(child.hProcess);
  ResumeThread(child.hThread);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  return true;
}

Coprocess *coprocess_start(const char *const *arguments, const char *const *unset) {
  Coprocess *coprocess = calloc(1, sizeof *coprocess);
  Start *start = coprocess ? calloc(1, sizeof *start) : NULL;
  if (!start) {
    free(coprocess);
    return NULL;
  }
  start->environment = environment_without(unset);
  bool has_started = start_with(coprocess, start, arguments);
  for (size_t i = 0; i < COUNT_OF(start->streams); i++) close_if_open(start->streams[i]);
  if (start->environment) FreeEnvironmentStringsW(start->environment);
  free(start);
  if (has_started) return coprocess;
  coprocess_close(coprocess);
  return NULL;
}

void coprocess_close(Coprocess *coprocess) {
  close_if_open(coprocess->input);
  close_if_open(coprocess->output);
  close_if_open(coprocess->tie);
  transient_file_close(&coprocess->errors);
  free(coprocess);
}

/* Programs on Windows neither close handles that they do not know nor change their user. */
bool coprocess_is_ours(const Coprocess *coprocess) { return coprocess != NULL; }

bool coprocess_send(Coprocess *coprocess, const void *bytes, size_t size) {
  DWORD count = 0;
  for (size_t done = 0; done < size; done += count) {
    DWORD wanted = (DWORD)min(size - done, LARGEST_TRANSFER);
    if (!WriteFile(coprocess->input, (const char *)bytes + done, wanted, &count, NULL)) return false;
  }
  return true;
}

size_t coprocess_receive(Coprocess *coprocess, void *bytes, size_t size) {
  size_t done = 0;
  for (DWORD count = 0; done < size; done += count) {
    DWORD wanted = (DWORD)min(size - done, LARGEST_TRANSFER);
    if (!ReadFile(coprocess->output, (char *)bytes + done, wanted, &count, NULL)) break;
  }
  return done;
}

/* Windows cannot wait for an anonymous pipe with a time limit. */
bool coprocess_poll(Coprocess *coprocess, int milliseconds) {
  uint64_t end = clock_milliseconds() + (uint64_t)milliseconds;
  for (DWORD waiting = 0; PeekNamedPipe(coprocess->output, NULL, 0, NULL, &waiting, NULL) && !waiting; Sleep(1)) {
    if (clock_milliseconds() >= end) return false;
  }
  return true;
}

void coprocess_errors(Coprocess *coprocess, char *text, size_t capacity) {
  Buffer said = {0};
  file_read(coprocess->errors.path, &said);
  snprintf(text, capacity, "%s", said.bytes ? said.bytes : "");
  free(said.bytes);
}
