/* Loading DLLs, never from the current directory or the PATH. */
#include "support/windows/win32.h"

#include <psapi.h>
#include <string.h>

/* Far more than a process has. */
#define MOST_LIBRARIES 4096

static _Thread_local char last_error[PATH_SIZE];

/* Programs unload the driver while its threads' state and its callbacks live on. */
__attribute__((constructor)) static void stay_loaded(void) {
  HMODULE self = NULL;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, (void *)stay_loaded,
                     &self);
}

void redirect_pause(bool is_paused) {
  HMODULE hooks = GetModuleHandleW(L"" REDIRECT_LIBRARY);
  AnyFunction pause = hooks ? shared_library_function(hooks, "zluda_redirect_pause") : NULL;
  if (pause) ((void (*)(bool))pause)(is_paused);
}

/* The system would otherwise show a dialog about a damaged DLL, and wait. */
static HMODULE load_quietly(const wchar_t *name, DWORD flags, DWORD *error) {
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
  HMODULE library = LoadLibraryExW(name, NULL, flags);
  *error = GetLastError();
  SetThreadErrorMode(mode, NULL);
  return library;
}

/* A bare name gives what the program would get, from beside it or System32. A path gives that very file, whose imports
   are sought beside it and in System32. */
void *shared_library_open(const char *name) {
  wchar_t native[PATH_SIZE];
  char cause[PATH_SIZE];
  bool is_path = strpbrk(name, "/\\") != NULL;
  DWORD first = is_path ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : LOAD_LIBRARY_SEARCH_APPLICATION_DIR;
  DWORD error = ERROR_INVALID_NAME;
  bool is_named = is_path ? path_to_native(native, name) : widen(native, PATH_SIZE, name);
  redirect_pause(is_path);
  HMODULE library = is_named ? load_quietly(native, first | LOAD_LIBRARY_SEARCH_SYSTEM32, &error) : NULL;
  redirect_pause(false);
  last_error[0] = 0;
  if (library) return library;
  bool lacks_import = is_path && error == ERROR_MOD_NOT_FOUND && GetFileAttributesW(native) != INVALID_FILE_ATTRIBUTES;
  format_path(last_error, "%s: %s", name, lacks_import ? "a DLL that it needs is missing" : error_text(cause, error));
  return NULL;
}

const char *shared_library_error(void) { return last_error[0] ? last_error : NULL; }

AnyFunction shared_library_function(void *library, const char *name) {
  return (AnyFunction)GetProcAddress(library, name);
}

/* Unlike dlsym, GetProcAddress does not look in what a DLL imports. */
AnyFunction shared_library_import(void *library, const char *name) {
  const char *base = library;
  const IMAGE_NT_HEADERS *headers = (const void *)(base + ((const IMAGE_DOS_HEADER *)library)->e_lfanew);
  DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  AnyFunction function = shared_library_function(library, name);
  for (const IMAGE_IMPORT_DESCRIPTOR *row = (const void *)(base + table); table && !function && row->Name; row++) {
    HMODULE imported = GetModuleHandleA(base + row->Name);
    if (imported) function = shared_library_function(imported, name);
  }
  return function;
}

void shared_libraries_list(void (*visit)(const char *path)) {
  HMODULE libraries[MOST_LIBRARIES];
  DWORD size = 0;
  if (!K32EnumProcessModules(GetCurrentProcess(), libraries, sizeof libraries, &size)) return;
  for (size_t i = 0; i < size / sizeof(HMODULE) && i < MOST_LIBRARIES; i++) {
    wchar_t native[PATH_SIZE];
    char path[PATH_SIZE];
    DWORD length = GetModuleFileNameW(libraries[i], native, PATH_SIZE);
    if (length > 0 && length < PATH_SIZE && path_from_native(path, native)) visit(path);
  }
}

static void *open_in(const char *directory, const char *const *names, size_t count, char why[PATH_SIZE]) {
  for (size_t i = 0; i < count; i++) {
    char wanted[PATH_SIZE], path[PATH_SIZE];
    if (!format_path(wanted, "%s\\%s", directory, names[i]) || !path_resolve(path, wanted)) continue;
    void *library = shared_library_open(wanted);
    if (library) return library;
    if (!why[0]) format_path(why, "%s", last_error);
  }
  return NULL;
}

void *rocm_library_open(const char *const *names, size_t count, char why[PATH_SIZE]) {
  char directory[PATH_SIZE];
  wchar_t system[PATH_SIZE];
  const char *chosen = setting("HIP_PATH");
  why[0] = 0;
  if (chosen && !path_is_absolute(chosen)) {
    format_path(why, "HIP_PATH is %s, which is not a full path", chosen);
    return NULL;
  }
  void *library = chosen && format_path(directory, "%s\\bin", chosen) ? open_in(directory, names, count, why) : NULL;
  /* Falling back from a broken installation that was asked for would hide the fault. */
  if (library || why[0]) return library;
  return GetSystemDirectoryW(system, PATH_SIZE) && narrow(directory, PATH_SIZE, system)
             ? open_in(directory, names, count, why)
             : NULL;
}
