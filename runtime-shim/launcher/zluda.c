/* The launcher: sets up the environment for the shim, then becomes the program. */
#include "launcher/launch.h"
#include "launcher/llvm.h"
#include "launcher/options.h"
#include "launcher/record.h"
#include "support/applications.h"

#include <string.h>

const char program_name[] = "zluda";

/* Copies the next name of a list that commas separate, less the spaces around it. Gives the rest, or null. */
static const char *take_name(char name[PATH_SIZE], const char *list) {
  list += strspn(list, " ");
  const char *comma = strchr(list, ',');
  size_t length = strcspn(list, ",");
  while (length > 0 && list[length - 1] == ' ') length--;
  format_path(name, "%.*s", (int)length, list);
  return comma ? comma + 1 : NULL;
}

static void leave_out(void *is_left_out, const char *names) {
  for (char name[PATH_SIZE]; names;) {
    names = take_name(name, names);
    if (!libraries_leave_out(is_left_out, name))
      fail(EXIT_USAGE, "\"%s\" is not one of " FAMILIES ", all, or a release such as cublas12", name);
  }
}

static struct {
  const char *simulate, *record;
  bool real_hip, zluda_trace, nvidia_trace;
} chosen;

static Redirection redirection;

static const Option OPTIONS[] = {
    {"simulate", "target", "run on the CPU, in a simulator of this GPU (such as gfx1100)", store_text,
     (void *)&chosen.simulate},
    {"real-hip", NULL, "with --simulate, use AMD's own HIP, from HIP_PATH or the system", store_flag, &chosen.real_hip},
    {"record", "file", "add the kernels that it uses to a profile, for zluda_precompile --profile", store_text,
     (void *)&chosen.record},
    {"without", "libraries", "let the program use its own copy of these: " FAMILIES ", all", leave_out,
     redirection.is_left_out},
    {"zluda-trace", NULL, "log every call of the driver and the libraries to a folder under ZLUDA_LOG_DIR", store_flag,
     &chosen.zluda_trace},
    {"nvidia-trace", NULL, "the same, but on NVIDIA's driver (or ZLUDA_CUDA_LIB)", store_flag, &chosen.nvidia_trace},
};

static const Command ZLUDA = {"[options] -- PROGRAM [ARG...]",
                              "Run a CUDA program on an AMD GPU, with the code that zluda_precompile stored for it.",
                              OPTIONS, COUNT_OF(OPTIONS)};

static void check_usage(Arguments command) {
  if (!arguments_take(&command)) USAGE_ERROR("name the program to run");
  if (chosen.real_hip && !chosen.simulate) USAGE_ERROR("option '--real-hip' needs --simulate");
  if (chosen.nvidia_trace && (chosen.zluda_trace || chosen.simulate || chosen.record))
    USAGE_ERROR("option '--nvidia-trace' cannot be used with --zluda-trace, --simulate or --record");
}

static bool is_target(const char *text, size_t length) {
  char name[PATH_SIZE];
  for (const char *rest = TARGETS; rest;) {
    rest = take_name(name, rest);
    if (strlen(name) == length && strncmp(name, text, length) == 0) return true;
  }
  return false;
}

/* Several targets, joined by commas, make several devices. */
static void check_targets(const char *targets) {
  do {
    size_t length = strcspn(targets, ",");
    if (!is_target(targets, length))
      fail(EXIT_USAGE, "cannot simulate \"%.*s\": choose one of " TARGETS, (int)length, targets);
    targets += length;
  } while (*targets++);
}

static void use_simulator(const char *targets) {
  char path[PATH_SIZE];
  check_targets(targets);
  set_variable("ZLUDA_SIMULATE", targets);
  if (chosen.real_hip)
    use_real_hip();
  else
    set_variable("ZLUDA_HIP_LIB", simulator_path(path));
  if (setting("ZLUDA_LLVM")) return;
  if (!find_llvm(path)) {
    fail(EXIT_USAGE,
         "the simulator needs LLVM %d; set ZLUDA_LLVM to the path of its library, or run: "
         "zluda_precompile --fetch-llvm",
         LLVM_MAJOR);
  }
  set_variable("ZLUDA_LLVM", path);
}

static void trace_shim(void) {
  char path[PATH_SIZE];
  redirection.is_traced = true;
  set_variable("ZLUDA_CUDA_LIB", built_file(path, SHIM_FOLDER DRIVER_LIBRARY));
}

static void trace_nvidia_driver(void) {
  char path[PATH_SIZE];
  redirection.is_traced = true;
  libraries_leave_out(redirection.is_left_out, "all");
  if (setting("ZLUDA_CUDA_LIB")) return;
  if (!find_nvidia_driver(path))
    fail(EXIT_USAGE, "cannot find NVIDIA's " DRIVER_LIBRARY ": install its driver, or name it in ZLUDA_CUDA_LIB");
  set_variable("ZLUDA_CUDA_LIB", path);
}

/* The shim knows an application by its executable, but the command may be a script that starts it. */
static void suit_application(Arguments command) {
  const char *capability = capability_for(arguments_take(&command));
  if (capability && !setting("ZLUDA_OVERRIDE_COMPUTE_CAPABILITY"))
    set_variable("ZLUDA_OVERRIDE_COMPUTE_CAPABILITY", capability);
}

int main(int argc, char **argv) {
  (void)argc;
  Arguments command = options_read(&ZLUDA, arguments_of(argv));
  check_usage(command);
  if (chosen.simulate) use_simulator(chosen.simulate);
  if (chosen.zluda_trace) trace_shim();
  if (chosen.nvidia_trace) trace_nvidia_driver();
  redirect_libraries(&redirection);
  suit_application(command);
  if (chosen.record) record_to(chosen.record);
  become_program(command);
}
