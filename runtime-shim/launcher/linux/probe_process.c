#include "launcher/probe_process.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become_probe(const TransientFile *output, const TransientFile *errors) {
  char self[PATH_SIZE];
  if (freopen(output->path, "a", stdout) && freopen(errors->path, "a", stderr) && path_of_executable(self))
    execl(self, self, (char *)NULL);
  fail(EXIT_USAGE, "cannot start a process: %s", last_error_text(self));
}

ProbeEnding probe_process_run(const TransientFile *output, const TransientFile *errors) {
  char cause[PATH_SIZE];
  /* Where our parent left this signal ignored, a child leaves no status. */
  signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (child == 0) become_probe(output, errors);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child)
    fail(EXIT_USAGE, "cannot start a process: %s", last_error_text(cause));
  if (WIFEXITED(status)) return (ProbeEnding){.outcome = WEXITSTATUS(status) == 0 ? PROBE_PASSED : PROBE_FAILED};
  ProbeEnding ending = {.outcome = WTERMSIG(status) == SIGALRM ? PROBE_TIMED_OUT : PROBE_CRASHED};
  format_path(ending.crash, "signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return ending;
}

/* It ends when cuda_check does, or when its time is up. */
void probe_process_begin(void) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  signal(SIGALRM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(PROBE_SECONDS);
}

void hand_over_to(const char *const *words) {
  char cause[PATH_SIZE];
  execv(words[0], (char *const *)words);
  fail(EXIT_USAGE, "cannot start %s: %s", words[0], last_error_text(cause));
}
