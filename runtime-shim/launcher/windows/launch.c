#include "launcher/launch.h"
#include "launcher/windows/inject.h"
#include "launcher/windows/start.h"

#include <string.h>

_Static_assert(2 + LIBRARY_COUNT <= MAX_INJECTED, "the hooks, the driver and the libraries must fit");

static Injection injection;

static void add_dll(const char *relative) {
  char directory[PATH_SIZE];
  built_file(directory, relative);
  char *name = strrchr(directory, '\\');
  *name++ = 0;
  if (!injection_add(&injection, directory, name)) {
    fail(EXIT_USAGE, "Windows cannot load DLLs from %s into a new process: move it to a shorter path of ASCII letters",
         directory);
  }
}

void redirect_libraries(const Redirection *redirection) {
  add_dll(REDIRECT_LIBRARY);
  add_dll(redirection->is_traced ? "trace/" DRIVER_LIBRARY : DRIVER_LIBRARY);
  for (size_t i = 0; i < LIBRARY_COUNT; i++) {
    if (!redirection->is_left_out[i]) add_dll(libraries[i].file);
  }
}

const char *simulator_path(char path[PATH_SIZE]) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    fail(EXIT_USAGE, "the simulator needs a CPU with AVX2 and FMA");
  return built_file(path, "simulator/amdhip64_6.dll");
}

void use_real_hip(void) { fail(EXIT_USAGE, "option '--real-hip' is only for Linux, whose driver it emulates"); }

bool find_nvidia_driver(char path[PATH_SIZE]) {
  wchar_t system[MAX_PATH];
  char directory[PATH_SIZE], wanted[PATH_SIZE];
  return GetSystemDirectoryW(system, MAX_PATH) && narrow(directory, PATH_SIZE, system) &&
         format_path(wanted, "%s/" DRIVER_LIBRARY, directory) && path_resolve(path, wanted);
}

/* The line goes on exactly as it was given: not every program splits its own as we would. */
void become_program(Arguments command) {
  /* CreateProcess may write to it. */
  static wchar_t line[LONGEST_TEXT];
  wmemcpy(line, command, wcslen(command));
  PROCESS_INFORMATION child = start_in_our_place(arguments_take(&command), line);
  injection_apply(&injection, child.hProcess);
  end_with(child);
}
