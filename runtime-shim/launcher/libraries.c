#include "launcher/libraries.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

const Library libraries[LIBRARY_COUNT] = {LIBRARIES};

const char *library_path(char path[PATH_SIZE], const Library *library) {
  char relative[PATH_SIZE];
  format_path(relative, SHIM_FOLDER "%s", library->file);
  return native_path(path, relative);
}

static bool mark(bool is_left_out[LIBRARY_COUNT], const char *name) {
  bool is_known = false;
  for (size_t i = 0; i < LIBRARY_COUNT; i++) {
    if (strcasecmp(name, "all") == 0 || strcasecmp(name, libraries[i].name) == 0 ||
        strcasecmp(name, libraries[i].family) == 0)
      is_known = is_left_out[i] = true;
  }
  return is_known;
}

/* NVIDIA's cuBLAS works through private functions of its own cuBLASLt, which must therefore be left out with it. */
bool libraries_leave_out(bool is_left_out[LIBRARY_COUNT], const char *name) {
  size_t length = strlen("cublas");
  char companion[PATH_SIZE];
  if (strncasecmp(name, "cublas", length) == 0 && !isalpha((unsigned char)name[length]) &&
      format_path(companion, "cublaslt%s", name + length)) {
    mark(is_left_out, companion);
  }
  return mark(is_left_out, name);
}
