/* zluda_ld, for LD_AUDIT: gives a program the libcuda.so.1 that lies beside this library, and the libraries whose paths
   ZLUDA_LIBRARIES lists, even where its rpath or an absolute path names others. */
#include "support/platform.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char driver[PATH_MAX];
/* Null if the variable is unset. Otherwise its paths, each ending in a NUL. */
static char *libraries, *libraries_end;

static const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static void read_libraries(void) {
  const char *list = secure_getenv("ZLUDA_LIBRARIES");
  libraries = list ? strdup(list) : NULL;
  for (libraries_end = libraries; libraries && *libraries_end; libraries_end++) {
    if (*libraries_end == ':') *libraries_end = 0;
  }
}

/* Zero makes the loader drop this library. */
EXPORT unsigned la_version(unsigned version) {
  Dl_info self;
  if (!dladdr(driver, &self)) return 0;
  const char *path = self.dli_fname;
  char directory[PATH_MAX] = "";
  if (path[0] != '/' && !getcwd(directory, sizeof directory)) return 0;
  int length = snprintf(driver, sizeof driver, "%s%s%.*slibcuda.so.1", directory, directory[0] ? "/" : "",
                        (int)(file_name(path) - path), path);
  if (length >= (int)sizeof driver) return 0;
  read_libraries();
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* Whether the name is the stem, or that with more of a version, such as .1 or .580.65.06. */
static bool has_stem(const char *name, const char *stem) {
  size_t length = strlen(stem);
  if (strncmp(name, stem, length) != 0) return false;
  return name[length] == 0 || (name[length] == '.' && name[length + strspn(name + length, ".0123456789")] == 0);
}

static bool names_driver(const char *path) { return has_stem(file_name(path), "libcuda.so"); }

/* The list has the oldest release first, so a name with no version gets the newest. */
static char *find_library(const char *name) {
  char *found = NULL;
  bool is_unversioned = strlen(name) > 3 && strcmp(name + strlen(name) - 3, ".so") == 0;
  for (char *path = libraries; path < libraries_end; path += strlen(path) + 1) {
    if (has_stem(name, file_name(path)) || (is_unversioned && has_stem(file_name(path), name))) found = path;
  }
  return found;
}

/* A question mark before its path makes ours yield to the program's own copy. It then stands in only for a file that
   does not exist, or once the search has come to the system's own folders. */
static char *choose(const char *name, bool is_last_resort) {
  char *ours = find_library(file_name(name));
  if (!ours || ours[0] != '?') return ours ? ours : (char *)name;
  return (is_last_resort || name[0] == '/') && access(name, F_OK) != 0 ? ours + 1 : (char *)name;
}

/* Our folder is on the search path, and also holds the libraries that the list leaves out. */
static bool is_left_out(const char *path) {
  size_t folder_length = (size_t)(file_name(driver) - driver);
  return libraries && strncmp(path, driver, folder_length) == 0 && !names_driver(path);
}

/* A cookie starts as the link map of the object that asks. The tracer asks for the driver that it wraps. A file that
   does not exist makes the loader go on searching, which a null answer does not always. */
EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
  const struct link_map *asker = (const struct link_map *)*cookie;
  if (flag == LA_SER_LIBPATH && is_left_out(name)) return "/proc/self/left-out";
  if (flag == LA_SER_DEFAULT) return choose(name, true);
  if (flag != LA_SER_ORIG) return (char *)name;
  if (names_driver(name) && !names_driver(asker->l_name)) return driver;
  return choose(name, false);
}
