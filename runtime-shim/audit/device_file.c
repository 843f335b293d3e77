/* JAX and others use CUDA only if NVIDIA's device file exists. Where it does not, a question about it is asked of
   /dev/null, which is a character device too. Opening it still fails. */
#include "audit/interpose.h"

#include <string.h>

static bool is_device_file(const char *path) { return path && strcmp(path, "/dev/nvidiactl") == 0; }

/* A program that was built for a glibc before 2.33 calls the __xstat forms. */
#define QUESTIONS(X)                                                                                                   \
  X(stat, (const char *path, void *answer), (path, answer))                                                            \
  X(stat64, (const char *path, void *answer), (path, answer))                                                          \
  X(__xstat, (int version, const char *path, void *answer), (version, path, answer))                                   \
  X(__xstat64, (int version, const char *path, void *answer), (version, path, answer))                                 \
  X(statx, (int folder, const char *path, int flags, unsigned mask, void *answer),                                     \
    (folder, path, flags, mask, answer))                                                                               \
  X(access, (const char *path, int mode), (path, mode))

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier): lists of parameters and arguments
#define DEFINE(name, parameters, arguments)                                                                            \
  static int(*own_##name) parameters;                                                                                  \
  static int ask_##name parameters {                                                                                   \
    int status = own_##name arguments;                                                                                 \
    if (status == 0 || !is_device_file(path)) return status;                                                           \
    path = "/dev/null";                                                                                                \
    return own_##name arguments;                                                                                       \
  }
QUESTIONS(DEFINE)
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)

void libc_loaded(const struct link_map *library) {
#define HOOK(name, ...) {#name, (void *)&own_##name, (AnyFunction)ask_##name},
  const Hook hooks[] = {QUESTIONS(HOOK)};
  interpose(library, hooks, COUNT_OF(hooks));
}
