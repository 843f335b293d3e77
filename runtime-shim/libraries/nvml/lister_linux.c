/* The process that lists the GPUs. It is this very library, which the dynamic loader runs as a program, so a copy
   beside an application needs no other file. */
#include "libraries/common/driver.h"
#include "libraries/nvml/gpus.h"
#include "support/coprocess.h"
#include "support/process.h"

#include <sys/auxv.h>
#include <unistd.h>

typedef struct {
  /* Under the tracer, the plain name would find another. */
  char driver[PATH_SIZE];
  bool measures;
  CUuuid measured;
} Request;

#ifdef __x86_64__
/* An entry point is jumped to, and not called. */
__attribute__((force_align_arg_pointer))
#endif
_Noreturn void lister_main(void) {
  static Request request;
  static GpuList list;
  /* Nobody reads what HIP may print. The first standard error stays open, as its closing is what ends a coprocess. */
  int output = dup(STDOUT_FILENO);
  FILE *answer = output < 0 ? NULL : fdopen(output, "w");
  bool is_quiet = dup(STDERR_FILENO) >= 0 && freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr);
  if (answer && is_quiet && fread(&request, sizeof request, 1, stdin) && shared_library_open(request.driver) &&
      gpus_list_here(request.measures ? &request.measured : NULL, &list) && fwrite(&list, sizeof list, 1, answer))
    fflush(answer);
  _exit(0);
}

bool gpus_list_elsewhere(const CUuuid *measured, GpuList *list) {
  char loader[PATH_SIZE], self[PATH_SIZE];
  Request request = {.measures = measured != NULL};
  if (measured) request.measured = *measured;
  if (process_is_privileged() || !path_of_binary_holding(loader, (void *)getauxval(AT_BASE)) ||
      !path_of_binary_holding(self, (void *)lister_main) ||
      !path_of_binary_holding(request.driver, (void *)driver.cuInit))
    return false;
  Coprocess *lister = coprocess_start((const char *[]){loader, self, NULL}, (const char *[]){"LD_AUDIT", NULL});
  if (!lister) return false;
  bool has_answered =
      coprocess_send(lister, &request, sizeof request) && coprocess_receive(lister, list, sizeof *list) == sizeof *list;
  coprocess_close(lister);
  return has_answered;
}
