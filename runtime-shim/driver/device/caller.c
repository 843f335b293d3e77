#include "driver/device/caller.h"
#include "libraries/common/host.h"
#include "support/applications.h"

#include <string.h>

/* Null unless this is the tracer's file. */
static const Tracer *tracer_at(const char *path) {
  void *driver = strcmp(strrchr(path, '/') + 1, DRIVER_LIBRARY) == 0 ? shared_library_open(path) : NULL;
  AnyFunction get = driver ? shared_library_function(driver, "zluda_tracer") : NULL;
  return get ? ((const Tracer *(*)(void))get)() : NULL;
}

const char *capability_for_caller(const void *address) {
  /* Finding a file is slow, and some programs ask before every launch. */
  static _Thread_local const void *last_ordinary;
  char path[PATH_SIZE];
  if (address == last_ordinary || !path_of_binary_holding(path, address)) return NULL;
  const Tracer *tracer = tracer_at(path);
  if (tracer) return path_of_binary_holding(path, tracer->caller()) ? capability_for(path) : NULL;
  if (!capability_for(path)) last_ordinary = address;
  return capability_for(path);
}
