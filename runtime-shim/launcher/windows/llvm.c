#include "launcher/llvm.h"
#include "support/process.h"

/* Where zluda_precompile's advice installs it, or else beside lld. */
bool find_llvm(char path[PATH_SIZE]) {
  char directory[PATH_SIZE], wanted[PATH_SIZE];
  return (path_of_user_cache(directory) &&
          format_path(wanted, "%s/llvm-%d/Library/bin/LLVM-C.dll", directory, LLVM_MAJOR) &&
          path_resolve(path, wanted)) ||
         (path_of_program(directory, "ld.lld") && path_to_parent(directory) &&
          format_path(wanted, "%s/LLVM-C.dll", directory) && path_resolve(path, wanted));
}
