/* The wording of what can be wrong with a store. */
#include "store/stored.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

CUresult problem_set(Problem *problem, CUresult code, const char *format, ...) {
  if (problem->code != CUDA_SUCCESS) return problem->code;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem->text, sizeof problem->text, format, arguments);
  va_end(arguments);
  return problem->code = code;
}

const char *stored_name(const StoredModule *module) { return module->origin ? module->origin : "a module in memory"; }

/* The store that needs mending, unless it is the one that the command would write anyway. */
static bool needs_out_option(const StoredModule *module, char store[PATH_SIZE]) {
  if (module->directory_count == 0) return false;
  format_path(store, "%s", module->directories[0]);
  path_to_parent(store);
  if (!module->origin) return true;
  char usual[PATH_SIZE];
  size_t directory_length = (size_t)(strrchr(module->origin, '/') - module->origin);
  format_path(usual, "%.*s/.zluda", (int)directory_length, module->origin);
  return strcmp(store, usual) != 0;
}

CUresult stored_problem(const StoredModule *module, const char *target, Problem *problem, CUresult code,
                        const char *format, ...) {
  char cause[LINE_SIZE], store[PATH_SIZE], source_word[PATH_SIZE], store_word[PATH_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  bool has_out = needs_out_option(module, store);
  const char *placeholder = module->is_bundle ? "--link FILES_WITH_THE_PTX" : "FILE_WITH_THE_PTX";
  bool is_unplaced = !module->origin && !has_out;
  return problem_set(problem, code, "%s; run: zluda_precompile %s --target %s%s%s%s", cause,
                     module->origin ? shell_quote(source_word, module->origin) : placeholder, target,
                     has_out ? " --out " : "", has_out ? shell_quote(store_word, store) : "",
                     is_unplaced ? " --out DIR, and name DIR in ZLUDA_STORE" : "");
}

CUresult stored_unusable(const StoredModule *module, const char *path, RecordsState state, const char *target,
                         Problem *problem) {
  if (state == RECORDS_TOO_NEW) {
    return problem_set(problem, CUDA_ERROR_NO_BINARY_FOR_GPU,
                       "%s is in a newer format than this shim reads (" FORMATS_READ "); update zluda_precompile, and "
                       "renew any copy of the shim with --copy-shim",
                       path);
  }
  return stored_problem(module, target, problem, CUDA_ERROR_INVALID_IMAGE, "%s is damaged or missing", path);
}

CUresult stored_untrusted(const char *path, Problem *problem) {
  char word[PATH_SIZE];
  shell_quote(word, path);
  return problem_set(problem, CUDA_ERROR_NO_BINARY_FOR_GPU,
                     "ignoring %s, which another user could have written; if you trust it, run: " TRUST_COMMAND, path,
                     word, word);
}

/* The error codes are those of NVIDIA's driver, which gives CUDA_ERROR_UNKNOWN for a link error. */
static CUresult failure_code(const Failure *failure, const char *kernel) {
  if (strcmp(failure->code, "unsupported-version") == 0) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  bool is_about_symbol = strcmp(failure->code, "duplicate-name") == 0 || strcmp(failure->code, "undefined-symbol") == 0;
  return !kernel && failure->part && is_about_symbol ? CUDA_ERROR_UNKNOWN : CUDA_ERROR_INVALID_PTX;
}

CUresult stored_failure(const StoredModule *module, const char *kernel, const Failure *failure, Problem *problem) {
  char position[64] = "", word[PATH_SIZE];
  if (failure->line) {
    snprintf(position, sizeof position, " at PTX line %.20s:%.20s", failure->line,
             failure->column ? failure->column : "1");
  }
  return problem_set(problem, failure_code(failure, kernel), "%s%.2000s%s%s did not compile: error[%s]%s: %s; %s%s%s",
                     kernel ? "kernel " : "", kernel ? kernel : "", kernel ? " of " : "", stored_name(module),
                     failure->code, position, failure->message, failure->remedy ? failure->remedy : "change the PTX",
                     module->origin ? ", then run: zluda_precompile " : "",
                     module->origin ? shell_quote(word, module->origin) : "");
}
