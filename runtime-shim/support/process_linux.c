#include "support/process.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool transient_file_create(TransientFile *file) {
  file->descriptor = memfd_create("zluda", MFD_CLOEXEC);
  /* Our number as /proc has it, which in a PID namespace may not be getpid's. */
  char self[16] = "";
  if (file->descriptor < 0 || readlink("/proc/self", self, sizeof self - 1) < 0) return false;
  snprintf(file->path, sizeof file->path, "/proc/%s/fd/%d", self, (int)file->descriptor);
  return true;
}

void transient_file_close(TransientFile *file) {
  if (file->descriptor >= 0) close((int)file->descriptor);
}

bool process_is_privileged(void) { return getauxval(AT_SECURE) != 0; }

static bool is_program(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool path_of_program(char path[PATH_SIZE], const char *name) {
  if (strchr(name, '/')) return format_path(path, "%s", name) && is_program(path);
  for (const char *list = setting("PATH") ? setting("PATH") : "/usr/local/bin:/usr/bin"; *list;) {
    size_t length = strcspn(list, ":");
    /* A relative entry would run whatever lies in the directory that the program happens to be in. */
    if (list[0] == '/' && format_path(path, "%.*s/%s", (int)length, list, name) && is_program(path)) return true;
    list += length + (list[length] != 0);
  }
  return false;
}
