#include "support/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

typedef struct Mention {
  struct Mention *next;
  char text[];
} Mention;

bool is_first_mention(const char *text) {
  static Lock lock = LOCK_INITIALIZER;
  static Mention *mentions;
  lock_acquire(&lock);
  Mention **place = &mentions;
  while (*place && strcmp((*place)->text, text) != 0) place = &(*place)->next;
  bool is_first = !*place;
  size_t size = strlen(text) + 1;
  if (is_first) *place = calloc(1, sizeof(Mention) + size);
  if (is_first && *place) memcpy((*place)->text, text, size);
  lock_release(&lock);
  return is_first;
}
