/* The shim's messages: one line each on standard error. */
#pragma once

#include "support/text.h"

#define LINE_SIZE 8192

PRINTF_LIKE(1) void log_line(const char *format, ...);

/* Also receives each line, with the key of the module that it is about, or null. */
typedef void (*LogListener)(const char *key, const char *line);
void log_set_listener(LogListener listener);

void log_about_module(const char *key, const char *text);

/* For a message that is to be given once: true only the first time that it is asked about this text. */
bool is_first_mention(const char *text);
