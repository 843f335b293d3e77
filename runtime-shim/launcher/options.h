/* Reads a command's options, and prints its help, from one table. */
#pragma once

#include "launcher/program.h"

typedef struct {
  /* With no dashes. */
  const char *name;
  /* What the help calls its value. Null for a flag, which takes none. */
  const char *placeholder;
  const char *help;
  /* Called each time that the option is given. */
  void (*store)(void *target, const char *value);
  void *target;
} Option;

/* For a target that is a `bool`, and for one that is a `const char *`. */
void store_flag(void *target, const char *value);
void store_text(void *target, const char *value);

typedef struct {
  const char *usage, *description;
  const Option *options;
  size_t option_count;
} Command;

/* Reads up to `--` or the first word that is no option, and returns the rest. Ends the process after --help, or for
   wrong usage. A value is written `--name VALUE` or `--name=VALUE`. */
Arguments options_read(const Command *command, Arguments arguments);

#define USAGE_ERROR(format, ...) fail(EXIT_USAGE, format "; try: %s --help", __VA_ARGS__ __VA_OPT__(, ) program_name)
