#include "driver/module/miss.h"
#include "store/precompiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool miss_can_compile(const Library *library) { return library->bundle.bytes && precompiler_is_found(); }

static bool is_miss(const Problem *problem) {
  return problem->code == CUDA_ERROR_NO_BINARY_FOR_GPU || problem->code == CUDA_ERROR_INVALID_IMAGE;
}

/* A failure in a store is final. The run-time cache is never precompiled again, though, so a failure that is only there
   is retried, in case the compiler is newer. */
static bool is_worth_compiling(const Library *library, const Problem *problem) {
  return is_miss(problem) || (problem->code != CUDA_SUCCESS && stored_is_only_cached(&library->stored));
}

static void announce(const Library *library, const Problem *problem) {
  static bool has_announced;
  if (has_announced || !is_miss(problem)) return;
  has_announced = true;
  bool is_avoidable = library->stored.origin != NULL;
  log_line("compiling kernels as they are first used, and caching them for later runs%s%s",
           is_avoidable ? ", because " : "", is_avoidable ? problem->text : "");
}

bool miss_compile(Library *library, const char *target, const char *kernel, Problem *problem) {
  if (!is_worth_compiling(library, problem) || !miss_can_compile(library)) return false;
  announce(library, problem);
  /* PTX that nvcc embedded has passed its assembler. A driver must check any other PTX in full. */
  bool is_strict = library->kind == IMAGE_PTX || library->kind == IMAGE_BUNDLE;
  char why[LINE_SIZE];
  precompiler_run(&(Compilation){library->bundle, library->stored.key, target, kernel, is_strict}, why);
  free(library->compiler_complaint);
  library->compiler_complaint = why[0] ? strdup(why) : NULL;
  problem_clear(problem);
  return true;
}

void miss_explain(const Library *library, const Problem *problem, char text[LINE_SIZE]) {
  snprintf(text, LINE_SIZE, "%s", problem->text);
  if (!library->bundle.bytes || !is_miss(problem)) return;
  size_t length = strlen(text);
  if (library->compiler_complaint) {
    snprintf(text + length, LINE_SIZE - length, " (compiling at run time failed: %s)", library->compiler_complaint);
  } else if (!precompiler_is_found()) {
    snprintf(text + length, LINE_SIZE - length,
             " (to compile at run time instead, put zluda_precompile on the PATH or name it in ZLUDA_PRECOMPILER)");
  }
}

typedef struct Advice {
  struct Advice *next;
  char text[];
} Advice;

void miss_report_stale(const Library *library, const TargetIndex *index) {
  static Advice *given;
  Problem problem;
  problem_clear(&problem);
  index_explain_staleness(index, &problem);
  for (const Advice *advice = given; advice; advice = advice->next)
    if (strcmp(advice->text, problem.text) == 0) return;
  size_t size = strlen(problem.text) + 1;
  Advice *advice = malloc(sizeof *advice + size);
  if (advice) {
    advice->next = given;
    memcpy(advice->text, problem.text, size);
    given = advice;
  }
  log_about_module(library->stored.key, problem.text);
}
