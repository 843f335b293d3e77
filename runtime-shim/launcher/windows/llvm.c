#include "launcher/llvm.h"
#include "support/windows/win32.h"

static bool is_file_in(char path[PATH_SIZE], const char *directory, const char *name) {
  char file[PATH_SIZE];
  return format_path(file, "%s/%s", directory, name) && path_resolve(path, file);
}

/* Where zluda_precompile's advice installs it, or else on the PATH. */
bool find_llvm(char path[PATH_SIZE]) {
  char directory[PATH_SIZE], wanted[PATH_SIZE];
  return (path_of_user_cache(directory) &&
          format_path(wanted, "%s/llvm-%d/Library/bin/LLVM-C.dll", directory, LLVM_MAJOR) &&
          path_resolve(path, wanted)) ||
         search_path(path, "LLVM-C.dll", is_file_in);
}
