/* Threads, the environment and messages. */
#include "support/windows/win32.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

__declspec(dllimport) BOOLEAN NTAPI RtlDllShutdownInProgress(void);

void lock_acquire(Lock *lock) { AcquireSRWLockExclusive((SRWLOCK *)lock); }
void lock_release(Lock *lock) { ReleaseSRWLockExclusive((SRWLOCK *)lock); }

void condition_wait(Condition *condition, Lock *lock) {
  SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock, INFINITE, 0);
}

void condition_broadcast(Condition *condition) { WakeAllConditionVariable((CONDITION_VARIABLE *)condition); }

static BOOL CALLBACK call_once(INIT_ONCE *once, void *function, void **context) {
  (void)once, (void)context;
  ((AnyFunction)function)();
  return TRUE;
}

void run_once(Once *once, void (*function)(void)) {
  InitOnceExecuteOnce((INIT_ONCE *)once, call_once, (void *)function, NULL);
}

uint32_t process_id(void) { return GetCurrentProcessId(); }
uint32_t thread_id(void) { return GetCurrentThreadId(); }
void in_forked_child(void (*function)(void)) { (void)function; }
uint64_t clock_milliseconds(void) { return GetTickCount64(); }

bool addresses_claim(void *start, size_t size) {
  (void)start, (void)size;
  return false;
}

void addresses_release(void *start, size_t size) { (void)start, (void)size; }

/* DLLs shut down newest first, so one that came between ours and HIP calls us when HIP and its threads are gone. */
bool process_is_ending(void) { return RtlDllShutdownInProgress(); }

bool widen(wchar_t *wide, size_t capacity, const char *text) {
  return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, (int)capacity) ||
         (GetLastError() == ERROR_NO_UNICODE_TRANSLATION &&
          MultiByteToWideChar(CP_ACP, 0, text, -1, wide, (int)capacity));
}

bool narrow(char *text, size_t capacity, const wchar_t *wide) {
  return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)capacity, NULL, NULL) != 0;
}

typedef struct Kept {
  struct Kept *next;
  char text[];
} Kept;

/* One lasting copy of each text. */
static const char *keep(const char *text) {
  static Lock lock = LOCK_INITIALIZER;
  static Kept *all;
  lock_acquire(&lock);
  Kept *kept = all;
  while (kept && strcmp(kept->text, text) != 0) kept = kept->next;
  if (!kept) {
    kept = malloc(sizeof *kept + strlen(text) + 1);
    if (kept) {
      memcpy(kept->text, text, strlen(text) + 1);
      kept->next = all;
      all = kept;
    }
  }
  lock_release(&lock);
  return kept ? kept->text : NULL;
}

/* Not getenv, which has the C library's own copy of the environment, in the system's code page. */
const char *setting(const char *name) {
  struct {
    wchar_t name[MAX_PATH], value[LONGEST_TEXT];
    char text[3 * LONGEST_TEXT];
  } *room = malloc(sizeof *room);
  bool is_set = room && widen(room->name, MAX_PATH, name) &&
                GetEnvironmentVariableW(room->name, room->value, LONGEST_TEXT) > 0 &&
                narrow(room->text, sizeof room->text, room->value);
  const char *value = is_set ? keep(room->text) : NULL;
  free(room);
  return value;
}

bool variable_exists(const char *name) { return GetEnvironmentVariableA(name, NULL, 0) > 0; }
void variable_assign(const char *name, const char *value) { SetEnvironmentVariableA(name, value); }

/* The words are paths, which cannot hold a quotation mark, and which some commands take only with backslashes. */
const char *shell_quote(char word[PATH_SIZE], const char *text) {
  bool plain = true;
  for (const char *c = text; *c; c++) plain = plain && (isalnum((unsigned char)*c) || strchr("_+:./-", *c));
  format_path(word, plain ? "%s" : "\"%s\"", text);
  for (char *slash = word; (slash = strchr(slash, '/'));) *slash = '\\';
  return word;
}

const char *error_text(char text[PATH_SIZE], DWORD error) {
  wchar_t words[512];
  DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  DWORD length = FormatMessageW(flags, NULL, error, 0, words, COUNT_OF(words), NULL);
  while (length > 0 && wcschr(L" .\r\n", words[length - 1])) words[--length] = 0;
  if (length == 0 || !narrow(text, PATH_SIZE, words)) format_path(text, "error %lu", error);
  return text;
}

/* A program with windows often has no such stream, and then a debugger gets the line. */
void print_line(DWORD stream, const char *line) {
  size_t size = strlen(line) + sizeof "\r\n";
  char *text = malloc(size);
  wchar_t *wide = calloc(size, sizeof *wide);
  if (text && wide) {
    snprintf(text, size, "%s\r\n", line);
    widen(wide, size, text);
    HANDLE handle = GetStdHandle(stream);
    DWORD mode = 0, count = 0;
    bool is_written = GetConsoleMode(handle, &mode) ? WriteConsoleW(handle, wide, (DWORD)wcslen(wide), &count, NULL)
                                                    : WriteFile(handle, text, (DWORD)size - 1, &count, NULL);
    if (!is_written) OutputDebugStringW(wide);
  }
  free(text);
  free(wide);
}

void print_error_line(const char *line) { print_line(STD_ERROR_HANDLE, line); }

bool has_terminal(void) {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode);
}

/* The console's mode is the program's, so it is changed only for the moment. */
void terminal_write(const char *text) {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0, count = 0;
  if (!GetConsoleMode(console, &mode) || !SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING)) return;
  WriteConsoleA(console, text, (DWORD)strlen(text), &count, NULL);
  SetConsoleMode(console, mode);
}
