/* The driver's log, as programs read it. Its entries are the shim's messages. */
#include "driver/driver.h"

#include <stdlib.h>
#include <string.h>

/* With these, the whole log fits in the 25,600 bytes that CUDA promises. */
#define ENTRIES 100
#define ENTRY_SIZE 255

typedef struct {
  void (*function)(void *data, int level, char *message, size_t length);
  void *data;
} Callback;

static _Atomic LogListener tracer;
static Lock lock = LOCK_INITIALIZER;
static char entries[ENTRIES][ENTRY_SIZE];
/* An iterator is the number of an entry. */
static _Atomic CUlogIterator next_entry;

static bool next_callback(size_t *cursor, Callback *copy) {
  lock_acquire(&lock);
  const Callback *callback = handle_next_object(cursor, HANDLE_LOG_CALLBACK, NULL);
  if (callback) *copy = *callback;
  lock_release(&lock);
  return callback != NULL;
}

static void add_entry(const char *key, const char *line) {
  LogListener listener = tracer;
  if (listener) listener(key, line);
  lock_acquire(&lock);
  snprintf(entries[next_entry++ % ENTRIES], ENTRY_SIZE, "%.*s\n", ENTRY_SIZE - (int)sizeof "\n", line);
  lock_release(&lock);
  Callback callback;
  for (size_t cursor = 0; next_callback(&cursor, &callback);) {
    char message[LINE_SIZE];
    snprintf(message, sizeof message, "%s", line);
    callback.function(callback.data, CU_LOG_LEVEL_ERROR, message, strlen(message));
  }
}

__attribute__((constructor)) static void listen_to_messages(void) { log_set_listener(add_entry); }

/* Lets the tracer put the shim's messages into its own log too. */
EXPORT void zluda_set_log_listener(LogListener listener) { tracer = listener; }

CUresult cuLogsRegisterCallback(CUlogsCallback function, void *data, CUlogsCallbackHandle *handle) {
  REQUIRE(function);
  Callback *callback = malloc(sizeof *callback);
  if (callback) *callback = (Callback){(__typeof__(callback->function))function, data};
  CUlogsCallbackHandle made = callback ? handle_create(HANDLE_LOG_CALLBACK, callback, NULL) : NULL;
  if (handle) *handle = made;
  if (made) return CUDA_SUCCESS;
  free(callback);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult unregister(CUlogsCallbackHandle handle) {
  Callback *callback = handle_object(handle, HANDLE_LOG_CALLBACK);
  REQUIRE(callback);
  handle_destroy(handle);
  free(callback);
  return CUDA_SUCCESS;
}

CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle handle) { return LOCKED(&lock, unregister(handle)); }

CUresult cuLogsCurrent(CUlogIterator *iterator, unsigned flags) {
  (void)flags;
  REQUIRE(iterator);
  *iterator = next_entry;
  return CUDA_SUCCESS;
}

/* Gives the newest entries that fit. */
static CUresult dump(CUlogIterator *iterator, char *buffer, size_t *size) {
  size_t room = *size - 1, length = 0;
  size_t wanted = smaller(smaller(next_entry - (iterator ? *iterator : 0), next_entry), ENTRIES);
  CUlogIterator first = next_entry;
  for (; next_entry - first < wanted && strlen(entries[(first - 1) % ENTRIES]) <= room; first--)
    room -= strlen(entries[(first - 1) % ENTRIES]);
  *buffer = 0;
  for (CUlogIterator i = first; i != next_entry; i++)
    length += (size_t)snprintf(buffer + length, *size - length, "%s", entries[i % ENTRIES]);
  *size = length;
  REQUIRE(length > 0 || wanted == 0);
  if (iterator) *iterator = next_entry;
  return CUDA_SUCCESS;
}

CUresult cuLogsDumpToMemory(CUlogIterator *iterator, char *buffer, size_t *size, unsigned flags) {
  (void)flags;
  REQUIRE(buffer && size && *size > 0);
  return LOCKED(&lock, dump(iterator, buffer, size));
}

CUresult cuLogsDumpToFile(CUlogIterator *iterator, const char *path, unsigned flags) {
  FILE *file = path ? file_open_to_append(path) : NULL;
  REQUIRE(file);
  char text[ENTRIES * ENTRY_SIZE];
  size_t size = sizeof text;
  bool is_written = cuLogsDumpToMemory(iterator, text, &size, flags) == CUDA_SUCCESS && fputs(text, file) >= 0;
  return fclose(file) == 0 && is_written ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}
