#include "support/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

/* Virus scanners and indexers hold a new file for a moment, and a file that is being replaced cannot be opened. */
#define OPEN_TRIES 8
#define FIRST_WAIT_MILLISECONDS 4
#define LARGEST_TRANSFER (1U << 30)

HANDLE file_open(const char *path, DWORD access, DWORD disposition, DWORD flags) {
  wchar_t native[PATH_SIZE];
  if (!path_to_native(native, path)) {
    SetLastError(ERROR_INVALID_NAME);
    return INVALID_HANDLE_VALUE;
  }
  DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  for (unsigned tries = 1;; tries++) {
    HANDLE file = CreateFileW(native, access, sharing, NULL, disposition, flags, NULL);
    bool is_busy = GetLastError() == ERROR_SHARING_VIOLATION || GetLastError() == ERROR_DELETE_PENDING;
    if (file != INVALID_HANDLE_VALUE || !is_busy || tries == OPEN_TRIES) return file;
    Sleep(FIRST_WAIT_MILLISECONDS << tries);
  }
}

static FileState state_after_error(void) {
  DWORD error = GetLastError();
  bool is_missing = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND || error == ERROR_INVALID_NAME;
  return is_missing ? FILE_MISSING : FILE_UNREADABLE;
}

static FileState state_of(const char *path, bool must_be_directory) {
  HANDLE file = file_open(path, READ_CONTROL | FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (file == INVALID_HANDLE_VALUE) return state_after_error();
  BY_HANDLE_FILE_INFORMATION facts;
  bool is_directory = GetFileInformationByHandle(file, &facts) && facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
  FileState state = FILE_MISSING;
  if (is_directory || !must_be_directory) state = handle_is_trusted(file) ? FILE_OK : FILE_UNTRUSTED;
  CloseHandle(file);
  return state;
}

FileState directory_state(const char *path) { return state_of(path, true); }
bool file_is_trusted(const char *path) { return state_of(path, false) == FILE_OK; }

static bool read_whole(HANDLE file, size_t size, Buffer *contents) {
  char *bytes = malloc(size + 1);
  if (!bytes) return false;
  DWORD count = 0;
  for (size_t done = 0; done < size; done += count) {
    if (!ReadFile(file, bytes + done, (DWORD)min(size - done, LARGEST_TRANSFER), &count, NULL) || count == 0) {
      free(bytes);
      return false;
    }
  }
  bytes[size] = 0;
  *contents = (Buffer){bytes, size};
  return true;
}

/* Trust is judged on the open file, so that it cannot be swapped in between. */
static FileState read_file(const char *path, bool must_trust, Buffer *contents) {
  *contents = (Buffer){0};
  HANDLE file = file_open(path, GENERIC_READ, OPEN_EXISTING, 0);
  if (file == INVALID_HANDLE_VALUE) return state_after_error();
  LARGE_INTEGER size;
  FileState state = FILE_UNREADABLE;
  if (GetFileType(file) == FILE_TYPE_DISK && GetFileSizeEx(file, &size)) {
    if (must_trust && !handle_is_trusted(file))
      state = FILE_UNTRUSTED;
    else if (read_whole(file, (size_t)size.QuadPart, contents))
      state = FILE_OK;
  }
  CloseHandle(file);
  return state;
}

FileState file_read(const char *path, Buffer *contents) { return read_file(path, false, contents); }
FileState file_read_trusted(const char *path, Buffer *contents) { return read_file(path, true, contents); }

bool file_append(const char *path, Buffer contents) {
  HANDLE file = contents.size <= MAXDWORD ? file_open(path, FILE_APPEND_DATA, OPEN_ALWAYS, 0) : INVALID_HANDLE_VALUE;
  if (file == INVALID_HANDLE_VALUE) return false;
  DWORD count = 0;
  bool is_whole = WriteFile(file, contents.bytes, (DWORD)contents.size, &count, NULL) && count == contents.size;
  return CloseHandle(file) && is_whole;
}

FILE *file_open_to_append(const char *path) {
  HANDLE file = file_open(path, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, OPEN_ALWAYS, 0);
  int descriptor = file == INVALID_HANDLE_VALUE ? -1 : _open_osfhandle((intptr_t)file, _O_APPEND | _O_NOINHERIT);
  return descriptor < 0 ? NULL : _fdopen(descriptor, "ab");
}

static int compare_names(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

/* Gives the number of names. */
static size_t read_names(HANDLE search, WIN32_FIND_DATAW *entry, char ***names) {
  size_t count = 0;
  do {
    char name[PATH_SIZE];
    if (entry->cFileName[0] == '.' || !narrow(name, sizeof name, entry->cFileName)) continue;
    char **longer = realloc(*names, (count + 1) * sizeof *longer);
    if (!longer) break;
    *names = longer;
    longer[count] = _strdup(name);
    if (longer[count]) count++;
  } while (FindNextFileW(search, entry));
  return count;
}

void directory_list(const char *path, void (*visit)(const char *name, void *data), void *data) {
  char pattern[PATH_SIZE];
  wchar_t native[PATH_SIZE];
  WIN32_FIND_DATAW entry;
  if (!format_path(pattern, "%s/*", path) || !path_to_native(native, pattern)) return;
  HANDLE search = FindFirstFileW(native, &entry);
  if (search == INVALID_HANDLE_VALUE) return;
  char **names = NULL;
  size_t count = read_names(search, &entry, &names);
  FindClose(search);
  if (count > 0) qsort(names, count, sizeof *names, compare_names);
  for (size_t i = 0; i < count; i++) {
    visit(names[i], data);
    free(names[i]);
  }
  free(names);
}

bool directory_create(const char *path) {
  wchar_t native[PATH_SIZE];
  char parent[PATH_SIZE];
  if (!path_to_native(native, path)) return false;
  if (CreateDirectoryW(native, NULL)) return true;
  if (GetLastError() != ERROR_PATH_NOT_FOUND || !path_from_native(parent, native) || !path_to_parent(parent))
    return false;
  /* "C:" alone would mean that drive's current directory. */
  if (strchr(parent, '/')) directory_create(parent);
  return CreateDirectoryW(native, NULL);
}

Lease *lease_take(const char *path, uint64_t offset) {
  HANDLE file = file_open(path, GENERIC_READ, OPEN_ALWAYS, 0);
  if (file == INVALID_HANDLE_VALUE) return NULL;
  OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
  if (LockFileEx(file, LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place)) return file;
  CloseHandle(file);
  return NULL;
}

void lease_release(Lease *lease) {
  if (lease) CloseHandle(lease);
}
