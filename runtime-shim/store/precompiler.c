#include "store/precompiler.h"
#include "support/process.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

#define COMMAND "zluda_precompile"
/* From the directory of a shim that is still where it was built. */
#define SCRIPT_IN_PACKAGE "../../dist/cli/" COMMAND ".js"

/* Variables that were meant for the host program, and are kept from the precompiler. Reading certificates would triple
   Node's start-up time. */
static const char *const host_variables[] = {
    "LD_LIBRARY_PATH", "LD_AUDIT", "LD_PRELOAD", "NODE_OPTIONS", "NODE_CHANNEL_FD", "NODE_EXTRA_CA_CERTS", NULL};

typedef struct {
  /* Empty unless the precompiler is a script. */
  char node[PATH_SIZE];
  char path[PATH_SIZE];
} Command;

bool precompiler_is_allowed(void) {
  const char *value = setting("ZLUDA_JIT");
  return (!value || strcmp(value, "0") != 0) && !process_is_privileged();
}

static bool find_command(Command *command, const char *name) {
  const char *suffix = strrchr(name, '.');
  command->node[0] = 0;
  if (!suffix || strcmp(suffix, ".js") != 0) return path_of_program(command->path, name);
  return path_resolve(command->path, name) && path_of_node(command->node);
}

static bool find_precompiler(Command *command) {
  if (setting("ZLUDA_PRECOMPILER")) return find_command(command, setting("ZLUDA_PRECOMPILER"));
  char shim[PATH_SIZE], script[PATH_SIZE];
  bool is_placed = path_of_binary_holding(shim, host_variables) && path_to_parent(shim) &&
                   format_path(script, "%s/" SCRIPT_IN_PACKAGE, shim) && path_resolve(shim, script);
  /* Beside a copy of the shim, that path may lead into a directory that anyone can write. */
  return (is_placed && file_is_trusted(shim) && find_command(command, shim)) || find_command(command, COMMAND);
}

bool precompiler_is_found(void) {
  Command command;
  return find_precompiler(&command);
}

Coprocess *precompiler_start(bool hides_libraries) {
  Command command;
  char program[16];
  if (!find_precompiler(&command)) return NULL;
  snprintf(program, sizeof program, "%u", process_id());
  const char *arguments[] = {command.node, command.path, "--serve", program, NULL};
  return coprocess_start(command.node[0] ? arguments : arguments + 1,
                         hides_libraries ? host_variables : host_variables + 1);
}
