#include "libraries/common/services.h"

#include "support/support.h"

#include <dlfcn.h>

static const LibraryServices *found;

static void find(void) {
  void *hip = dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_NOLOAD);
  const LibraryServices *(*get)(void) = hip ? dlsym(hip, "zludaSimulatorServices") : NULL;
  if (!get) fatal("the simulator's libraries work only with its HIP");
  found = get();
}

const LibraryServices *services(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find);
  return found;
}
