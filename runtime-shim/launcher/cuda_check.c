/* cuda_check: one line for each of our libraries, saying whether it works on this machine. */
#include "launcher/options.h"
#include "launcher/probe_process.h"
#include "launcher/probes.h"
#include "support/log.h"

#include <stdlib.h>
#include <string.h>

/* Names the library that this process is to probe. */
#define PROBE_VARIABLE "ZLUDA_PROBE"

const char program_name[] = "cuda_check";

/* The driver, then the libraries. */
enum { CHECK_COUNT = 1 + LIBRARY_COUNT };
static const char *name_of(size_t index) { return index == 0 ? "nvcuda" : libraries[index - 1].name; }

/* Cuts the next line that is not empty out of the text. Null at the end. */
static char *next_line(char **text) {
  if (!*text) return NULL;
  *text += strspn(*text, "\r\n");
  if (!**text) return NULL;
  char *line = *text;
  *text += strcspn(line, "\r\n");
  if (**text) *(*text)++ = 0;
  make_printable(line);
  return line;
}

static void report_success(const char *name, char *output) {
  char line[PATH_SIZE];
  char *path = next_line(&output);
  for (char *c = path; c && *c; c++) {
    if (*c == '/') *c = SHOWN_SEPARATOR;
  }
  format_path(line, "%-10s: OK (%s)", name, path ? path : "");
  print_output_line(line);
  for (const char *note; (note = next_line(&output));) print_error_line(note);
}

static const char *without(const char *start, const char *text) {
  return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : text;
}

static void report_failure(const char *name, char *errors, const ProbeEnding *ending) {
  char line[LINE_SIZE];
  snprintf(line, sizeof line, "%-10s: ERROR:", name);
#define ADD(...) snprintf(line + strlen(line), sizeof line - strlen(line), __VA_ARGS__)
  for (const char *cause; (cause = next_line(&errors));) ADD(" %s", without("cuda_check: ", without("zluda: ", cause)));
  if (ending->outcome == PROBE_TIMED_OUT) ADD(" no answer in %d s; " PROBE_CRASH_ADVICE, PROBE_SECONDS);
  if (ending->outcome == PROBE_CRASHED) ADD(" crashed with %s; " PROBE_CRASH_ADVICE, ending->crash);
  print_output_line(line);
}

static bool check(const char *name) {
  TransientFile output, errors;
  if (!transient_file_create(&output) || !transient_file_create(&errors))
    fail(EXIT_USAGE, "cannot write a temporary file, for which it needs " TRANSIENT_FILE_NEEDS);
  set_variable(PROBE_VARIABLE, name);
  ProbeEnding ending = probe_process_run(&output, &errors);
  bool has_passed = ending.outcome == PROBE_PASSED;
  Buffer said = {0};
  file_read(has_passed ? output.path : errors.path, &said);
  if (has_passed)
    report_success(name, said.bytes);
  else
    report_failure(name, said.bytes, &ending);
  free(said.bytes);
  transient_file_close(&output);
  transient_file_close(&errors);
  return has_passed;
}

static void probe(const char *name) {
  probe_process_begin();
  if (strcmp(name, name_of(0)) == 0) {
    probe_driver();
    return;
  }
  for (size_t i = 0; i < LIBRARY_COUNT; i++) {
    if (strcmp(name, libraries[i].name) == 0) {
      probe_library(&libraries[i]);
      return;
    }
  }
  fail(EXIT_USAGE, PROBE_VARIABLE " is set, but names no library; unset it");
}

static struct {
  bool is_chosen;
  const char *only;
} self_test;

/* It has the compiler's needs, so it is a script. */
static _Noreturn void run_self_test(void) {
  char node[PATH_SIZE], script[PATH_SIZE], launcher[PATH_SIZE], cases[PATH_SIZE];
  if (!path_of_node(node))
    fail(EXIT_USAGE, "the self-test needs Node: install version 20 or later, or name it in ZLUDA_NODE");
  built_file(cases, "self-test/cases.json.gz");
  path_to_parent(cases);
  hand_over_to((const char *[]){node, built_file(script, PACKAGE_FOLDER "dist/self-test/main.js"),
                                built_file(launcher, LAUNCHER_FILE), cases, self_test.only, NULL});
}

static void read_choice(Arguments arguments, bool is_chosen[CHECK_COUNT]) {
  enum { OWN_OPTIONS = 2 };
  Option options[OWN_OPTIONS + CHECK_COUNT] = {
      {"self-test", NULL, "compare this GPU's answers with NVIDIA's, and write a report", store_flag,
       &self_test.is_chosen},
      {"only", "text", "with --self-test, run only the checks whose names hold this", store_text,
       (void *)&self_test.only},
  };
  for (size_t i = 0; i < CHECK_COUNT; i++)
    options[OWN_OPTIONS + i] =
        (Option){name_of(i), NULL, i == 0 ? "check the driver" : "check this library", store_flag, &is_chosen[i]};
  Command command = {"[options]",
                     "Check that CUDA programs can run on this machine. With no option, check every library.", options,
                     COUNT_OF(options)};
  Arguments rest = options_read(&command, arguments);
  const char *extra = arguments_take(&rest);
  if (extra) USAGE_ERROR("unexpected argument '%s'", extra);
}

int main(int argc, char **argv) {
  (void)argc;
  if (setting(PROBE_VARIABLE)) {
    probe(setting(PROBE_VARIABLE));
    return 0;
  }
  bool is_chosen[CHECK_COUNT] = {false}, has_choice = false, all_work = true;
  read_choice(arguments_of(argv), is_chosen);
  for (size_t i = 0; i < CHECK_COUNT; i++) has_choice |= is_chosen[i];
  if (self_test.only && !self_test.is_chosen) USAGE_ERROR("option '--only' needs --self-test");
  if (self_test.is_chosen && has_choice) USAGE_ERROR("option '--self-test' cannot be used with a library's option");
  if (self_test.is_chosen) run_self_test();
  for (size_t i = 0; i < CHECK_COUNT; i++) {
    if (has_choice && !is_chosen[i]) continue;
    /* Most programs need none of the libraries, so one counts only if it was asked for. */
    if (!check(name_of(i)) && (has_choice || i == 0)) all_work = false;
  }
  return all_work ? 0 : 1;
}
