/* The program inherits this process as it is, so nothing here may change a signal or a limit, or leave a file open. */
#include "launcher/launch.h"
#include "launcher/llvm.h"
#include "support/coprocess.h"
#include "support/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define AUDIT_LIBRARY "zluda_ld"
/* glibc passes over a longer entry of LD_AUDIT, and says nothing. */
#define LONGEST_AUDIT_PATH 254
/* An audit library makes glibc fix the size of static thread-local storage before it has seen a program's libraries. */
#define STATIC_TLS_TUNABLE "glibc.rtld.optional_static_tls=16384"
#define CXX_LIBRARY "libstdc++.so.6"
#define PRECOMPILER_FROM_HERE "../../dist/cli/zluda_precompile.js"

/* A copy of the variable's value for strsep to cut up, or null. */
static char *copy_of(const char *variable) {
  const char *value = setting(variable);
  char *copy = value ? strdup(value) : NULL;
  if (value && !copy) fail(EXIT_USAGE, "out of memory");
  return copy;
}

static bool is_same(const char *entry, const char *ours) { return strcmp(entry, ours) == 0; }
static bool has_same_name(const char *entry, const char *ours) { return is_same(basename(entry), basename(ours)); }

/* Puts `ours` first in a list of the loader's. Drops what it replaces, which an outer launcher may have put there. */
static void prepend(const char *variable, const char *ours, bool (*is_replaced)(const char *, const char *)) {
  char *old = copy_of(variable);
  char *list = malloc(strlen(ours) + (old ? strlen(old) : 0) + sizeof ":");
  if (!list) fail(EXIT_USAGE, "out of memory");
  char *end = stpcpy(list, ours);
  for (char *rest = old, *entry; (entry = strsep(&rest, ":"));) {
    if (!is_replaced(entry, ours)) end += sprintf(end, ":%s", entry);
  }
  set_variable(variable, list);
  free(list);
  free(old);
}

static bool can_compile_at_run_time(void) {
  char path[PATH_SIZE];
  const char *jit = setting("ZLUDA_JIT");
  return !(jit && is_same(jit, "0")) && setting("ZLUDA_PRECOMPILER") && setting("ZLUDA_NODE") &&
         (setting("ZLUDA_LLVM") || find_llvm(path));
}

/* For zluda_ld. A question mark before a path lets the program's own copy come first. Nobody need have precompiled
 * that. */
static void list_libraries(const bool is_left_out[LIBRARY_COUNT]) {
  char list[LIBRARY_COUNT * (PATH_SIZE + 1)] = "", path[PATH_SIZE];
  char *end = list;
  for (size_t i = 0; i < LIBRARY_COUNT; i++) {
    if (is_left_out[i]) continue;
    bool yields = libraries[i].yields && can_compile_at_run_time();
    end += sprintf(end, "%s%s%s", end > list ? ":" : "", yields ? "?" : "", library_path(path, &libraries[i]));
  }
  set_variable("ZLUDA_LIBRARIES", list);
}

/* Numba's keys do not tell a cubin that carries its PTX from one that was made without us. */
static void separate_numba_cache(void) {
  char cache[PATH_SIZE], path[PATH_SIZE];
  if (!setting("NUMBA_CACHE_DIR") && path_of_user_cache(cache) && format_path(path, "%s/numba", cache))
    set_variable("NUMBA_CACHE_DIR", path);
}

static bool have_same_owner(const char *one, const char *other) {
  struct stat first, second;
  return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_uid == second.st_uid;
}

/* From a launcher that was copied out of its package, the path may lead to where anyone can write. Whoever owns the
   launcher can run code as us already. */
static bool find_precompiler(char script[PATH_SIZE]) {
  char directory[PATH_SIZE], wanted[PATH_SIZE];
  return path_of_executable(directory) && path_to_parent(directory) &&
         format_path(wanted, "%s/" PRECOMPILER_FROM_HERE, directory) && path_resolve(script, wanted) &&
         (file_is_trusted(script) || have_same_owner(script, "/proc/self/exe"));
}

/* For a miss, by when the program may have changed its PATH. A precompiled program needs neither. */
static void name_precompiler(void) {
  char path[PATH_SIZE];
  if (!setting("ZLUDA_PRECOMPILER") && find_precompiler(path)) set_variable("ZLUDA_PRECOMPILER", path);
  if (!setting("ZLUDA_NODE") && path_of_program(path, "node")) set_variable("ZLUDA_NODE", path);
}

void redirect_libraries(const Redirection *redirection) {
  char folder[PATH_SIZE], audit[PATH_SIZE];
  built_file(folder, redirection->is_traced ? "trace/" DRIVER_LIBRARY : SHIM_FOLDER DRIVER_LIBRARY);
  built_file(audit, redirection->is_traced ? "trace/" AUDIT_LIBRARY : SHIM_FOLDER AUDIT_LIBRARY);
  path_to_parent(folder);
  if (strpbrk(folder, ":;")) fail(EXIT_USAGE, "the loader cannot search %s: move it to a path with no : or ;", folder);
  prepend("LD_LIBRARY_PATH", folder, is_same);
  /* A bare name is sought on LD_LIBRARY_PATH. */
  prepend("LD_AUDIT", strlen(audit) <= LONGEST_AUDIT_PATH ? audit : AUDIT_LIBRARY, has_same_name);
  prepend("GLIBC_TUNABLES", STATIC_TLS_TUNABLE, is_same);
  name_precompiler();
  list_libraries(redirection->is_left_out);
  separate_numba_cache();
}

const char *simulator_path(char path[PATH_SIZE]) { return built_file(path, "simulator/libamdhip64.so.6"); }

/* Passes over our own folders, which have zluda_ld. */
static bool find_driver_in(char path[PATH_SIZE], const char *folder) {
  char file[PATH_SIZE];
  return format_path(file, "%s/" AUDIT_LIBRARY, folder) && !is_regular_file(file) &&
         format_path(file, "%s/" DRIVER_LIBRARY, folder) && path_resolve(path, file);
}

static bool find_driver_on_library_path(char path[PATH_SIZE]) {
  bool is_found = false;
  char *list = copy_of("LD_LIBRARY_PATH");
  for (char *rest = list, *folder; !is_found && (folder = strsep(&rest, ":"));)
    is_found = folder[0] && find_driver_in(path, folder);
  free(list);
  return is_found;
}

/* ldconfig prints lines such as "libcuda.so.1 (libc6,x86-64) => /usr/lib/libcuda.so.1". */
static char *list_loader_cache(void) {
  char *text = NULL;
  size_t size = 0;
  FILE *listing = open_memstream(&text, &size);
  Coprocess *ldconfig =
      listing ? coprocess_start((const char *[]){"/sbin/ldconfig", "-p", NULL}, (const char *[]){NULL}) : NULL;
  char chunk[PATH_SIZE];
  for (size_t count = 0; ldconfig && (count = coprocess_receive(ldconfig, chunk, sizeof chunk));)
    fwrite(chunk, 1, count, listing);
  if (ldconfig) coprocess_close(ldconfig);
  if (listing) fclose(listing);
  return text;
}

/* Offers `accept` each library of this name that the loader knows, until it takes one. */
static bool find_in_loader_cache(char path[PATH_SIZE], const char *name, bool (*accept)(char *, const char *)) {
  char *listing = list_loader_cache();
  bool is_found = false;
  for (char *rest = listing, *line; !is_found && (line = strsep(&rest, "\n"));) {
    char *file = strchr(line, '/');
    bool is_64_bit = file && memmem(line, (size_t)(file - line), "64", strlen("64"));
    is_found = is_64_bit && is_same(basename(file), name) && path_to_parent(file) && accept(path, file);
  }
  free(listing);
  return is_found;
}

bool find_nvidia_driver(char path[PATH_SIZE]) {
  return find_driver_on_library_path(path) || find_in_loader_cache(path, DRIVER_LIBRARY, find_driver_in);
}

/* Resolved, so that its name ends in its full version. */
static bool find_cxx_library_in(char path[PATH_SIZE], const char *folder) {
  char file[PATH_SIZE];
  return format_path(file, "%s/" CXX_LIBRARY, folder) && path_resolve(path, file);
}

static void preload(const char *library) {
  if (strpbrk(library, ": "))
    fail(EXIT_USAGE, "the loader cannot preload %s: move it to a path with no : or space", library);
  prepend("LD_PRELOAD", library, has_same_name);
}

/* conda's HIP needs the libstdc++ beside it, but a C++ program would have loaded the system's older one first. */
static void preload_newer_cxx_library(const char *hip) {
  char folder[PATH_SIZE], own[PATH_SIZE], system[PATH_SIZE];
  if (!format_path(folder, "%s", hip) || !path_to_parent(folder) || !find_cxx_library_in(own, folder)) return;
  if (!find_in_loader_cache(system, CXX_LIBRARY, find_cxx_library_in) ||
      strverscmp(basename(own), basename(system)) > 0)
    preload(own);
}

/* HIP is loaded here only to find it as the shim would. It does nothing until it is called. */
void use_real_hip(void) {
  static const char *const names[] = {HIP_LIBRARIES};
  char why[PATH_SIZE], path[PATH_SIZE];
  void *hip = rocm_library_open(names, COUNT_OF(names), why);
  AnyFunction function = hip ? shared_library_function(hip, "hipInit") : NULL;
  if (!function || !path_of_binary_holding(path, (const void *)function)) {
    fail(EXIT_USAGE,
         "cannot load AMD's HIP runtime (%s); install " HIP_PACKAGE ", or run: micromamba create -p DIR -c conda-forge "
         "hip-runtime-amd=6.3.3, and set HIP_PATH to DIR",
         why[0] ? why : "no " HIP_LIBRARY_STEM " was found");
  }
  set_variable("ZLUDA_HIP_LIB", path);
  preload_newer_cxx_library(path);
  preload(built_file(path, "simulator/libzluda_amdkfd.so"));
}

void become_program(Arguments command) {
  char cause[PATH_SIZE];
  execvp(command[0], command);
  int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
  fail(status, "cannot run \"%s\": %s", command[0], last_error_text(cause));
}
