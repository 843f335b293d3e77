/* A child that has called exec always raises SIGCHLD in its parent. So the program is the child of a go-between, which
   never calls exec and is made without that signal. Both share our memory, since copying the page tables of a GPU
   program is slow and stalls its queues; meanwhile a thread of our own stands still and lends them its errno. */
#include "support/process.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE ((size_t)128 * 1024)
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

/* AddressSanitizer cannot follow a thread onto another stack. */
#define ON_OWN_STACK __attribute__((no_sanitize("address")))

typedef struct {
  const char *const *arguments;
  char **environment;
  const char *output_path;
  /* Room for two. */
  char *stacks;
  pid_t parent;
  int descriptor_limit, status;
} Run;

bool transient_file_create(TransientFile *file, const char *bytes, size_t size) {
  file->descriptor = memfd_create("zluda", MFD_CLOEXEC);
  /* Our number as /proc has it, which in a PID namespace may not be getpid's. */
  char self[16] = "";
  if (file->descriptor < 0 || readlink("/proc/self", self, sizeof self - 1) < 0) return false;
  snprintf(file->path, sizeof file->path, "/proc/%s/fd/%d", self, (int)file->descriptor);
  for (size_t done = 0; done < size;) {
    ssize_t count = write((int)file->descriptor, bytes + done, size - done);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) done += (size_t)count;
  }
  return true;
}

void transient_file_close(TransientFile *file) {
  if (file->descriptor >= 0) close((int)file->descriptor);
}

bool process_is_privileged(void) { return getauxval(AT_SECURE) != 0; }

static bool is_program(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool path_of_program(char path[PATH_SIZE], const char *name) {
  if (strchr(name, '/')) return format_path(path, "%s", name) && is_program(path);
  for (const char *list = setting("PATH") ? setting("PATH") : "/usr/local/bin:/usr/bin"; *list;) {
    size_t length = strcspn(list, ":");
    /* A relative entry would run whatever lies in the directory that the program happens to be in. */
    if (list[0] == '/' && format_path(path, "%.*s/%s", (int)length, list, name) && is_program(path)) return true;
    list += length + (list[length] != 0);
  }
  return false;
}

static bool is_listed(const char *variable, const char *const *names) {
  for (; *names; names++) {
    if (strncmp(variable, *names, strlen(*names)) == 0 && variable[strlen(*names)] == '=') return true;
  }
  return false;
}

static char **environment_without(const char *const *unset) {
  size_t count = 0, kept = 0;
  while (environ && environ[count]) count++;
  char **environment = calloc(count + 1, sizeof *environment);
  for (size_t i = 0; environment && i < count; i++) {
    if (!is_listed(environ[i], unset)) environment[kept++] = environ[i];
  }
  return environment;
}

/* False if the parent has died already. */
ON_OWN_STACK static bool die_with(pid_t parent) { return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent; }

/* Gives the status as `waitpid` does, or a negative number. */
ON_OWN_STACK static int run_child(int (*function)(void *), Run *run, char *stack, int exit_signal) {
  run->parent = (pid_t)syscall(SYS_getpid);
  pid_t child = clone(function, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | exit_signal, run);
  int status = 0;
  return child > 0 && syscall(SYS_wait4, child, &status, __WALL, NULL) == child ? status : -1;
}

ON_OWN_STACK static int become_program(void *data) {
  const Run *run = data;
  if (!die_with(run->parent)) return STATUS_NOT_FOUND;
  if (open("/dev/null", O_RDONLY) != STDIN_FILENO || open(run->output_path, O_WRONLY | O_APPEND) != STDOUT_FILENO ||
      dup2(STDOUT_FILENO, STDERR_FILENO) < 0) {
    return STATUS_NOT_FOUND;
  }
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, NULL);
  execve(run->arguments[0], (char *const *)run->arguments, run->environment);
  return STATUS_NOT_FOUND;
}

ON_OWN_STACK static void close_all_descriptors(int limit) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, 0, ~0U, 0) == 0) return;
#endif
  for (int descriptor = 0; descriptor < limit; descriptor++) close(descriptor);
}

ON_OWN_STACK static int go_between(void *data) {
  Run *run = data;
  if (!die_with(run->parent)) return 0;
  /* A Ctrl-C that the host survives must not end the compiler. */
  setsid();
  close_all_descriptors(run->descriptor_limit);
  for (int number = 1; number < NSIG; number++) sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  int status = run_child(become_program, run, run->stacks + STACK_SIZE, SIGCHLD);
  if (status >= 0) run->status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
  return 0;
}

static void *lend_thread(void *data) {
  Run *run = data;
  run_child(go_between, run, run->stacks, 0);
  return NULL;
}

static void run_on_thread(Run *run) {
  sigset_t all, usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  pthread_t thread;
  bool has_started = pthread_create(&thread, NULL, lend_thread, run) == 0;
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  if (!has_started) return;
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_join(thread, NULL);
  pthread_setcancelstate(cancel_state, NULL);
}

int process_run(const char *const *arguments, const char *const *unset, const char *output_path) {
  Run run = {
      .arguments = arguments,
      .environment = environment_without(unset),
      .output_path = output_path,
      .stacks = malloc(2 * STACK_SIZE),
      .descriptor_limit = getdtablesize(),
      .status = PROCESS_NOT_RUN,
  };
  if (run.environment && run.stacks) run_on_thread(&run);
  free(run.environment);
  free(run.stacks);
  return run.status;
}
