/* Backslashes are plain, except before a quotation mark: there each pair means one, and an odd one escapes the mark. */
#include "support/windows/command_line.h"

#define BLANKS L" \t"

bool command_line_add(wchar_t line[LONGEST_TEXT], const char *word) {
  wchar_t wide[PATH_SIZE];
  wchar_t *out = line + wcslen(line);
  if (!widen(wide, PATH_SIZE, word) || (size_t)(out - line) + 2 * wcslen(wide) + sizeof " ''" > LONGEST_TEXT)
    return false;
  if (out > line) *out++ = ' ';
  *out++ = '"';
  for (const wchar_t *c = wide; *c; c++) {
    wchar_t after_backslashes = c[wcsspn(c, L"\\")];
    if (after_backslashes == '"' || after_backslashes == 0) *out++ = '\\';
    *out++ = *c;
  }
  *out++ = '"';
  *out = 0;
  return true;
}

/* In the program's own name, nothing is escaped. */
const wchar_t *command_line_arguments(void) {
  const wchar_t *c = GetCommandLineW();
  for (bool is_quoted = false; *c && (is_quoted || !wcschr(BLANKS, *c)); c++) is_quoted ^= *c == '"';
  return c + wcsspn(c, BLANKS);
}

bool command_line_take(const wchar_t **rest, char word[PATH_SIZE]) {
  wchar_t wide[PATH_SIZE];
  size_t length = 0;
  const wchar_t *c = *rest;
  for (bool is_quoted = false; *c && (is_quoted || !wcschr(BLANKS, *c)); c++) {
    bool escapes = *c == '\\' ? c[wcsspn(c, L"\\")] == '"' : *c == '"' && is_quoted && c[1] == '"';
    if (length == PATH_SIZE - 1) return false;
    if (escapes)
      wide[length++] = *++c;
    else if (*c == '"')
      is_quoted = !is_quoted;
    else
      wide[length++] = *c;
  }
  wide[length] = 0;
  *rest = c + wcsspn(c, BLANKS);
  return narrow(word, PATH_SIZE, wide);
}
