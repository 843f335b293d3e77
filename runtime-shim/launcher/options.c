#include "launcher/options.h"

#include <string.h>

static const char *const HELP[] = {
    "Usage: zluda [options] -- PROGRAM [ARG...]",
    "",
    "Run a CUDA program on an AMD GPU, with the code that zluda_precompile stored for it.",
    "",
    "Options:",
    "  --simulate <target>  run on the CPU, in a simulator of this GPU (such as gfx1100)",
    "  --record <file>      add the kernels that it uses to a profile, for zluda_precompile --profile",
    "  --zluda-trace        log every driver call to a folder under ZLUDA_LOG_DIR",
    "  --nvidia-trace       the same, but on NVIDIA's driver (or ZLUDA_CUDA_LIB)",
    "  -h, --help           display help for command",
};

#define TRY_HELP "; try: zluda --help"

static void take(const wchar_t **rest, char word[PATH_SIZE]) {
  if (!command_line_take(rest, word)) fail(EXIT_USAGE, "an argument is longer than %d bytes", PATH_SIZE - 1);
}

/* NAME VALUE or NAME=VALUE. False if `word` is another option. */
static bool read_value(const char *name, const char *word, const wchar_t **rest, char value[PATH_SIZE]) {
  size_t length = strlen(name);
  if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '=')) return false;
  if (word[length])
    format_path(value, "%s", word + length + 1);
  else
    take(rest, value);
  if (!value[0]) fail(EXIT_USAGE, "option '%s' needs a value" TRY_HELP, name);
  return true;
}

static void read_option(Options *options, const char *word, const wchar_t **rest) {
  if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
    for (size_t i = 0; i < COUNT_OF(HELP); i++) print_line(STD_OUTPUT_HANDLE, HELP[i]);
    ExitProcess(0);
  } else if (strcmp(word, "--zluda-trace") == 0) {
    options->zluda_trace = true;
  } else if (strcmp(word, "--nvidia-trace") == 0) {
    options->nvidia_trace = true;
  } else if (!read_value("--simulate", word, rest, options->simulate) &&
             !read_value("--record", word, rest, options->record)) {
    fail(EXIT_USAGE, "unknown option '%s'" TRY_HELP, word);
  }
}

void options_read(Options *options) {
  const wchar_t *rest = command_line_arguments();
  char *word = options->program;
  for (bool are_options_over = false;;) {
    options->line = rest;
    take(&rest, word);
    if (are_options_over || word[0] != '-') break;
    are_options_over = strcmp(word, "--") == 0;
    if (!are_options_over) read_option(options, word, &rest);
  }
  if (!word[0]) fail(EXIT_USAGE, "name the program to run" TRY_HELP);
  if (options->nvidia_trace && (options->zluda_trace || options->simulate[0] || options->record[0]))
    fail(EXIT_USAGE, "option '--nvidia-trace' cannot be used with --zluda-trace, --simulate or --record");
}
