#include "support/platform.h"

#include <signal.h>

typedef struct {
  void (*function)(void *);
  void *data;
} Start;

static void *run(void *given) {
  Start start = *(Start *)given;
  free(given);
  start.function(start.data);
  return NULL;
}

bool thread_start(void (*function)(void *), void *data) {
  Start *start = malloc(sizeof *start);
  if (!start) return false;
  *start = (Start){function, data};
  pthread_t thread;
  sigset_t all, usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  bool has_started = pthread_create(&thread, NULL, run, start) == 0;
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  if (has_started)
    pthread_detach(thread);
  else
    free(start);
  return has_started;
}
