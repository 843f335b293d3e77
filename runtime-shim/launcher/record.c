#include "launcher/record.h"
#include "launcher/program.h"

#include <stdlib.h>
#include <string.h>

#define HEADER_WORD "profile"
#define VERSION_FIELD "version=1"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Whether the first line that is neither blank nor a comment is the header. Cuts the text into words. */
static bool starts_with_header(char *text) {
  if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) text += strlen(BYTE_ORDER_MARK);
  while (*(text += strspn(text, " \t\r\n")) == '#') text += strcspn(text, "\r\n");
  text[strcspn(text, "\r\n")] = 0;
  const char *word = strtok(text, " \t");
  if (!word || strcmp(word, HEADER_WORD) != 0) return false;
  while (word && strcmp(word, VERSION_FIELD) != 0) word = strtok(NULL, " \t");
  return word != NULL;
}

/* What the file lacks before a kernel's line can follow. */
static char *missing_start(const char *file) {
  Buffer text = {0};
  if (is_regular_file(file) && file_read(file, &text) != FILE_OK)
    fail(EXIT_USAGE, "cannot record to %s: it cannot be read", file);
  char *missing = HEADER_WORD " " VERSION_FIELD "\n";
  if (text.size > 0) {
    missing = text.bytes[text.size - 1] == '\n' ? "" : "\n";
    if (!starts_with_header(text.bytes))
      fail(EXIT_USAGE, "cannot record to %s: this is not a profile of version 1, in UTF-8", file);
  }
  free(text.bytes);
  return missing;
}

void record_to(const char *file) {
  char path[PATH_SIZE], cause[PATH_SIZE];
  char *missing = missing_start(file);
  if (!file_append(file, (Buffer){missing, strlen(missing)}) || !path_make_absolute(path, file))
    fail(EXIT_USAGE, "cannot record to %s: %s", file, last_error_text(cause));
  set_variable("ZLUDA_RECORD", path);
}
