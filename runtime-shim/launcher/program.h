/* What our programs share. */
#pragma once

#include "support/windows/command_line.h"

/* The last two are a shell's. */
enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Each program defines it. */
extern const char program_name[];

PRINTF_LIKE(2) _Noreturn void fail(int status, const char *format, ...);

/* A file's path from the directory of this program. Returns `path`. */
const char *own_file(char path[PATH_SIZE], const char *relative);

void set_variable(const char *name, const char *value);

/* Starts a program, suspended, with this one's streams and window settings. `name` is for messages. */
PROCESS_INFORMATION start_in_our_place(const char *name, wchar_t *line);

/* Lets it run, and ends with its status. It hears Ctrl-C itself, and ends if this process is killed. */
_Noreturn void end_with(PROCESS_INFORMATION child);
