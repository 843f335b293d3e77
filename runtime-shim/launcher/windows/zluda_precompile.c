/* zluda_precompile.exe, for installers and other callers that cannot run a script: starts the command in Node. */
#include "launcher/windows/start.h"
#include "support/process.h"

const char program_name[] = "zluda_precompile";

/* An installation must not fail for want of us, whatever is wrong. */
static int failure_status(void) {
  char word[PATH_SIZE];
  for (const wchar_t *rest = command_line_arguments();
       *rest && command_line_take(&rest, word) && strcmp(word, "--") != 0;) {
    if (strcmp(word, "--hook") == 0) return 0;
  }
  return EXIT_USAGE;
}

int main(void) {
  static wchar_t line[LONGEST_TEXT];
  char wanted[PATH_SIZE], script[PATH_SIZE], node[PATH_SIZE];
  if (!path_resolve(script, native_path(wanted, PACKAGE_FOLDER "dist/cli/zluda_precompile.js")))
    fail(failure_status(), "%s is missing: this program works only in its place in the package", wanted);
  if (!path_of_node(node))
    fail(failure_status(), "cannot find Node: install version 20 or later, or set ZLUDA_NODE to its node.exe");

  const wchar_t *arguments = command_line_arguments();
  if (!command_line_add(line, node) || !command_line_add(line, script) ||
      wcslen(line) + 1 + wcslen(arguments) >= LONGEST_TEXT) {
    fail(failure_status(), "the command line is too long; name a folder or a pattern instead of each file");
  }
  wchar_t *end = line + wcslen(line);
  *end = ' ';
  wmemcpy(end + 1, arguments, wcslen(arguments) + 1);
  end_with(start_in_our_place(node, line));
}
