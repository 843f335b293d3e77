/* Our paths are C:/folder/file and //server/share/file. */
#include "support/windows/win32.h"

#include <ctype.h>
#include <string.h>

#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC\\"
#define LENGTH_OF(literal) (COUNT_OF(literal) - 1)
/* A directory must leave room for a name of 8.3 characters. */
#define LONGEST_PLAIN_PATH (MAX_PATH - 13)

static bool is_separator(char c) { return c == '/' || c == '\\'; }

bool path_is_absolute(const char *path) {
  return (isalpha((unsigned char)path[0]) && path[1] == ':' && is_separator(path[2])) ||
         (is_separator(path[0]) && is_separator(path[1]));
}

bool path_to_native(wchar_t native[PATH_SIZE], const char *path) {
  wchar_t given[PATH_SIZE];
  if (!widen(given, PATH_SIZE, path)) return false;
  DWORD length = GetFullPathNameW(given, PATH_SIZE, native, NULL);
  if (length == 0 || length + LENGTH_OF(LONG_SHARE_PREFIX) >= PATH_SIZE) return false;
  if (length <= LONGEST_PLAIN_PATH || wcsncmp(native, LONG_PREFIX, LENGTH_OF(LONG_PREFIX)) == 0) return true;
  bool is_share = native[0] == '\\';
  const wchar_t *prefix = is_share ? LONG_SHARE_PREFIX : LONG_PREFIX;
  const wchar_t *rest = is_share ? native + 2 : native;
  wmemmove(native + wcslen(prefix), rest, wcslen(rest) + 1);
  wmemcpy(native, prefix, wcslen(prefix));
  return true;
}

bool path_from_native(char path[PATH_SIZE], const wchar_t *native) {
  bool is_share = wcsncmp(native, LONG_SHARE_PREFIX, LENGTH_OF(LONG_SHARE_PREFIX)) == 0;
  if (is_share)
    native += LENGTH_OF(LONG_SHARE_PREFIX) - 2;
  else if (wcsncmp(native, LONG_PREFIX, LENGTH_OF(LONG_PREFIX)) == 0)
    native += LENGTH_OF(LONG_PREFIX);
  if (!narrow(path, PATH_SIZE, native)) return false;
  if (is_share) path[0] = '/';
  for (char *slash = path; (slash = strchr(slash, '\\'));) *slash = '/';
  return true;
}

/* Above a share there is nothing, and looking there would ask the network for a host. */
bool path_to_parent(char *path) {
  const char *end_of_server = strncmp(path, "//", 2) == 0 ? strchr(path + 2, '/') : NULL;
  char *slash = strrchr(path, '/');
  if (!slash || slash == end_of_server) return false;
  *slash = 0;
  return true;
}

bool path_resolve(char path[PATH_SIZE], const char *given) {
  HANDLE file = given[0] ? file_open(given, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS) : INVALID_HANDLE_VALUE;
  if (file == INVALID_HANDLE_VALUE) return false;
  wchar_t native[PATH_SIZE];
  DWORD length = GetFinalPathNameByHandleW(file, native, PATH_SIZE, 0);
  CloseHandle(file);
  /* Some RAM disks and network file systems cannot say. */
  return ((length > 0 && length < PATH_SIZE) || path_to_native(native, given)) && path_from_native(path, native);
}

static bool path_of_module(char path[PATH_SIZE], HMODULE module) {
  wchar_t native[PATH_SIZE];
  char loaded_as[PATH_SIZE];
  DWORD length = GetModuleFileNameW(module, native, PATH_SIZE);
  return length > 0 && length < PATH_SIZE && path_from_native(loaded_as, native) && path_resolve(path, loaded_as);
}

bool path_of_executable(char path[PATH_SIZE]) { return path_of_module(path, NULL); }

/* A buffer that is filled at run time does not count. */
bool path_of_binary_holding(char path[PATH_SIZE], const void *address) {
  HMODULE module = NULL;
  DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  if (!address || !GetModuleHandleExW(flags, address, &module)) return false;
  const char *base = (const char *)module;
  const IMAGE_NT_HEADERS *headers = (const IMAGE_NT_HEADERS *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
  const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
  for (int i = 0; i < headers->FileHeader.NumberOfSections; i++, section++) {
    if ((uintptr_t)address - (uintptr_t)base - section->VirtualAddress < section->SizeOfRawData)
      return path_of_module(path, module);
  }
  return false;
}

static bool path_under_setting(char path[PATH_SIZE], const char *name, const char *below) {
  const char *base = setting(name);
  wchar_t native[PATH_SIZE];
  return base && path_is_absolute(base) && format_path(path, "%s/%s", base, below) && path_to_native(native, path) &&
         path_from_native(path, native);
}

bool path_of_user_cache(char path[PATH_SIZE]) {
  return path_under_setting(path, "XDG_CACHE_HOME", "zluda_precompile") ||
         path_under_setting(path, "LOCALAPPDATA", "zluda_precompile") ||
         path_under_setting(path, "USERPROFILE", "AppData/Local/zluda_precompile");
}
