/* Frameworks start ptxas and nvlink by paths of their own, but the loader brings this library into those programs too.
   There it lets the program run as a child, and then adds the inputs' PTX to the cubin. */
#include "audit/inputs.h"
#include "store/cubin.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is(const char *text, const char *one, const char *other) {
  return strcmp(text, one) == 0 || strcmp(text, other) == 0;
}

/* Triton also has a ptxas-blackwell. */
static bool is_tool(void) {
  char path[PATH_SIZE] = "";
  if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) return false;
  const char *name = basename(path);
  return is(name, "ptxas", "nvlink") || strncmp(name, "ptxas-", strlen("ptxas-")) == 0;
}

typedef struct {
  const char *output, *previous;
  bool shows_version;
  Buffer bundle;
} Call;

/* Any word that is PTX, or names a file with PTX in it, is an input, unless it names the output. */
static void take_word(Call *call, const char *word) {
  if (is(call->previous, "-o", "--output-file")) {
    call->output = word;
  } else if (is(call->previous, "-ias", "--input-as-string")) {
    input_add(&call->bundle, word, strlen(word));
  } else if (word[0] != '-') {
    Buffer contents = input_read(word);
    if (contents.bytes) input_add(&call->bundle, contents.bytes, contents.size);
    free(contents.bytes);
  }
  call->shows_version |= is(word, "-V", "--version");
  call->previous = word;
}

/* It cuts each --option=value in two. */
static Call read_call(char **arguments) {
  Call call = {.output = "elf.o", .previous = ""};
  for (char *value; *arguments; arguments++) {
    value = *arguments;
    if (value[0] == '-') take_word(&call, strsep(&value, "="));
    if (value) take_word(&call, value);
  }
  return call;
}

static bool add_bundle(const Call *call) {
  Buffer plain = input_read(call->output), whole = cubin_with_bundle(plain, call->bundle);
  FILE *file = whole.bytes ? fopen(call->output, "wb") : NULL;
  bool is_written = file && fwrite(whole.bytes, 1, whole.size, file) == whole.size;
  if (file) is_written &= fclose(file) == 0;
  bool has_failed = whole.bytes && !is_written;
  if (has_failed) dprintf(STDERR_FILENO, "zluda: cannot add the PTX to %s: %s\n", call->output, strerror(errno));
  free(plain.bytes);
  free(whole.bytes);
  return !has_failed;
}

static _Noreturn void finish(char **arguments, int status) {
  if (WIFSIGNALED(status)) {
    signal(WTERMSIG(status), SIG_DFL);
    kill(getpid(), WTERMSIG(status));
  }
  if (status != 0) _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
  Call call = read_call(arguments);
  if (call.shows_version) dprintf(STDOUT_FILENO, CUBIN_NOTICE "\n");
  _exit(!call.bundle.bytes || add_bundle(&call) ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* glibc gives a constructor the program's arguments. */
__attribute__((constructor)) static void watch_tool(int count, char **arguments) {
  if (count < 2 || !is_tool()) return;
  /* A process that ignores its children cannot learn how they ended. */
  signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  int status = 0;
  if (child > 0 && waitpid(child, &status, 0) == child) finish(arguments + 1, status);
}
