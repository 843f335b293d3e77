/* zluda.exe: sets up the environment as cli/native.ts does on Linux, and starts the program with our DLLs in it.
   The build defines TARGETS and LLVM_MAJOR from the project's tables. */
#include "launcher/inject.h"
#include "launcher/options.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

#define PROFILE_HEADER "profile version=1"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

_Static_assert(2 + LIBRARY_COUNT <= MAX_INJECTED, "the hooks, the driver and the libraries must fit");

const char program_name[] = "zluda";

static const char *built_file(char path[PATH_SIZE], const char *relative) {
  char resolved[PATH_SIZE];
  if (!path_resolve(resolved, own_file(path, relative)))
    fail(EXIT_USAGE, "%s is missing; install the package again", path);
  return path;
}

static bool is_listed(const char *list, const char *word, size_t length) {
  for (; *list; list += strspn(list, ", ")) {
    size_t own_length = strcspn(list, ",");
    if (own_length == length && strncmp(list, word, length) == 0) return true;
    list += own_length;
  }
  return false;
}

/* Where zluda_precompile's advice installs it, or else beside lld. */
static bool find_llvm(char path[PATH_SIZE]) {
  char directory[PATH_SIZE], wanted[PATH_SIZE];
  return (path_of_user_cache(directory) &&
          format_path(wanted, "%s/llvm-%d/Library/bin/LLVM-C.dll", directory, LLVM_MAJOR) &&
          path_resolve(path, wanted)) ||
         (path_of_program(directory, "ld.lld") && path_to_parent(directory) &&
          format_path(wanted, "%s/LLVM-C.dll", directory) && path_resolve(path, wanted));
}

static void use_simulator(const char *targets) {
  for (const char *target = targets;; target++) {
    size_t length = strcspn(target, ",");
    if (!is_listed(TARGETS, target, length))
      fail(EXIT_USAGE, "cannot simulate \"%.*s\": choose one of " TARGETS, (int)length, target);
    target += length;
    if (!*target) break;
  }
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    fail(EXIT_USAGE, "the simulator needs a CPU with AVX2 and FMA");
  char path[PATH_SIZE];
  if (!setting("ZLUDA_LLVM")) {
    if (!find_llvm(path))
      fail(EXIT_USAGE, "the simulator needs LLVM %d; set ZLUDA_LLVM to the path of its LLVM-C.dll", LLVM_MAJOR);
    set_variable("ZLUDA_LLVM", path);
  }
  set_variable("ZLUDA_HIP_LIB", built_file(path, "simulator/amdhip64_6.dll"));
  set_variable("ZLUDA_SIMULATE", targets);
}

static bool is_profile(const char *text) {
  if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) text += strlen(BYTE_ORDER_MARK);
  while (*(text += strspn(text, " \t\r\n")) == '#') text += strcspn(text, "\r\n");
  return strncmp(text, PROFILE_HEADER, strlen(PROFILE_HEADER)) == 0 && strchr(" \t\r\n", text[strlen(PROFILE_HEADER)]);
}

/* Any other file is refused, so that a slip harms nothing. */
static void start_profile(const char *given) {
  char path[PATH_SIZE], cause[PATH_SIZE];
  Buffer text = {0};
  if (file_read(given, &text) == FILE_UNREADABLE) fail(EXIT_USAGE, "cannot record to %s: it cannot be read", given);
  char *addition = PROFILE_HEADER "\n";
  if (text.size > 0) {
    if (strncmp(text.bytes, "\xff\xfe", 2) == 0)
      fail(EXIT_USAGE, "cannot record to %s: it is in UTF-16; save it as UTF-8", given);
    if (!is_profile(text.bytes)) fail(EXIT_USAGE, "cannot record to %s: this is not a profile of version 1", given);
    addition = text.bytes[text.size - 1] == '\n' ? "" : "\n";
  }
  if (!file_append(given, (Buffer){addition, strlen(addition)}) || !path_resolve(path, given))
    fail(EXIT_USAGE, "cannot record to %s: %s", given, error_text(cause, GetLastError()));
  free(text.bytes);
  set_variable("ZLUDA_RECORD", path);
}

static void use_nvidia_driver(void) {
  wchar_t system[MAX_PATH];
  char directory[PATH_SIZE], wanted[PATH_SIZE], path[PATH_SIZE];
  if (setting("ZLUDA_CUDA_LIB")) return;
  if (!GetSystemDirectoryW(system, MAX_PATH) || !narrow(directory, PATH_SIZE, system) ||
      !format_path(wanted, "%s/" DRIVER_LIBRARY, directory) || !path_resolve(path, wanted)) {
    fail(EXIT_USAGE, "cannot find NVIDIA's " DRIVER_LIBRARY ": install its driver, or name it in ZLUDA_CUDA_LIB");
  }
  set_variable("ZLUDA_CUDA_LIB", path);
}

static void add_dll(Injection *injection, const char *relative) {
  char directory[PATH_SIZE];
  built_file(directory, relative);
  char *name = strrchr(directory, '\\');
  *name++ = 0;
  if (!injection_add(injection, directory, name)) {
    fail(EXIT_USAGE, "Windows cannot load DLLs from %s into a new process: move it to a shorter path of ASCII letters",
         directory);
  }
}

static void choose_dlls(Injection *injection, const Options *options) {
  add_dll(injection, REDIRECT_LIBRARY);
  add_dll(injection, options->zluda_trace || options->nvidia_trace ? "trace/" DRIVER_LIBRARY : DRIVER_LIBRARY);
  for (size_t i = 0; i < LIBRARY_COUNT; i++) {
    if (!options->nvidia_trace && !options->is_left_out[i]) add_dll(injection, libraries[i].file);
  }
}

int main(void) {
  static Options options;
  static Injection injection;
  char path[PATH_SIZE];
  options_read(&options);
  choose_dlls(&injection, &options);
  if (options.simulate[0]) use_simulator(options.simulate);
  if (options.zluda_trace) set_variable("ZLUDA_CUDA_LIB", built_file(path, DRIVER_LIBRARY));
  if (options.nvidia_trace) use_nvidia_driver();
  if (options.record[0]) start_profile(options.record);

  /* CreateProcess may write to the line. */
  static wchar_t line[LONGEST_TEXT];
  wmemcpy(line, options.line, wcslen(options.line));
  PROCESS_INFORMATION child = start_in_our_place(options.program, line);
  injection_apply(&injection, child.hProcess);
  end_with(child);
}
