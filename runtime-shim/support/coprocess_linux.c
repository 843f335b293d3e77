/* A child that has called exec always raises SIGCHLD in its parent. So the coprocess is the child of a go-between,
   which never calls exec and is made without that signal. Both share our memory, since copying the page tables of a GPU
   program is slow and stalls its queues; meanwhile a thread of our own stands by and lends them its errno.

   The go-between ends at once, which leaves the coprocess to init. It stays only where orphans would fall to us, and
   then takes them itself.

   The streams are sockets: unlike pipes, they cannot be opened through /proc, and can be written without SIGPIPE. */
#include "support/coprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE ((size_t)128 * 1024)
#define STATUS_NOT_FOUND 127
#define FIRST_FREE_DESCRIPTOR 3

/* AddressSanitizer cannot follow a thread onto another stack. */
#define ON_OWN_STACK __attribute__((no_sanitize("address")))

typedef struct {
  int ours, theirs;
  /* Tells our end from whatever the program may open under the same number. */
  ino_t inode;
} Stream;

struct Coprocess {
  Stream talk, errors;
  pid_t parent;
  uid_t user;
  gid_t group;
  bool has_thread, adopts_orphans;
  pthread_t thread;
  sem_t has_started;
  /* These are needed only until then. */
  const char *const *arguments;
  char **environment;
  int descriptor_limit;
  _Alignas(16) char stacks[2][STACK_SIZE];
};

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

/* A program that has closed a standard stream may still write to its number. */
static int above_standard_streams(int descriptor) {
  if (descriptor >= FIRST_FREE_DESCRIPTOR) return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_FREE_DESCRIPTOR);
  close(descriptor);
  return moved;
}

static ino_t inode_of_socket(int descriptor) {
  struct stat status;
  return descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static Stream stream_open(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return (Stream){-1, -1, 0};
  int ours = above_standard_streams(ends[0]);
  return (Stream){ours, above_standard_streams(ends[1]), inode_of_socket(ours)};
}

static bool stream_is_ours(Stream stream) { return stream.inode && inode_of_socket(stream.ours) == stream.inode; }

ON_OWN_STACK static void close_descriptors_from(int first, int limit) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, first, ~0U, 0) == 0) return;
#endif
  for (int descriptor = first; descriptor < limit; descriptor++) close(descriptor);
}

ON_OWN_STACK static int become_program(void *data) {
  const Coprocess *coprocess = data;
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, NULL);
  execve(coprocess->arguments[0], (char *const *)coprocess->arguments, coprocess->environment);
  return STATUS_NOT_FOUND;
}

/* We never write to its standard error, so the one event there is the closing of our end, however this process ends.
   The kernel then signals the coprocess and all that it has started, even if we no longer have the right to. */
ON_OWN_STACK static bool end_group_on_hangup(pid_t group) {
  return fcntl(STDERR_FILENO, F_SETOWN, -group) == 0 && fcntl(STDERR_FILENO, F_SETSIG, SIGTERM) == 0 &&
         fcntl(STDERR_FILENO, F_SETFL, O_ASYNC) == 0;
}

ON_OWN_STACK static int go_between(void *data) {
  Coprocess *coprocess = data;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != coprocess->parent) return 0;
  if (dup2(coprocess->talk.theirs, STDIN_FILENO) < 0 || dup2(STDIN_FILENO, STDOUT_FILENO) < 0 ||
      dup2(coprocess->errors.theirs, STDERR_FILENO) < 0) {
    return 0;
  }
  /* In a session of its own it gets no Ctrl-C, which the program may survive. */
  end_group_on_hangup(setsid());
  close_descriptors_from(FIRST_FREE_DESCRIPTOR, coprocess->descriptor_limit);
  for (int number = 1; number < NSIG; number++) sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  if (coprocess->adopts_orphans) prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t child = clone(become_program, coprocess->stacks[1] + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, coprocess);
  if (child < 0 || !coprocess->adopts_orphans) return 0;
  close_descriptors_from(0, FIRST_FREE_DESCRIPTOR);
  sem_post(&coprocess->has_started);
  while (syscall(SYS_wait4, -1, NULL, 0, NULL) > 0) continue;
  return 0;
}

static void *lend_thread(void *data) {
  Coprocess *coprocess = data;
  pid_t child = clone(go_between, coprocess->stacks[0] + STACK_SIZE, CLONE_VM, coprocess);
  if (child > 0) syscall(SYS_wait4, child, NULL, __WALL, NULL);
  sem_post(&coprocess->has_started);
  return NULL;
}

static void start_on_thread(Coprocess *coprocess) {
  sigset_t all, usual;
  sigfillset(&all);
  sem_init(&coprocess->has_started, false, 0);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  coprocess->has_thread = pthread_create(&coprocess->thread, NULL, lend_thread, coprocess) == 0;
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  while (coprocess->has_thread && sem_wait(&coprocess->has_started) != 0) continue;
}

/* As the first process of a container does. */
static bool adopts_orphans(void) {
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return is_subreaper || getpid() == 1;
}

Coprocess *coprocess_start(const char *const *arguments, const char *const *unset) {
  Coprocess *coprocess = calloc(1, sizeof *coprocess);
  if (!coprocess) return NULL;
  coprocess->talk = stream_open();
  coprocess->errors = stream_open();
  coprocess->parent = getpid();
  coprocess->user = geteuid();
  coprocess->group = getegid();
  coprocess->adopts_orphans = adopts_orphans();
  coprocess->arguments = arguments;
  coprocess->environment = environment_without(unset);
  coprocess->descriptor_limit = getdtablesize();
  if (coprocess->environment && coprocess_is_ours(coprocess)) start_on_thread(coprocess);
  free(coprocess->environment);
  if (coprocess->talk.theirs >= 0) close(coprocess->talk.theirs);
  if (coprocess->errors.theirs >= 0) close(coprocess->errors.theirs);
  if (coprocess->has_thread) return coprocess;
  coprocess_close(coprocess);
  return NULL;
}

void coprocess_close(Coprocess *coprocess) {
  if (stream_is_ours(coprocess->talk)) close(coprocess->talk.ours);
  if (stream_is_ours(coprocess->errors)) close(coprocess->errors.ours);
  /* A forked child has no such thread. */
  if (coprocess->has_thread && getpid() == coprocess->parent) pthread_join(coprocess->thread, NULL);
  free(coprocess);
}

bool coprocess_is_ours(const Coprocess *coprocess) {
  return stream_is_ours(coprocess->talk) && stream_is_ours(coprocess->errors) && geteuid() == coprocess->user &&
         getegid() == coprocess->group;
}

bool coprocess_send(Coprocess *coprocess, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = send(coprocess->talk.ours, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) done += (size_t)count;
  }
  return true;
}

size_t coprocess_receive(Coprocess *coprocess, void *bytes, size_t size) {
  size_t done = 0;
  while (done < size) {
    ssize_t count = recv(coprocess->talk.ours, (char *)bytes + done, size - done, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) break;
    if (count > 0) done += (size_t)count;
  }
  return done;
}

bool coprocess_poll(Coprocess *coprocess, int milliseconds) {
  int ready = poll(&(struct pollfd){.fd = coprocess->talk.ours, .events = POLLIN}, 1, milliseconds);
  return ready > 0 || (ready < 0 && errno != EINTR);
}

void coprocess_errors(Coprocess *coprocess, char *text, size_t capacity) {
  ssize_t count = recv(coprocess->errors.ours, text, capacity - 1, MSG_DONTWAIT);
  text[count > 0 ? count : 0] = 0;
}
