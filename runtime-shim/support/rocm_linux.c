/* Where ROCm's libraries are sought. */
#include "support/text.h"

#include <string.h>

/* Keeps the most telling error: a library that is there but does not load says more than one that is not there. */
static void *try_open(const char *name, char why[PATH_SIZE]) {
  void *library = shared_library_open(name);
  if (library) return library;
  const char *error = shared_library_error();
  bool is_absent = strncmp(error, name, strlen(name)) == 0 && strstr(error, "cannot open");
  if (!why[0] && !is_absent) format_path(why, "%s", error);
  return NULL;
}

/* With no directory, the system's loader searches. */
static void *open_under(const char *directory, const char *const *names, size_t count, char why[PATH_SIZE]) {
  for (size_t i = 0; i < count; i++) {
    char path[PATH_SIZE];
    format_path(path, "%s%s%s", directory ? directory : "", directory ? "/lib/" : "", names[i]);
    void *library = try_open(path, why);
    if (library) return library;
  }
  return NULL;
}

void *rocm_library_open(const char *const *names, size_t count, char why[PATH_SIZE]) {
  why[0] = 0;
  void *library = setting("HIP_PATH") ? open_under(setting("HIP_PATH"), names, count, why) : NULL;
  /* Falling back from a broken installation that was asked for would hide the fault. */
  if (library || why[0]) return library;
  library = open_under(NULL, names, count, why);
  return library ? library : open_under("/opt/rocm", names, count, why);
}
