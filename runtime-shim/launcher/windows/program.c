#include "launcher/program.h"
#include "support/windows/command_line.h"

#include <string.h>

void print_output_line(const char *line) { print_line(STD_OUTPUT_HANDLE, line); }

const char *last_error_text(char text[PATH_SIZE]) { return error_text(text, GetLastError()); }

/* argv is in the system's code page, which cannot spell every name. */
Arguments arguments_of(char **argv) {
  (void)argv;
  return command_line_arguments();
}

const char *arguments_take(Arguments *arguments) {
  char word[PATH_SIZE];
  if (!**arguments) return NULL;
  if (!command_line_take(arguments, word)) fail(EXIT_USAGE, "an argument is longer than %d bytes", PATH_SIZE - 1);
  const char *copy = _strdup(word);
  if (!copy) fail(EXIT_USAGE, "out of memory");
  return copy;
}

const char *native_path(char path[PATH_SIZE], const char *relative) {
  char directory[PATH_SIZE];
  wchar_t native[PATH_SIZE];
  if (path_of_executable(directory) && path_to_parent(directory) && format_path(path, "%s/%s", directory, relative) &&
      path_to_native(native, path) && narrow(path, PATH_SIZE, native)) {
    return path;
  }
  fail(EXIT_USAGE, "cannot find its own folder; move it to a shorter path");
}

bool is_regular_file(const char *path) {
  wchar_t native[PATH_SIZE];
  DWORD attributes = path_to_native(native, path) ? GetFileAttributesW(native) : INVALID_FILE_ATTRIBUTES;
  return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool path_make_absolute(char path[PATH_SIZE], const char *given) {
  wchar_t native[PATH_SIZE];
  return path_to_native(native, given) && path_from_native(path, native);
}

void set_variable(const char *name, const char *value) {
  wchar_t wide_name[MAX_PATH], wide_value[PATH_SIZE];
  if (!widen(wide_name, MAX_PATH, name) || !widen(wide_value, PATH_SIZE, value) ||
      !SetEnvironmentVariableW(wide_name, wide_value)) {
    fail(EXIT_USAGE, "cannot set %s", name);
  }
}
