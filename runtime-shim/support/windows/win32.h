/* What the code for Windows shares among itself. */
#pragma once

#include "support/text.h"

#define WIN32_LEAN_AND_MEAN
#include <wchar.h>
#include <windows.h>

/* The most that a command line or an environment variable holds. */
#define LONGEST_TEXT 32768

/* Text that is not UTF-8 is taken to be in the system's code page, as a program's paths mostly are. */
bool widen(wchar_t *wide, size_t capacity, const char *text);
bool narrow(char *text, size_t capacity, const wchar_t *wide);

/* Absolute, with backslashes, and in the form that lifts the limit of 260 characters where that is needed. */
bool path_to_native(wchar_t native[PATH_SIZE], const char *path);
bool path_from_native(char path[PATH_SIZE], const wchar_t *native);
bool path_is_absolute(const char *path);

/* Calls `find` with each directory of the PATH, until it gives true. */
typedef bool (*FileFinder)(char path[PATH_SIZE], const char *directory, const char *name);
bool search_path(char path[PATH_SIZE], const char *name, FileFinder find);

/* Lets others write, rename and delete it meanwhile. */
HANDLE file_open(const char *path, DWORD access, DWORD disposition, DWORD flags);
bool handle_is_trusted(HANDLE file);

/* The system's words for an error code. Returns `text`. */
const char *error_text(char text[PATH_SIZE], DWORD error);

/* A console gets Unicode, and anything else UTF-8. `stream` is as for GetStdHandle. */
void print_line(DWORD stream, const char *line);

/* While paused, this thread's DLLs and child processes are left alone by the launcher's hooks, if there are any. */
#define REDIRECT_LIBRARY "zluda_redirect.dll"
void redirect_pause(bool is_paused);

/* Makes a process, though not its children, end when the handle is closed or this process ends. */
HANDLE tie_to_this_process(HANDLE process);
