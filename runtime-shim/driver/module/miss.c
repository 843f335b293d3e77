#include "driver/module/miss.h"
#include "driver/module/read_ahead.h"
#include "store/precompiler.h"
#include "store/used.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Condition answered = CONDITION_INITIALIZER;
static int all_misses;

bool miss_can_compile(const Library *library) { return library->bundle.bytes && precompiler_is_found(); }

static bool is_miss(const Problem *problem) {
  return problem->code == CUDA_ERROR_NO_BINARY_FOR_GPU || problem->code == CUDA_ERROR_INVALID_IMAGE;
}

/* A failure in a store is final. The run-time cache is never precompiled again, though, so a failure that is only there
   is retried, in case the compiler is newer. */
static bool is_worth_compiling(const Library *library, const Problem *problem) {
  bool may_be_cured = is_miss(problem) || (problem->code != CUDA_SUCCESS && stored_is_only_cached(&library->stored));
  return may_be_cured && miss_can_compile(library);
}

static void announce(const Library *library, const Problem *problem) {
  static bool has_announced;
  if (has_announced || !is_miss(problem)) return;
  has_announced = true;
  bool is_avoidable = library->stored.origin != NULL;
  log_line("compiling kernels as they are first used, and caching them for later runs%s%s",
           is_avoidable ? ", because " : "", is_avoidable ? problem->text : "");
}

/* With no compiler, a miss fails at once, unless earlier runs did without the kernel's code. Neither those runs nor
   `zluda_precompile --used` compiled it, and what they left must be enough. */
bool miss_can_wait(const Kernel *kernel, const Problem *problem) {
  return is_miss(problem) && !kernel->signature->is_faulty &&
         (miss_can_compile(kernel->library) || only_looked_up_before(stored_kernel_name(kernel)));
}

static bool compile(Library *library, const Problem *problem, const Request *request, Message *files) {
  char why[LINE_SIZE];
  announce(library, problem);
  library->misses++;
  all_misses++;
  lock_release(&code_lock);
  bool has_files = resident_compile(request, files, why);
  lock_acquire(&code_lock);
  library->misses--;
  all_misses--;
  condition_broadcast(&answered);
  free(library->compiler_complaint);
  library->compiler_complaint = has_files ? NULL : strdup(why);
  return has_files;
}

bool miss_compile_manifest(Library *library, const Problem *problem, Message *files) {
  if (!is_worth_compiling(library, problem)) return false;
  Request request = {.key = library->stored.key, .bundle = library->bundle, .is_strict = !library->is_assembled};
  return compile(library, problem, &request, files);
}

bool miss_compile_kernel(Kernel *kernel, const Device *device, const Problem *problem) {
  Library *library = kernel->library;
  TargetIndex *index = &library->indexes[device->ordinal];
  if (!is_worth_compiling(library, problem)) return false;
  Request request = {.key = library->stored.key,
                     .bundle = library->bundle,
                     .kernel = stored_kernel_name(kernel),
                     .target = device->target};
  read_ahead_guess(kernel, index, &request);
  Message files;
  if (!compile(library, problem, &request, &files)) return false;
  index_adopt(index, &files);
  message_free(&files);
  return true;
}

void miss_await(const Library *library) {
  while ((library ? library->misses : all_misses) > 0) condition_wait(&answered, &code_lock);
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

void miss_report_stale(const Library *library, const TargetIndex *index) {
  Problem problem;
  problem_clear(&problem);
  index_explain_staleness(index, &problem);
  if (is_first_mention(problem.text)) log_about_module(library->stored.key, problem.text);
}
