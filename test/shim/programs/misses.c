/* Runs kernels of a PTX file that each store a number, and prints the numbers and what else the process noticed.
   Usage: misses FILE WORD..., where FILE may be "-" for none, and a word is a kernel or one of the steps below. */
#include "api/cuda.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MUST(call) must(call, #call)
#define MOST_DESCRIPTORS 256
#define MOST_THREADS 16

static volatile sig_atomic_t children_ended, interruptions;
static CUcontext context;
static CUmodule module;
static int descriptors, replacements[MOST_DESCRIPTORS], replacement_count;

static void must(CUresult status, const char *call) {
  if (status == CUDA_SUCCESS) return;
  printf("%.*s: %d\n", (int)strcspn(call, "("), call, status);
  exit(1);
}

static void count(int number) { number == SIGCHLD ? children_ended++ : interruptions++; }

static int inheritable_descriptors(void) {
  int count = 0;
  for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) count += fcntl(descriptor, F_GETFD) == 0;
  return count;
}

static CUfunction find(const char *name) {
  CUfunction function = NULL;
  MUST(cuModuleGetFunction(&function, module, name));
  MUST(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 50));
  MUST(cuFuncSetCacheConfig(function, CU_FUNC_CACHE_PREFER_EQUAL));
  return function;
}

static void launch_captured(CUfunction function, void **arguments) {
  CUstream stream = NULL;
  CUgraph graph = NULL;
  CUgraphExec executable = NULL;
  MUST(cuStreamCreate(&stream, 0));
  MUST(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  MUST(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL));
  MUST(cuStreamEndCapture(stream, &graph));
  MUST(cuGraphInstantiateWithFlags(&executable, graph, 0));
  MUST(cuGraphLaunch(executable, stream));
}

static void run(const char *name, bool is_captured) {
  CUfunction function = find(name);
  CUdeviceptr out = 0;
  unsigned number = 0;
  MUST(cuMemAlloc_v2(&out, sizeof number));
  MUST(cuMemsetD32_v2(out, 0, 1));
  if (is_captured)
    launch_captured(function, (void *[]){&out});
  else
    MUST(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&out}, NULL));
  MUST(cuMemcpyDtoH_v2(&number, out, sizeof number));
  printf("%s %u\n", name, number);
}

static void *run_on_thread(void *name) {
  MUST(cuCtxSetCurrent(context));
  run(name, false);
  return NULL;
}

static void run_together(char *names) {
  pthread_t threads[MOST_THREADS];
  int count = 0;
  for (char *name; (name = strsep(&names, ","));) pthread_create(&threads[count++], NULL, run_on_thread, name);
  while (count > 0) pthread_join(threads[--count], NULL);
}

/* As a daemon that closes what it does not know, and then opens connections. */
static void replace_sockets(void) {
  int peers[MOST_DESCRIPTORS], found = 0;
  for (int descriptor = 3; descriptor < MOST_DESCRIPTORS; descriptor++) {
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode)) peers[found++] = descriptor;
  }
  for (int ends[2]; replacement_count < found && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0; close(ends[0])) {
    dup2(ends[0], peers[replacement_count]);
    replacements[replacement_count++] = ends[1];
  }
}

/* Neither written to nor closed. */
static int untouched_replacements(void) {
  int count = 0;
  for (int i = 0; i < replacement_count; i++) count += recv(replacements[i], &(char){0}, 1, MSG_DONTWAIT) < 0;
  return count;
}

/* Where orphans fall to this process, the shim keeps a child that only __WALL shows. */
static void report(void) {
  int adopts_orphans = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
  bool has_children = waitpid(-1, NULL, WNOHANG | (adopts_orphans ? 0 : __WALL)) >= 0 || errno != ECHILD;
  printf("SIGCHLD %d, SIGINT %d, children %d, inheritable descriptors %d\n", children_ended, interruptions,
         has_children, inheritable_descriptors() - descriptors);
}

/* Links the files of a list with colons, and saves the result as `linked`, as programs with a cache of their own do. */
static const char *link_files(char *list) {
  CUlinkState link = NULL;
  void *image = NULL;
  size_t size = 0;
  MUST(cuLinkCreate_v2(0, NULL, NULL, &link));
  for (const char *path = strtok(list, ":"); path; path = strtok(NULL, ":")) {
    MUST(cuLinkAddFile_v2(link, strstr(path, ".ptx") ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_LIBRARY, path, 0, NULL, NULL));
  }
  MUST(cuLinkComplete(link, &image, &size));
  FILE *file = fopen("linked", "wb");
  if (!file || fwrite(image, 1, size, file) != size || fclose(file) != 0) exit(2);
  MUST(cuLinkDestroy(link));
  return "linked";
}

/* A word such as `find=NAME`. */
static void take_step(const char *step, char *value) {
  int number = 0;
  if (strcmp(step, "load") == 0) {
    MUST(cuModuleLoad(&module, strchr(value, ':') ? link_files(value) : value));
  } else if (strcmp(step, "find") == 0) {
    find(value);
  } else if (strcmp(step, "captured") == 0) {
    run(value, true);
  } else if (strcmp(step, "together") == 0) {
    run_together(value);
  } else if (strcmp(step, "registers") == 0) {
    MUST(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, find(value)));
    printf("registers %d\n", number);
  } else if (strcmp(step, "shared") == 0) {
    CUfunction function = find(strsep(&value, ","));
    number = (int)strtol(value, NULL, 10);
    printf("shared %d\n", cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, number));
  } else if (strcmp(step, "become") == 0) {
    number = (int)strtol(value, NULL, 10);
    if (setgid(number) != 0 || setuid(number) != 0) exit(2);
  }
}

static void take_word(const char *word) {
  if (strcmp(word, "close-input") == 0) {
    descriptors -= close(STDIN_FILENO) == 0;
  } else if (strcmp(word, "adopt-orphans") == 0) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
  } else if (strcmp(word, "replace-sockets") == 0) {
    replace_sockets();
  } else if (strcmp(word, "check-replacements") == 0) {
    printf("untouched %d\n", untouched_replacements());
  } else if (strcmp(word, "fork") == 0) {
    if (fork() == 0) _exit((int)sleep(100));
  } else if (strcmp(word, "pause") == 0) {
    puts("paused");
    fflush(stdout);
    getchar();
  } else if (strcmp(word, "report") == 0) {
    report();
  } else {
    run(word, false);
  }
}

int main(int word_count, char **words) {
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  descriptors = inheritable_descriptors();
  signal(SIGCHLD, count);
  signal(SIGINT, count);
  if (strcmp(words[1], "-") != 0) take_step("load", words[1]);
  for (int i = 2; i < word_count; i++) {
    char *value = words[i];
    const char *word = strsep(&value, "=");
    value ? take_step(word, value) : take_word(word);
  }
}
