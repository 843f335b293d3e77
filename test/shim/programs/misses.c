/* Runs kernels of a PTX file that each store a number, and prints the numbers and what else the process noticed.
   Usage: misses FILE WORD..., where a word is a kernel or one of the steps in main. */
#include "api/cuda.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MUST(call) must(call, #call)

static volatile sig_atomic_t children_ended, interruptions;

static void must(CUresult status, const char *call) {
  if (status == CUDA_SUCCESS) return;
  printf("%.*s: %d\n", (int)strcspn(call, "("), call, status);
  exit(1);
}

static void count(int number) { number == SIGCHLD ? children_ended++ : interruptions++; }

static int open_descriptors(void) {
  int open = 0;
  for (int descriptor = 0; descriptor < 256; descriptor++) open += fcntl(descriptor, F_GETFD) >= 0;
  return open;
}

static void run(CUmodule module, const char *name) {
  CUfunction function = NULL;
  CUdeviceptr out = 0;
  unsigned number = 0;
  MUST(cuModuleGetFunction(&function, module, name));
  MUST(cuMemAlloc_v2(&out, sizeof number));
  MUST(cuMemsetD32_v2(out, 0, 1));
  MUST(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&out}, NULL));
  MUST(cuMemcpyDtoH_v2(&number, out, sizeof number));
  printf("%s %u\n", name, number);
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

int main(int word_count, char **words) {
  CUcontext context = NULL;
  CUmodule module = NULL;
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  int descriptors = open_descriptors();
  signal(SIGCHLD, count);
  signal(SIGINT, count);
  MUST(cuModuleLoad(&module, strchr(words[1], ':') ? link_files(words[1]) : words[1]));
  for (int i = 2; i < word_count; i++) {
    if (strcmp(words[i], "ignore-children") == 0) {
      signal(SIGCHLD, SIG_IGN);
    } else if (strcmp(words[i], "close-input") == 0) {
      descriptors -= close(STDIN_FILENO) == 0;
    } else if (strcmp(words[i], "report") == 0) {
      bool has_children = waitpid(-1, NULL, WNOHANG | __WALL) >= 0 || errno != ECHILD;
      printf("SIGCHLD %d, SIGINT %d, children %d, new descriptors %d\n", children_ended, interruptions, has_children,
             open_descriptors() - descriptors);
    } else {
      run(module, words[i]);
    }
  }
}
