/* What the driver answers to PTX that is wrong, and whether it explains. */
#include "api/cuda.h"

#include <stdio.h>
#include <string.h>

#define HEADER ".version 8.0\n.target sm_86\n.address_size 64\n"
#define SOUND ".visible .entry sound() { ret; }\n"
#define KERNEL(body) ".visible .entry faulty() { .reg .u32 a; .reg .f64 d; " body " }\n"

static char log_text[4096];
static CUjit_option names[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
static void *values[2];

static void **fresh_log(void) {
  log_text[0] = 0;
  values[0] = log_text;
  values[1] = (void *)sizeof log_text;
  return values;
}

static void show(const char *what, CUresult status, const char *word) {
  const char *name = "?";
  cuGetErrorName(status, &name);
  printf("%s -> %s, and the log %s '%s'\n", what, name, strstr(log_text, word) ? "names" : "lacks", word);
}

static void load(const char *what, const char *ptx, const char *word) {
  CUmodule module = NULL;
  show(what, cuModuleLoadDataEx(&module, ptx, 2, names, fresh_log()), word);
}

static void load_library(const char *what, const char *ptx, const char *word) {
  CUlibrary library = NULL;
  show(what, cuLibraryLoadData(&library, ptx, names, fresh_log(), 2, NULL, NULL, 0), word);
}

static void link_two(const char *what, char *first, char *second, const char *word) {
  CUlinkState link = NULL;
  void *image = NULL;
  CUresult status = cuLinkCreate_v2(2, names, fresh_log(), &link);
  if (!status) status = cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, first, strlen(first) + 1, "1", 0, NULL, NULL);
  if (!status) status = cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, second, strlen(second) + 1, "2", 0, NULL, NULL);
  show(what, status ? status : cuLinkComplete(link, &image, NULL), word);
  cuLinkDestroy(link);
}

int main(void) {
  CUcontext context = NULL;
  if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context)) return 1;
  load("a syntax error outside any function", HEADER "nonsense;" SOUND, "nonsense");
  load("an undeclared register beside a sound kernel", HEADER SOUND KERNEL("mov.u32 a, nowhere;"), "nowhere");
  load("an operand of the wrong type", HEADER SOUND KERNEL("add.u32 a, a, d;"), "add");
  load("an unknown instruction", HEADER KERNEL("frobnicate.u32 a;"), "frobnicate");
  load("a version from the future", ".version 99.0\n.target sm_86\n.address_size 64\n" SOUND, "99.0");
  load("an undefined function", HEADER ".extern .func absent();" KERNEL("call absent;"), "absent");
  load_library("a library with a fault", HEADER KERNEL("mov.u32 a, nowhere;"), "nowhere");
  link_two("a link with a fault", HEADER SOUND, HEADER KERNEL("mov.u32 a, nowhere;"), "nowhere");
  link_two("a link with two definitions", HEADER SOUND, HEADER SOUND "\n", "sound");
  link_two("a link with an undefined function", HEADER SOUND, HEADER ".extern .func absent();" KERNEL("call absent;"),
           "absent");
}
