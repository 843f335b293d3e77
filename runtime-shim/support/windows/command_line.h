/* A Windows program gets one line, and by convention splits it as Microsoft's C library does. */
#pragma once

#include "support/windows/win32.h"

/* Adds a word to a line. False if it does not fit. */
bool command_line_add(wchar_t line[LONGEST_TEXT], const char *word);

/* This process's line from its first argument on. */
const wchar_t *command_line_arguments(void);

/* Reads a word, and moves `rest` to the next. False if it does not fit. */
bool command_line_take(const wchar_t **rest, char word[PATH_SIZE]);
