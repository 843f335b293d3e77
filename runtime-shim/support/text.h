#pragma once

#include "support/platform.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* False if the result does not fit. */
PRINTF_LIKE(2) bool format_path(char path[PATH_SIZE], const char *format, ...);

/* Removes the last component. False if there is none; the root directory is the empty string. */
bool path_to_parent(char *path);

/* An environment variable, or null if it is unset or empty. */
const char *setting(const char *name);

/* The text as one word of a shell command. Returns `word`. */
const char *shell_quote(char word[PATH_SIZE], const char *text);

/* Replaces control characters, so that text from a file stays on one line and cannot drive a terminal. */
void make_printable(char *text);
