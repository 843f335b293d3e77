#include "store/wait_display.h"
#include "support/text.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define QUIET_MILLISECONDS 1000
#define REDRAW_MILLISECONDS 100
#define LONGEST_NAME 60

/* The program may be in the middle of a line, so the text goes after the cursor, which stays where it is. With
   wrapping off, it never reaches another line. */
#define ERASE "\x1b[K"
#define BEFORE                                                                                                         \
  "\x1b"                                                                                                               \
  "7\x1b[?7l" ERASE
#define AFTER                                                                                                          \
  "\x1b[?7h\x1b"                                                                                                       \
  "8"

static _Atomic uint64_t wait_start;
static atomic_uint kernels_done;
static uint64_t last_end;
static int misses;

void wait_display_begin(void) {
  uint64_t now = clock_milliseconds();
  if (misses++ == 0 && (!last_end || now - last_end > QUIET_MILLISECONDS)) wait_start = now;
}

void wait_display_end(bool has_compiled_kernel) {
  misses--;
  kernels_done += has_compiled_kernel;
  last_end = clock_milliseconds();
}

/* Of a mangled name, the function's own part. Each part follows its length. */
static void plain_name(char name[LONGEST_NAME], const char *kernel) {
  size_t length = strlen(kernel);
  const char *next = strncmp(kernel, "_Z", 2) == 0 ? kernel + 2 + strspn(kernel + 2, "NL") : "";
  for (char *part = NULL; isdigit((unsigned char)*next); next = kernel + length) {
    size_t stated = strtoul(next, &part, 10);
    kernel = part;
    length = strnlen(part, stated);
  }
  snprintf(name, LONGEST_NAME, "%.*s", (int)length, kernel);
  make_printable(name);
}

static void show(const char *kernel, uint64_t milliseconds) {
  char name[LONGEST_NAME], text[PATH_SIZE];
  plain_name(name, kernel ? kernel : "a module");
  unsigned done = kernels_done;
  format_path(text, BEFORE "zluda: %u kernel%s done, %u s; %s %s" AFTER, done, done == 1 ? "" : "s",
              (unsigned)(milliseconds / 1000), kernel ? "compiling" : "reading", name);
  terminal_write(text);
}

void wait_display_until_ready(Coprocess *compiler, const char *kernel) {
  if (!has_terminal()) return;
  bool is_shown = false;
  do {
    uint64_t waited = clock_milliseconds() - wait_start;
    is_shown |= waited > QUIET_MILLISECONDS;
    if (is_shown) show(kernel, waited);
  } while (!coprocess_poll(compiler, REDRAW_MILLISECONDS));
  if (is_shown) terminal_write(ERASE);
}
