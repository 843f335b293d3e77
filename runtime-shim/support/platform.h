/* Everything that differs between operating systems. Text is UTF-8, and paths that are given out have forward slashes.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Each defines EXPORT, PATH_LIST_SEPARATOR, the names of libraries, the advice that messages give, and:
     Lock, LOCK_INITIALIZER, lock_acquire, lock_release
     Condition, CONDITION_INITIALIZER, condition_wait, condition_broadcast
     cancellation_pause, cancellation_resume: between them, the thread cannot be cancelled
     Once, ONCE_INITIALIZER, run_once
     aligned_allocate, aligned_release
     process_is_ending: whether libraries may have shut down that our own exit handlers have yet to hear of */
#ifdef _WIN32
#include "support/windows/basics.h"
#else
#include "support/posix.h"
#endif

#define PATH_SIZE 4096

/* A macro's number as a string literal. */
#define DIGITS_OF(number) QUOTED(number)
#define QUOTED(text) #text

uint32_t process_id(void);
uint32_t thread_id(void);
void in_forked_child(void (*function)(void));

/* A thread that nobody joins, and that takes none of the program's signals. */
bool thread_start(void (*function)(void *), void *data);

/* Never goes back. */
uint64_t clock_milliseconds(void);

/* Takes exactly these addresses, if they are free, with no memory behind them. Never on Windows, where a GPU's
   addresses are not the process's. */
bool addresses_claim(void *start, size_t size);
void addresses_release(void *start, size_t size);

/* An environment variable, or null if it is unset or empty. */
const char *setting(const char *name);

/* Whether an environment variable is set, even to nothing. */
bool variable_exists(const char *name);

/* Null unsets it. */
void variable_assign(const char *name, const char *value);

/* The text as one word of a shell command. Returns `word`. */
const char *shell_quote(char word[PATH_SIZE], const char *text);

void print_error_line(const char *line);

/* Whether standard error is a terminal that takes escape sequences, and is not another job's for now. */
bool has_terminal(void);
void terminal_write(const char *text);

typedef void (*AnyFunction)(void);

/* Null on failure, when shared_library_error() says why. */
void *shared_library_open(const char *name);
const char *shared_library_error(void);
AnyFunction shared_library_function(void *library, const char *name);
/* The same, or else a function of a library that this one was linked with. */
AnyFunction shared_library_import(void *library, const char *name);

/* Visits the path by which each library of the process was loaded. `visit` must not load one. */
void shared_libraries_list(void (*visit)(const char *path));

/* Opens the first of `names` that ROCm's installation has. If one is there but does not load, `why` gets the cause. */
void *rocm_library_open(const char *const *names, size_t count, char why[PATH_SIZE]);

/* Removes the last component of an absolute path, unless only the root is left. That keeps no closing slash. */
bool path_to_parent(char *path);

/* Each fills `path` with an absolute path, or returns false. */
bool path_of_executable(char path[PATH_SIZE]);
bool path_of_binary_holding(char path[PATH_SIZE], const void *address);
bool path_of_user_cache(char path[PATH_SIZE]);
bool path_resolve(char path[PATH_SIZE], const char *given);

typedef enum { FILE_MISSING, FILE_UNREADABLE, FILE_UNTRUSTED, FILE_OK } FileState;

/* Owned by the caller, and followed by a NUL that `size` does not count. */
typedef struct {
  char *bytes;
  size_t size;
} Buffer;

/* A file or directory is untrusted if an ordinary user other than the current one could have written it. */
FileState directory_state(const char *path);
bool file_is_trusted(const char *path);
FileState file_read(const char *path, Buffer *contents);
FileState file_read_trusted(const char *path, Buffer *contents);

/* In one piece, even where other processes do the same. Makes the file if need be. */
bool file_append(const char *path, Buffer contents);

/* A shared lock on one byte of a file, which is made if need be. It lasts until it is released or the process ends.
   Null if it cannot be had. */
typedef struct Lease Lease;
Lease *lease_take(const char *path, uint64_t offset);
void lease_release(Lease *lease);

/* No child process inherits it. */
FILE *file_open_to_append(const char *path);

void directory_list(const char *path, void (*visit)(const char *name, void *data), void *data);

/* Makes the parents as needed. False if the directory could not be made, or was there already. */
bool directory_create(const char *path);
