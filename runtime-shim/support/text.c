#include "support/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool format_path(char path[PATH_SIZE], const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(path, PATH_SIZE, format, arguments);
  va_end(arguments);
  return length >= 0 && length < PATH_SIZE;
}

bool path_to_parent(char *path) {
  char *slash = strrchr(path, '/');
  if (slash) *slash = 0;
  return slash != NULL;
}

const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && value[0] ? value : NULL;
}

const char *shell_quote(char word[PATH_SIZE], const char *text) {
  bool plain = true;
  for (const char *c = text; *c; c++) plain = plain && (isalnum((unsigned char)*c) || strchr("_@%+=:,./-", *c));
  char *out = word;
  if (!plain) *out++ = '\'';
  for (const char *c = text; *c && out < word + PATH_SIZE - sizeof "'\\'''"; c++) {
    if (*c == '\'') {
      *out++ = '\'';
      *out++ = '\\';
      *out++ = '\'';
    }
    *out++ = *c;
  }
  if (!plain) *out++ = '\'';
  *out = 0;
  return word;
}

void make_printable(char *text) {
  for (; *text; text++) {
    if ((unsigned char)*text < ' ' || *text == 0x7f) *text = '?';
  }
}
