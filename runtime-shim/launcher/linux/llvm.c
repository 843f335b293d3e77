#include "launcher/llvm.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

#define MAJOR DIGITS_OF(LLVM_MAJOR)

/* Debian, Fedora, Arch and Gentoo each have their own place for a numbered LLVM. */
#define SYSTEM_PREFIXES                                                                                                \
  "/usr/lib/llvm-" MAJOR ":/usr/lib64/llvm" MAJOR ":/usr/lib/llvm" MAJOR ":/usr/lib/llvm/" MAJOR ":/usr:/usr/local"

static const char *const DIRECTORIES[] = {"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"};
static const char *const NAMES[] = {"libLLVM.so." MAJOR ".1", "libLLVM-" MAJOR ".so"};

static bool find_under(char path[PATH_SIZE], const char *prefix) {
  for (size_t i = 0; i < COUNT_OF(DIRECTORIES); i++) {
    for (size_t j = 0; j < COUNT_OF(NAMES); j++) {
      if (format_path(path, "%s/%s/%s", prefix, DIRECTORIES[i], NAMES[j]) && is_regular_file(path)) return true;
    }
  }
  return false;
}

/* /opt/llvm/bin, with or without a closing slash, belongs to /opt/llvm. */
static bool find_beside(char path[PATH_SIZE], const char *programs) {
  char prefix[PATH_SIZE];
  size_t length = strlen(programs);
  while (length > 1 && programs[length - 1] == '/') length--;
  return format_path(prefix, "%.*s", (int)length, programs) && path_to_parent(prefix) && find_under(path, prefix);
}

/* A relative entry would load whatever lies in the current directory. */
static bool search(char path[PATH_SIZE], const char *list, bool (*find)(char *, const char *)) {
  while (list && *list) {
    char entry[PATH_SIZE];
    size_t length = strcspn(list, ":");
    if (list[0] == '/' && format_path(entry, "%.*s", (int)length, list) && find(path, entry)) return true;
    list += length + (list[length] != 0);
  }
  return false;
}

static bool find_in_user_data(char path[PATH_SIZE]) {
  const char *data = setting("XDG_DATA_HOME");
  char directory[PATH_SIZE], prefix[PATH_SIZE];
  if (!data || data[0] != '/') {
    const char *home = setting("HOME");
    const struct passwd *user = home ? NULL : getpwuid(geteuid());
    if (user) home = user->pw_dir;
    if (!home || !format_path(directory, "%s/.local/share", home)) return false;
    data = directory;
  }
  return format_path(prefix, "%s/zluda_precompile/llvm-" MAJOR, data) && find_under(path, prefix);
}

static bool find_in_user_cache(char path[PATH_SIZE]) {
  char cache[PATH_SIZE], prefix[PATH_SIZE];
  return path_of_user_cache(cache) && format_path(prefix, "%s/llvm-" MAJOR, cache) && find_under(path, prefix);
}

bool find_llvm(char path[PATH_SIZE]) {
  const char *listed = setting("ZLUDA_LLVM_PREFIXES");
  if (search(path, listed ? listed : SYSTEM_PREFIXES, find_under)) return true;
  return (!listed && search(path, setting("PATH"), find_beside)) || find_in_user_data(path) || find_in_user_cache(path);
}
