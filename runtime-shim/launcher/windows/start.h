/* Windows has no exec, so a program that stands for another starts it and waits. */
#pragma once

#include "launcher/program.h"
#include "support/windows/command_line.h"

/* Starts a program, suspended, with this one's streams and window settings. `name` is for messages. */
PROCESS_INFORMATION start_in_our_place(const char *name, wchar_t *line);

/* Lets it run, and ends with its status. It hears Ctrl-C itself, and ends if this process is killed. */
_Noreturn void end_with(PROCESS_INFORMATION child);
