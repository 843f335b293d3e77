#include "support/process.h"
#include "support/windows/command_line.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define NAME_TRIES 100

static HANDLE create_transient(char path[PATH_SIZE]) {
  static atomic_uint count;
  wchar_t native[PATH_SIZE];
  char directory[PATH_SIZE];
  if (!GetTempPathW(PATH_SIZE, native) || !path_from_native(directory, native)) return INVALID_HANDLE_VALUE;
  for (int tries = 0; tries < NAME_TRIES && format_path(path, "%szluda-%u-%u", directory, process_id(), count++);
       tries++) {
    HANDLE file = file_open(path, GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
    if (file != INVALID_HANDLE_VALUE || GetLastError() != ERROR_FILE_EXISTS) return file;
  }
  return INVALID_HANDLE_VALUE;
}

bool transient_file_create(TransientFile *file, const char *bytes, size_t size) {
  HANDLE handle = create_transient(file->path);
  file->descriptor = (intptr_t)handle;
  DWORD count = 0;
  return handle != INVALID_HANDLE_VALUE &&
         (size == 0 || (size <= MAXDWORD && WriteFile(handle, bytes, (DWORD)size, &count, NULL) && count == size));
}

void transient_file_close(TransientFile *file) {
  if ((HANDLE)file->descriptor != INVALID_HANDLE_VALUE) CloseHandle((HANDLE)file->descriptor);
}

/* Windows has no set-user-ID programs: an elevated one does not get the environment of whoever asked for it. */
bool process_is_privileged(void) { return false; }

static bool is_program(char path[PATH_SIZE], const char *name) {
  size_t length = strlen(name);
  bool has_extension = length > strlen(".exe") && _stricmp(name + length - strlen(".exe"), ".exe") == 0;
  char file[PATH_SIZE];
  return format_path(file, "%s%s", name, has_extension ? "" : ".exe") && path_resolve(path, file);
}

/* npm puts only scripts on the PATH, beside its node_modules, and a script needs a shell. */
static bool is_program_in(char path[PATH_SIZE], const char *directory, const char *name) {
  char file[PATH_SIZE];
  return (format_path(file, "%s/%s", directory, name) && is_program(path, file)) ||
         (format_path(file, "%s/node_modules/%s/build/windows/%s", directory, name, name) && is_program(path, file));
}

bool path_of_program(char path[PATH_SIZE], const char *name) {
  if (strpbrk(name, "/\\")) return is_program(path, name);
  for (const char *list = setting("PATH"); list && *(list += strspn(list, ";\""));) {
    char directory[PATH_SIZE];
    size_t length = strcspn(list, ";\"");
    /* A relative entry would run whatever lies in the directory that the program happens to be in. */
    if (format_path(directory, "%.*s", (int)length, list) && path_is_absolute(directory) &&
        is_program_in(path, directory, name)) {
      return true;
    }
    list += length;
  }
  return false;
}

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

HANDLE tie_to_this_process(HANDLE process) {
  HANDLE job = CreateJobObjectW(NULL, NULL);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
      .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
  if (job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
    AssignProcessToJobObject(job, process);
  return job;
}

typedef struct {
  wchar_t program[PATH_SIZE], line[LONGEST_TEXT];
  wchar_t *environment;
  /* The input, then the output. */
  HANDLE streams[2];
} Run;

/* CREATE_NO_WINDOW gives it a console of its own that is never shown, which the processes that it starts then share.
   That also keeps the host's Ctrl-C from it. */
static bool start(Run *run, PROCESS_INFORMATION *child) {
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(NULL, 1, 0, &size);
  STARTUPINFOEXW startup = {{.cb = sizeof startup,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = run->streams[0],
                             .hStdOutput = run->streams[1],
                             .hStdError = run->streams[1]},
                            malloc(size)};
  DWORD flags = CREATE_NO_WINDOW | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  bool has_started = false;
  if (startup.lpAttributeList && InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) {
    redirect_pause(true);
    has_started = UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, run->streams,
                                            sizeof run->streams, NULL, NULL) &&
                  CreateProcessW(run->program, run->line, NULL, NULL, TRUE, flags, run->environment, NULL,
                                 &startup.StartupInfo, child);
    redirect_pause(false);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
  }
  free(startup.lpAttributeList);
  return has_started;
}

static int finish(PROCESS_INFORMATION child) {
  HANDLE tie = tie_to_this_process(child.hProcess);
  DWORD status = 0;
  ResumeThread(child.hThread);
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  CloseHandle(tie);
  return (int)status;
}

static bool prepare(Run *run, const char *const *arguments) {
  bool is_ready = run->environment && path_to_native(run->program, arguments[0]);
  for (; *arguments; arguments++) is_ready = is_ready && command_line_add(run->line, *arguments);
  for (size_t i = 0; i < COUNT_OF(run->streams); i++) {
    is_ready = is_ready && run->streams[i] != INVALID_HANDLE_VALUE &&
               SetHandleInformation(run->streams[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  }
  return is_ready;
}

int process_run(const char *const *arguments, const char *const *unset, const char *output_path) {
  Run *run = calloc(1, sizeof *run);
  if (!run) return PROCESS_NOT_RUN;
  run->environment = environment_without(unset);
  run->streams[0] = file_open("NUL", GENERIC_READ, OPEN_EXISTING, 0);
  run->streams[1] = file_open(output_path, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
  PROCESS_INFORMATION child;
  int status = prepare(run, arguments) && start(run, &child) ? finish(child) : PROCESS_NOT_RUN;
  for (size_t i = 0; i < COUNT_OF(run->streams); i++) {
    if (run->streams[i] != INVALID_HANDLE_VALUE) CloseHandle(run->streams[i]);
  }
  if (run->environment) FreeEnvironmentStringsW(run->environment);
  free(run);
  return status;
}
