/* What is needed to run another program. */
#pragma once

#include "support/platform.h"

/* A file that other processes can open by its path, and that no end of this process can leave behind. */
typedef struct {
  intptr_t descriptor;
  char path[PATH_SIZE];
} TransientFile;

/* Whatever the outcome, the file must be closed. */
bool transient_file_create(TransientFile *file);
void transient_file_close(TransientFile *file);

/* Whether the process has rights that its user lacks, so that the environment must not choose what it runs. */
bool process_is_privileged(void);

/* `name` is a path, or a command to look for on the PATH. */
bool path_of_program(char path[PATH_SIZE], const char *name);

static inline bool path_of_node(char path[PATH_SIZE]) {
  return path_of_program(path, setting("ZLUDA_NODE") ? setting("ZLUDA_NODE") : "node");
}
