#include "launcher/options.h"

#include <stdlib.h>
#include <string.h>

void store_flag(void *target, const char *value) {
  (void)value;
  *(bool *)target = true;
}

void store_text(void *target, const char *value) { *(const char **)target = value; }

static void print_option(const char *spelling, const char *help) {
  char line[PATH_SIZE];
  format_path(line, "  %-21s  %s", spelling, help);
  print_output_line(line);
}

static _Noreturn void show_help(const Command *command) {
  char text[PATH_SIZE];
  format_path(text, "Usage: %s %s", program_name, command->usage);
  const char *heading[] = {text, "", command->description, "", "Options:"};
  for (size_t i = 0; i < COUNT_OF(heading); i++) print_output_line(heading[i]);
  for (size_t i = 0; i < command->option_count; i++) {
    const Option *option = &command->options[i];
    format_path(text, option->placeholder ? "--%s <%s>" : "--%s", option->name, option->placeholder);
    print_option(text, option->help);
  }
  print_option("-h, --help", "display help for command");
  exit(0);
}

static const Option *find_option(const Command *command, const char *word) {
  for (size_t i = 0; word[1] == '-' && i < command->option_count; i++) {
    const Option *option = &command->options[i];
    if (strncmp(word + 2, option->name, strlen(option->name)) != 0) continue;
    char next = word[2 + strlen(option->name)];
    if (next == 0 || (next == '=' && option->placeholder)) return option;
  }
  USAGE_ERROR("unknown option '%s'", word);
}

static void read_option(const Command *command, const char *word, Arguments *rest) {
  if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) show_help(command);
  const Option *option = find_option(command, word);
  const char *value = NULL;
  if (option->placeholder) {
    const char *equals = strchr(word, '=');
    value = equals ? equals + 1 : arguments_take(rest);
    if (!value || !value[0]) USAGE_ERROR("option '--%s' needs a value", option->name);
  }
  option->store(option->target, value);
}

Arguments options_read(const Command *command, Arguments arguments) {
  for (;;) {
    Arguments from_word = arguments;
    const char *word = arguments_take(&arguments);
    if (!word || word[0] != '-') return from_word;
    if (strcmp(word, "--") == 0) return arguments;
    read_option(command, word, &arguments);
  }
}
