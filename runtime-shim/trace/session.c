/* The driver that is traced, and the folder that this run writes. */
#include "trace/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_RUNS 100000

static Once once = ONCE_INITIALIZER;
static void *driver;
static char folder[PATH_SIZE];
static FILE *log_file;

static bool find_log_directory(char directory[PATH_SIZE]) {
  char path[PATH_SIZE];
  if (setting("ZLUDA_LOG_DIR"))
    format_path(path, "%s", setting("ZLUDA_LOG_DIR"));
  else if (!path_of_user_cache(directory) || !format_path(path, "%s/traces", directory))
    return false;
  directory_create(path);
  return path_resolve(directory, path);
}

/* PROGRAM, then PROGRAM_1 and so on. Making the directory is what claims a name. */
static bool create_folder(void) {
  char directory[PATH_SIZE], executable[PATH_SIZE], taken[PATH_SIZE];
  if (!find_log_directory(directory)) return false;
  const char *program = path_of_executable(executable) ? strrchr(executable, '/') + 1 : "program";
  for (int run = 0; run < MAX_RUNS; run++) {
    if (!format_path(folder, run ? "%s/%s_%d" : "%s/%s", directory, program, run)) return false;
    if (directory_create(folder)) return true;
    if (!path_resolve(taken, folder)) return false;
  }
  return false;
}

static void open_log(void) {
  char path[PATH_SIZE];
  if (create_folder() && format_path(path, "%s/log.txt", folder)) log_file = file_open_to_append(path);
  if (log_file)
    log_line("tracing to %s", folder);
  else
    log_line("cannot write a trace; set ZLUDA_LOG_DIR to a directory that you may write");
}

static void hear_message(const char *key, const char *line) {
  trace_line("%s", line);
  if (key) module_note_message(key, line);
}

/* If the program asked for this very path and was given the tracer, the loader now knows the tracer by it. Another
   spelling still leads to the file. */
static void *open_respelled(const char *path) {
  char respelled[PATH_SIZE];
  return shared_library_open(path[0] == '/' && path[1] != '/' && format_path(respelled, "/.%s", path) ? respelled
                                                                                                      : path);
}

static void open_driver(void) {
  const char *path = setting("ZLUDA_CUDA_LIB");
  driver = path ? open_respelled(path) : NULL;
  if (driver && shared_library_function(driver, "cuInit") == (AnyFunction)cuInit) driver = NULL;
  if (!driver) {
    const char *error = shared_library_error();
    log_line("no driver to trace (%s); set ZLUDA_CUDA_LIB to the full path of the shim or of NVIDIA's " DRIVER_LIBRARY,
             error ? error : "ZLUDA_CUDA_LIB is unset or names the tracer");
    return;
  }
  void (*listen)(LogListener) = (void (*)(LogListener))shared_library_function(driver, "zluda_set_log_listener");
  if (listen) listen(hear_message);
}

static void start(void) {
  open_log();
  open_driver();
}

AnyFunction driver_function(const char *name) {
  run_once(&once, start);
  return driver ? shared_library_function(driver, name) : NULL;
}

/* Flushed at once, since a trace is wanted most when the program crashes. */
void trace_line(const char *format, ...) {
  run_once(&once, start);
  if (!log_file) return;
  char line[LINE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  make_printable(line);
  fprintf(log_file, "%s\n", line);
  fflush(log_file);
}

void trace_append(const char *name, const void *bytes, size_t size) {
  char path[PATH_SIZE];
  if (!log_file || !format_path(path, "%s/%s", folder, name)) return;
  FILE *file = file_open_to_append(path);
  bool is_written = file && fwrite(bytes, 1, size, file) == size;
  if ((file && fclose(file) != 0) || !is_written) log_line("cannot write %s", path);
}
