#include "support/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static _Atomic LogListener current_listener;

void log_set_listener(LogListener listener) { current_listener = listener; }

void log_about_module(const char *key, const char *text) {
  char line[LINE_SIZE];
  snprintf(line, sizeof line, "zluda: %s", text);
  make_printable(line);
  print_error_line(line);
  LogListener listener = current_listener;
  if (listener) listener(key, line);
}

void log_line(const char *format, ...) {
  char text[LINE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  log_about_module(NULL, text);
}
