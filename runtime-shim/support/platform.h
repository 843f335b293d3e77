/* Everything that differs between operating systems. Paths are UTF-8 with forward slashes. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define PATH_SIZE 4096
#define PATH_LIST_SEPARATOR ':'

typedef pthread_mutex_t Lock;
#define LOCK_INITIALIZER PTHREAD_MUTEX_INITIALIZER
static inline void lock_acquire(Lock *lock) { pthread_mutex_lock(lock); }
static inline void lock_release(Lock *lock) { pthread_mutex_unlock(lock); }

typedef pthread_once_t Once;
#define ONCE_INITIALIZER PTHREAD_ONCE_INIT
static inline void run_once(Once *once, void (*function)(void)) { pthread_once(once, function); }

uint32_t process_id(void);
uint32_t thread_id(void);
void in_forked_child(void (*function)(void));

typedef void (*AnyFunction)(void);

/* Null on failure, when shared_library_error() says why. */
void *shared_library_open(const char *name);
const char *shared_library_error(void);
AnyFunction shared_library_function(void *library, const char *name);

/* The names that HIP's library has, newest first, and the directory where it is usually installed. */
extern const char *const hip_library_names[3];
extern const char hip_usual_directory[];
extern const char lz4_library_name[], zstd_library_name[];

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

void directory_list(const char *path, void (*visit)(const char *name, void *data), void *data);

/* Makes the parents as needed. False if the directory could not be made, or was there already. */
bool directory_create(const char *path);
