#include "support/process.h"
#include "support/windows/win32.h"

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

bool transient_file_create(TransientFile *file) {
  HANDLE handle = create_transient(file->path);
  file->descriptor = (intptr_t)handle;
  return handle != INVALID_HANDLE_VALUE;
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

bool search_path(char path[PATH_SIZE], const char *name, FileFinder find) {
  for (const char *list = setting("PATH"); list && *(list += strspn(list, ";\""));) {
    char directory[PATH_SIZE];
    size_t length = strcspn(list, ";\"");
    /* A relative entry would run whatever lies in the directory that the program happens to be in. */
    if (format_path(directory, "%.*s", (int)length, list) && path_is_absolute(directory) &&
        find(path, directory, name)) {
      return true;
    }
    list += length;
  }
  return false;
}

bool path_of_program(char path[PATH_SIZE], const char *name) {
  return strpbrk(name, "/\\") ? is_program(path, name) : search_path(path, name, is_program_in);
}

HANDLE tie_to_this_process(HANDLE process) {
  HANDLE job = CreateJobObjectW(NULL, NULL);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
      .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
  if (job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
    AssignProcessToJobObject(job, process);
  return job;
}
