/* zluda_ld, for LD_AUDIT: gives a program the libcuda.so.1 that lies beside this library, even where its rpath or an
   absolute path names another. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static char replacement[PATH_MAX];

static const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* Zero makes the loader drop this library. */
EXPORT unsigned la_version(unsigned version) {
  Dl_info self;
  if (!dladdr(replacement, &self)) return 0;
  const char *path = self.dli_fname;
  char directory[PATH_MAX] = "";
  if (path[0] != '/' && !getcwd(directory, sizeof directory)) return 0;
  int length = snprintf(replacement, sizeof replacement, "%s%s%.*slibcuda.so.1", directory, directory[0] ? "/" : "",
                        (int)(file_name(path) - path), path);
  if (length >= (int)sizeof replacement) return 0;
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* libcuda.so, or that with a version such as .1 or .580.65.06. */
static int names_driver(const char *path) {
  const char *name = file_name(path);
  size_t length = strlen("libcuda.so");
  return strncmp(name, "libcuda.so", length) == 0 && name[length + strspn(name + length, ".0123456789")] == 0;
}

/* A cookie starts as the link map of the object that asks. The tracer asks for the driver that it wraps. */
EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
  const struct link_map *asker = (const struct link_map *)*cookie;
  return flag == LA_SER_ORIG && names_driver(name) && !names_driver(asker->l_name) ? replacement : (char *)name;
}
