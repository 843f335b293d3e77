#include "launcher/program.h"
#include "support/log.h"

#include <stdarg.h>
#include <stdlib.h>

void fail(int status, const char *format, ...) {
  char line[LINE_SIZE];
  int length = snprintf(line, sizeof line, "%s: ", program_name);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + length, sizeof line - (size_t)length, format, arguments);
  va_end(arguments);
  make_printable(line);
  print_error_line(line);
  exit(status);
}

const char *built_file(char path[PATH_SIZE], const char *relative) {
  if (!is_regular_file(native_path(path, relative))) fail(EXIT_USAGE, "%s is missing; " BUILD_ADVICE, path);
  return path;
}
