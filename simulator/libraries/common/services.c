#include "libraries/common/services.h"

#include "support/host.h"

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
