/* inheritance arrange COMMAND...: runs the command with an unusual state, and with odd arguments after its own.
   inheritance report ARG...: prints all that it inherited, a line each. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_WORDS 4096

static void set_soft_limit(int resource, rlim_t soft) {
  struct rlimit limit;
  getrlimit(resource, &limit);
  limit.rlim_cur = soft;
  setrlimit(resource, &limit);
}

static void arrange_signals(void) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  sigaddset(&blocked, SIGCHLD);
  sigprocmask(SIG_SETMASK, &blocked, NULL);
  raise(SIGUSR1);
  signal(SIGHUP, SIG_IGN);
  signal(SIGINT, SIG_IGN);
  signal(SIGPIPE, SIG_IGN);
}

static char **joined(char **words, char **first, char **second) {
  size_t count = 0;
  for (; *first; first++) words[count++] = *first;
  for (; *second; second++) words[count++] = *second;
  return words;
}

static int arrange(char **command) {
  static char *arguments[MOST_WORDS], *environment[MOST_WORDS], long_word[100000];
  memset(long_word, 'x', sizeof long_word - 1);
  char *odd_arguments[] = {"", "a b", "caf\xe9", "--help", "--", long_word, NULL};
  char *odd_variables[] = {"a.b-c=1", "1=2", "n\xe9=\xff\xfe", "TWICE=1", "TWICE=2", "no value", "=x", "IFS=x", NULL};
  arrange_signals();
  set_soft_limit(RLIMIT_NOFILE, 123);
  set_soft_limit(RLIMIT_STACK, 3 << 20);
  umask(027);
  int file = open("/dev/zero", O_RDONLY);
  if (file < 0 || dup2(file, 3) < 0 || dup2(file, 10) < 0 || dup2(file, 100) < 0) return 1;
  close(STDIN_FILENO);
  execve(command[0], joined(arguments, command, odd_arguments), joined(environment, environ, odd_variables));
  return 1;
}

static void print_lines(const char *path, const char *start) {
  char line[256];
  FILE *file = fopen(path, "r");
  if (!file) exit(1);
  while (fgets(line, sizeof line, file)) {
    if (strncmp(line, start, strlen(start)) == 0) fputs(line, stdout);
  }
  fclose(file);
}

static int report(char **arguments) {
  const char *fields[] = {"SigPnd", "ShdPnd", "SigBlk", "SigIgn", "Umask"};
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) print_lines("/proc/self/status", fields[i]);
  print_lines("/proc/self/limits", "Max");
  for (int descriptor = 0; descriptor < 123; descriptor++) {
    if (fcntl(descriptor, F_GETFD) >= 0) printf("descriptor %d\n", descriptor);
  }
  for (; *arguments; arguments++) printf("argument %s\n", *arguments);
  for (char **variable = environ; *variable; variable++) printf("variable %s\n", *variable);
  return 0;
}

int main(int count, char **words) {
  return count > 2 && strcmp(words[1], "arrange") == 0 ? arrange(words + 2) : report(words);
}
