#include "libraries/common/rocm.h"

typedef struct {
  const RocmLibrary *library;
  bool is_loaded;
  char path[PATH_SIZE];
} Attempt;

/* None of our libraries works through more than two. */
static Attempt attempts[2];

static Attempt *attempt_at(const RocmLibrary *library) {
  return &attempts[attempts[0].library && attempts[0].library != library];
}

/* Those that belong with the driver's HIP come first. */
static size_t list_names(const RocmLibrary *wanted, const char *names[MAX_ROCM_FILES]) {
  size_t count = 0;
  for (int suits_hip = 1; suits_hip >= 0; suits_hip--) {
    for (const RocmFile *file = wanted->files; file < wanted->files + MAX_ROCM_FILES && file->name; file++) {
      if ((!file->hip_major || file->hip_major == driver.zluda_hip_major()) == suits_hip) names[count++] = file->name;
    }
  }
  return count;
}

/* Beside HIP before anywhere else, since the two must be of one installation. */
static void *open_library(const RocmLibrary *wanted, char why[PATH_SIZE]) {
  const char *names[MAX_ROCM_FILES] = {NULL};
  size_t count = list_names(wanted, names);
  char directory[PATH_SIZE], path[PATH_SIZE], resolved[PATH_SIZE];
  format_path(directory, "%s", driver.zluda_hip_library());
  path_to_parent(directory);
  for (size_t i = 0; i < count; i++) {
    if (!format_path(path, "%s/%s", directory, names[i]) || !path_resolve(resolved, path)) continue;
    void *library = shared_library_open(path);
    if (!library) format_path(why, "%s", shared_library_error());
    return library;
  }
  void *library = rocm_library_open(names, count, why);
  if (!library && !why[0]) format_path(why, "no %s was found", names[0]);
  return library;
}

/* A library that brings a second HIP would be given streams and memory that its own has never heard of. */
static bool shares_hip(void *library, const RocmLibrary *wanted) {
  AnyFunction function = shared_library_import(library, "hipRuntimeGetVersion");
  char its_hip[PATH_SIZE];
  if (!function || !path_of_binary_holding(its_hip, (const void *)function)) return true;
  if (strcmp(its_hip, driver.zluda_hip_library()) == 0) return true;
  log_line("the %s that was found uses %s, and the driver %s; install ROCm's %s of the driver's version", wanted->name,
           its_hip, driver.zluda_hip_library(), wanted->package);
  return false;
}

static bool bind_functions(void *library, const RocmLibrary *wanted) {
  for (const RocmFunction *row = wanted->functions; row < wanted->functions + wanted->function_count; row++) {
    AnyFunction function = shared_library_function(library, row->name);
    if (!function) {
      log_line("the %s that was found has no %s; install a newer %s", wanted->name, row->name, wanted->package);
      return false;
    }
    memcpy(row->pointer, (const void *)&function, sizeof function);
    if (row == wanted->functions) path_of_binary_holding(attempt_at(wanted)->path, (const void *)function);
  }
  return true;
}

static void *load(const RocmLibrary *wanted) {
  char why[PATH_SIZE] = "";
  void *library = open_library(wanted, why);
  if (library) return shares_hip(library, wanted) && bind_functions(library, wanted) ? library : NULL;
  log_line("cannot load AMD's %s (%s); install ROCm's package %s, or set HIP_PATH", wanted->name, why, wanted->package);
  return NULL;
}

bool rocm_start(const RocmLibrary *library, CUcontext *context) {
  static Lock lock = LOCK_INITIALIZER;
  if (!driver_context(context)) return false;
  HOLD(&lock);
  Attempt *attempt = attempt_at(library);
  if (!attempt->library) attempt->is_loaded = load(library) != NULL;
  attempt->library = library;
  return attempt->is_loaded && queue_is_alive((Queue){*context, NULL});
}

const char *rocm_path(const RocmLibrary *library) { return attempt_at(library)->path; }

const char *zluda_rocm_library(void) {
  if (!attempts[0].library) return driver.zluda_hip_library();
  return attempts[0].is_loaded ? attempts[0].path : NULL;
}
