/* Makes every name of the API exist. A definition in another file replaces the weak one here. */
#include "driver/driver.h"

CUresult report_unsupported(const char *what, atomic_flag *reported) {
  if (!atomic_flag_test_and_set(reported)) log_line("%s is not supported", what);
  return CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult not_implemented(const char *name, atomic_flag reported[2]) {
  const char *per_thread_name = this_thread.per_thread_entry;
  return per_thread_name ? report_unsupported(per_thread_name, &reported[1]) : report_unsupported(name, &reported[0]);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define FUNCTION(symbol, name, version, parameters, ...)                                                               \
  __attribute__((weak)) CUresult symbol parameters {                                                                   \
    static atomic_flag reported[2] = {ATOMIC_FLAG_INIT, ATOMIC_FLAG_INIT};                                             \
    return not_implemented(#symbol, reported);                                                                         \
  }

#define PER_THREAD(legacy, symbol, name, version, parameters, arguments, ...)                                          \
  CUresult symbol parameters {                                                                                         \
    this_thread.per_thread_entry = #symbol;                                                                            \
    CUresult status = legacy arguments;                                                                                \
    this_thread.per_thread_entry = NULL;                                                                               \
    return status;                                                                                                     \
  }

#include "api/generated/functions.inc"
