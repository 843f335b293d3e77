#include "launcher/program.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void print_output_line(const char *line) {
  puts(line);
  fflush(stdout);
}

const char *last_error_text(char text[PATH_SIZE]) {
  format_path(text, "%s", strerror(errno));
  text[0] = (char)tolower((unsigned char)text[0]);
  return text;
}

Arguments arguments_of(char **argv) { return argv[0] ? argv + 1 : argv; }

const char *arguments_take(Arguments *arguments) { return **arguments ? *(*arguments)++ : NULL; }

/* Our programs lie in build/bin/, whatever link they were started through. */
static bool find_build(char directory[PATH_SIZE]) {
  const char *chosen = setting("ZLUDA_NATIVE_DIR");
  if (chosen) return path_resolve(directory, chosen) || format_path(directory, "%s", chosen);
  return path_of_executable(directory) && path_to_parent(directory) && path_to_parent(directory);
}

const char *native_path(char path[PATH_SIZE], const char *relative) {
  char directory[PATH_SIZE];
  if (!find_build(directory) || !format_path(path, "%s/%s", directory, relative))
    fail(EXIT_USAGE, "cannot find its own folder; mount /proc, or name the folder build/ in ZLUDA_NATIVE_DIR");
  return path;
}

bool is_regular_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_make_absolute(char path[PATH_SIZE], const char *given) {
  char directory[PATH_SIZE];
  if (given[0] == '/') return format_path(path, "%s", given);
  return getcwd(directory, sizeof directory) && format_path(path, "%s/%s", directory, given);
}

/* An environment may hold a name twice. setenv would change the first, and the loader reads the last. */
void set_variable(const char *name, const char *value) {
  if (unsetenv(name) != 0 || setenv(name, value, true) != 0) fail(EXIT_USAGE, "cannot set %s", name);
}
