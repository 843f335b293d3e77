/* The shim has no thread that listens. One of the threads that wait for an answer reads for them all. */
#include "store/resident.h"
#include "store/bundle.h"
#include "store/precompiler.h"
#include "store/wait_display.h"

#include <stdlib.h>
#include <string.h>

/* The compiler may have ended for being idle, and may then run only with the program's libraries, or only without. */
#define ATTEMPTS 4
/* A request's kind, key, fatbins, target and kernel. */
#define LEADING_FIELDS 5

typedef struct Waiter {
  struct Waiter *next;
  uint32_t id;
  Message answer;
} Waiter;

/* One run of the compiler. It is freed when it has ended and no thread uses it. */
typedef struct {
  Coprocess *process;
  Waiter *waiters;
  int users;
  bool has_reader, has_answered, has_ended;
  char epitaph[LINE_SIZE];
} Compiler;

/* `lock` guards all of this, and is not held while a message is sent or received. */
static Lock lock = LOCK_INITIALIZER, send_lock = LOCK_INITIALIZER;
static Condition changed = CONDITION_INITIALIZER;
static Compiler *running;
static bool hides_libraries;

static void release(Compiler *compiler) {
  if (--compiler->users > 0) return;
  coprocess_close(compiler->process);
  free(compiler);
}

static void retire(void) {
  Compiler *retired = running;
  running = NULL;
  if (retired) release(retired);
}

/* A forked child must not keep the compiler alive. */
static void forget_in_child(void) {
  if (running) coprocess_close(running->process);
  free(running);
  running = NULL;
}

static void watch_forks(void) { in_forked_child(forget_in_child); }

static Compiler *acquire(void) {
  static Once once = ONCE_INITIALIZER;
  run_once(&once, watch_forks);
  if (running && !coprocess_is_ours(running->process)) retire();
  if (!running) {
    Compiler *started = calloc(1, sizeof *started);
    if (started) started->process = precompiler_start(hides_libraries);
    if (!started || !started->process) {
      free(started);
      return NULL;
    }
    started->users = 1;
    running = started;
  }
  running->users++;
  return running;
}

static void note_end(Compiler *compiler) {
  if (compiler->has_ended) return;
  compiler->has_ended = true;
  char said[LINE_SIZE / 2];
  coprocess_errors(compiler->process, said, sizeof said);
  for (char *end = said; (end = strchr(end, '\n')); end++) *end = end[1] ? ' ' : 0;
  snprintf(compiler->epitaph, LINE_SIZE, "zluda_precompile ended%s%s", said[0] ? ": " : " with no message", said);
  if (!compiler->has_answered) hides_libraries = !hides_libraries;
  if (running != compiler) return;
  /* The caller is a user too. */
  running = NULL;
  compiler->users--;
}

static void deliver(Compiler *compiler, Message message) {
  static bool has_noted;
  Waiter *waiter = compiler->waiters;
  while (waiter && waiter->id != message.id) waiter = waiter->next;
  if (waiter) {
    waiter->answer = message;
    compiler->has_answered |= message_is(&message, "files");
    return;
  }
  if (message_is(&message, "note") && message.count > 1 && !has_noted) {
    has_noted = true;
    log_line("%s", message.fields[1].bytes);
  }
  message_free(&message);
}

static void read_for_all(Compiler *compiler, const char *kernel) {
  Message message;
  compiler->has_reader = true;
  lock_release(&lock);
  wait_display_until_ready(compiler->process, kernel);
  bool is_received = message_receive(compiler->process, &message);
  lock_acquire(&lock);
  compiler->has_reader = false;
  if (is_received)
    deliver(compiler, message);
  else
    note_end(compiler);
  condition_broadcast(&changed);
}

static bool send_request(Compiler *compiler, uint32_t id, const Request *request, Buffer fatbins) {
  const char *kernel = request->kernel, *scrutiny = request->is_strict ? "strict" : "";
  Buffer fields[LEADING_FIELDS + MAX_KERNELS_AHEAD] = {
      text_field(kernel ? "kernel" : "manifest"), text_field(request->key), fatbins,
      text_field(kernel ? request->target : scrutiny), text_field(kernel ? kernel : "")};
  for (size_t i = 0; i < request->ahead_count; i++) fields[LEADING_FIELDS + i] = text_field(request->ahead[i]);
  lock_release(&lock);
  lock_acquire(&send_lock);
  bool is_sent = message_send(compiler->process, id, fields, LEADING_FIELDS + (uint32_t)request->ahead_count);
  lock_release(&send_lock);
  lock_acquire(&lock);
  return is_sent;
}

/* The answer is empty if the compiler has ended. */
static Message exchange(Compiler *compiler, const Request *request, Buffer fatbins) {
  static uint32_t last_id;
  Waiter waiter = {.next = compiler->waiters, .id = ++last_id};
  compiler->waiters = &waiter;
  if (!send_request(compiler, waiter.id, request, fatbins)) note_end(compiler);
  while (!waiter.answer.body && !compiler->has_ended) {
    if (compiler->has_reader)
      condition_wait(&changed, &lock);
    else
      read_for_all(compiler, request->kernel);
  }
  Waiter **link = &compiler->waiters;
  while (*link != &waiter) link = &(*link)->next;
  *link = waiter.next;
  return waiter.answer;
}

/* A module may be many megabytes, so it is sent only if the compiler does not hold it. */
static Message ask(Compiler *compiler, const Request *request) {
  Message answer = exchange(compiler, request, text_field(""));
  if (!message_is(&answer, "unknown-module")) return answer;
  message_free(&answer);
  return exchange(compiler, request, bundle_fatbins(request->bundle));
}

bool resident_compile(const Request *request, Message *files, char why[LINE_SIZE]) {
  *files = (Message){0};
  snprintf(why, LINE_SIZE, "no process could be started");
  int cancellation = cancellation_pause();
  lock_acquire(&lock);
  wait_display_begin();
  Compiler *compiler = NULL;
  for (int attempt = 0; attempt < ATTEMPTS && !files->body && (compiler = acquire()); attempt++) {
    *files = ask(compiler, request);
    snprintf(why, LINE_SIZE, "%s",
             message_is(files, "error") && files->count > 1 ? files->fields[1].bytes : compiler->epitaph);
    release(compiler);
  }
  bool has_files = message_is(files, "files");
  wait_display_end(has_files && request->kernel);
  lock_release(&lock);
  cancellation_resume(cancellation);
  if (!has_files) message_free(files);
  return has_files;
}
