#include "libraries/common/services.h"

#include "support/host.h"

#include <stdio.h>
#include <stdlib.h>

static const LibraryServices *found;

static void find(void) {
  void *hip = loaded_hip();
  const LibraryServices *(*get)(void) = hip ? library_symbol(hip, "zludaSimulatorServices") : NULL;
  if (!get) fatal("the simulator's libraries work only with its HIP");
  found = get();
}

const LibraryServices *services(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find);
  return found;
}

static bool has_index(const char *folder, const char *infix, const char *chip) {
  char path[4096];
  snprintf(path, sizeof path, "%s/TensileLibrary%s%s.dat", folder, infix, chip);
  FILE *index = fopen(path, "rb");
  if (index) fclose(index);
  return index != NULL;
}

Index find_index(const char *variable) {
  const char *folder = getenv(variable);
  if (!folder || has_index(folder, "_lazy_", services()->chip())) return OWN_INDEX;
  return has_index(folder, "", "") ? SHARED_INDEX : NO_INDEX;
}

void prepare_hipblaslt(void) {
  if (services()->enter_blocking_call() != hipSuccess)
    fatal("a handle of hipBLASLt is made during a capture, which ends the process");
}
