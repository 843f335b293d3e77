#include "launcher/options.h"

#include <string.h>

static const char HELP[] =
    "Usage: zluda [options] -- PROGRAM [ARG...]\r\n\r\n"
    "Run a CUDA program on an AMD GPU, with the code that zluda_precompile stored for it.\r\n\r\n"
    "Options:\r\n"
    "  --simulate <target>    run on the CPU, in a simulator of this GPU (such as gfx1100)\r\n"
    "  --record <file>        add the kernels that it uses to a profile, for zluda_precompile --profile\r\n"
    "  --without <libraries>  let the program use its own copy of these: " FAMILIES ", all\r\n"
    "  --zluda-trace          log every call of the driver and the libraries to a folder under ZLUDA_LOG_DIR\r\n"
    "  --nvidia-trace         the same, but on NVIDIA's driver (or ZLUDA_CUDA_LIB)\r\n"
    "  -h, --help             display help for command";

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

static void leave_out(Options *options, char *names) {
  for (const char *name = strtok(names, ", "); name; name = strtok(NULL, ", ")) {
    if (!libraries_leave_out(options->is_left_out, name))
      fail(EXIT_USAGE, "\"%s\" is not one of " FAMILIES ", all, or a release like cublas12", name);
  }
}

static void read_option(Options *options, const char *word, const wchar_t **rest) {
  char names[PATH_SIZE];
  if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
    print_line(STD_OUTPUT_HANDLE, HELP);
    ExitProcess(0);
  } else if (strcmp(word, "--zluda-trace") == 0) {
    options->zluda_trace = true;
  } else if (strcmp(word, "--nvidia-trace") == 0) {
    options->nvidia_trace = true;
  } else if (read_value("--without", word, rest, names)) {
    leave_out(options, names);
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
