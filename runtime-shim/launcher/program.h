/* What our programs share. linux/program.c and windows/program.c define all of it but `fail` and `built_file`. */
#pragma once

#include "support/text.h"

/* The last two are a shell's. */
enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

#ifdef _WIN32
/* What is left of the command line. */
typedef const wchar_t *Arguments;
#define SHIM_FOLDER ""
#define LAUNCHER_FILE "zluda.exe"
#define PACKAGE_FOLDER "../../"
#define SHOWN_SEPARATOR '\\'
#define BUILD_ADVICE "install the package again"
#else
typedef char **Arguments;
#define SHIM_FOLDER "shim/"
#define LAUNCHER_FILE "bin/zluda"
#define PACKAGE_FOLDER "../"
#define SHOWN_SEPARATOR '/'
#define BUILD_ADVICE "with a C compiler installed, run \"npm run build\" in the checkout, or install the package again"
#endif

/* Each program defines it. */
extern const char program_name[];

PRINTF_LIKE(2) _Noreturn void fail(int status, const char *format, ...);
void print_output_line(const char *line);

/* The system's words for why its latest call failed. Returns `text`. */
const char *last_error_text(char text[PATH_SIZE]);

/* Those that follow the program's own name. */
Arguments arguments_of(char **argv);

/* The next one, which lasts as long as the process, or null at the end. */
const char *arguments_take(Arguments *arguments);

/* The full path of a file under build/, or under build/windows/ on Windows. Returns `path`. */
const char *native_path(char path[PATH_SIZE], const char *relative);

/* The same, but ends the process if the file is missing. */
const char *built_file(char path[PATH_SIZE], const char *relative);

bool is_regular_file(const char *path);

/* Follows no link, since /dev/fd/3 may lead to a pipe that has no other name. */
bool path_make_absolute(char path[PATH_SIZE], const char *given);

void set_variable(const char *name, const char *value);
