#include "store/profile.h"
#include "store/sha256.h"
#include "support/log.h"
#include "support/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADER "profile version=1\n"
#define KERNEL_START "kernel module=%s name="
#define ESCAPE_SIZE 3

static Buffer profile_text(const char *key, const char *kernel, bool with_header) {
  char *text = malloc(sizeof HEADER + sizeof KERNEL_START + DIGEST_SIZE + ESCAPE_SIZE * strlen(kernel));
  if (!text) return (Buffer){0};
  char *end = text + sprintf(text, "%s", with_header ? HEADER : "");
  end += sprintf(end, KERNEL_START, key);
  for (const unsigned char *c = (const unsigned char *)kernel; *c; c++) {
    end += sprintf(end, *c <= ' ' || *c > '~' || *c == '%' ? "%%%02X" : "%c", *c);
  }
  end += sprintf(end, "\n");
  return (Buffer){text, (size_t)(end - text)};
}

/* Each line is written at once and in one piece, so a crash loses nothing and processes can share the file. */
void profile_record(const char *key, const char *kernel) {
  static bool has_started, has_complained;
  const char *path = setting("ZLUDA_RECORD");
  if (!path || process_is_privileged()) return;
  Buffer text = profile_text(key, kernel, !has_started);
  if (text.bytes && file_append(path, text)) {
    has_started = true;
  } else if (!has_complained) {
    has_complained = true;
    log_line("cannot write the profile %s, so kernels will be missing from it", path);
  }
  free(text.bytes);
}
