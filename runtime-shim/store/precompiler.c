#include "store/precompiler.h"
#include "store/bundle.h"
#include "store/profile.h"
#include "support/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND "zluda_precompile"
/* From the directory of a shim that is still where it was built. */
#define SCRIPT_IN_PACKAGE "../../dist/cli/" COMMAND ".js"

/* Variables that were meant for the host program, and are kept from the precompiler. LD_LIBRARY_PATH is dropped only on
   a second try: an application's own libraries can break Node, and yet some installations of Node need it. */
static const char *const host_variables[] = {"LD_LIBRARY_PATH", "LD_AUDIT",        "LD_PRELOAD",
                                             "NODE_OPTIONS",    "NODE_CHANNEL_FD", NULL};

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

static void run_with(const char *const *arguments, const char *const *unset, char why[LINE_SIZE]) {
  TransientFile output;
  int status = transient_file_create(&output, "", 0) ? process_run(arguments, unset, output.path) : PROCESS_NOT_RUN;
  Buffer said = {0};
  bool has_failed = status != 0 && status != PROCESS_NOT_RUN;
  if (has_failed) file_read(output.path, &said);
  transient_file_close(&output);
  if (has_failed)
    snprintf(why, LINE_SIZE, "%.1000s ended with status %d: %.2000s", arguments[0], status,
             said.bytes ? said.bytes : "");
  else
    snprintf(why, LINE_SIZE, "%s", status == 0 ? "" : "no process could be started");
  for (char *end = why; (end = strchr(end, '\n')); end++) *end = end[1] ? ' ' : 0;
  free(said.bytes);
}

static void run_on_files(const Compilation *compilation, const char *input, const char *profile, char why[LINE_SIZE]) {
  Command command;
  if (!find_precompiler(&command)) return;
  const char *strict = compilation->is_strict ? "--strict" : NULL;
  const char *all[] = {command.node, command.path,        input,  "--link", "--cache", "--quiet", "--profile", profile,
                       "--target",   compilation->target, strict, NULL};
  const char *const *arguments = command.node[0] ? all : all + 1;
  run_with(arguments, host_variables + 1, why);
  /* A diagnostic of ours shows that Node was able to run. */
  if (why[0] && !strstr(why, ": error[") && setting(host_variables[0])) run_with(arguments, host_variables, why);
}

void precompiler_run(const Compilation *compilation, char why[LINE_SIZE]) {
  snprintf(why, LINE_SIZE, "the module could not be handed to " COMMAND ", which needs " TRANSIENT_FILE_NEEDS);
  Buffer fatbins = bundle_fatbins(compilation->bundle);
  Buffer text = profile_text(compilation->key, compilation->kernel, true);
  TransientFile input, profile;
  bool has_input = transient_file_create(&input, fatbins.bytes, fatbins.size);
  bool has_profile = transient_file_create(&profile, text.bytes, text.size) && text.bytes;
  if (has_input && has_profile) run_on_files(compilation, input.path, profile.path, why);
  transient_file_close(&input);
  transient_file_close(&profile);
  free(text.bytes);
}
