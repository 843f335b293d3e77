#include "driver/module/jit_options.h"

#include <stdio.h>
#include <string.h>

static bool changes_meaning(CUjit_option option) {
  return option == CU_JIT_GLOBAL_SYMBOL_COUNT || option == CU_JIT_LTO || option == CU_JIT_OVERRIDE_DIRECTIVE_VALUES;
}

CUresult jit_options_check(JitOptions options) {
  REQUIRE(options.count == 0 || (options.names && options.values));
  for (unsigned i = 0; i < options.count; i++) {
    CUjit_option name = options.names[i];
    REQUIRE(name >= 0 && name < CU_JIT_NUM_OPTIONS);
    if (!changes_meaning(name) || !(uint32_t)(uintptr_t)options.values[i]) continue;
    log_line("%s is not supported", constant_name("CUjit_option", name));
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  return CUDA_SUCCESS;
}

static void **value_of(JitOptions options, CUjit_option name) {
  for (unsigned i = 0; i < options.count; i++) {
    if (options.names[i] == name) return &options.values[i];
  }
  return NULL;
}

static void write_log(void **buffer, void **size, const char *text) {
  size_t room = size ? (uint32_t)(uintptr_t)*size : 0;
  if (!buffer || !*buffer || room == 0) return;
  snprintf(*buffer, room, "%s", text);
  *size = (void *)(uintptr_t)strlen(*buffer);
}

void jit_options_answer(JitOptions options, const char *error) {
  write_log(value_of(options, CU_JIT_INFO_LOG_BUFFER), value_of(options, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES), "");
  write_log(value_of(options, CU_JIT_ERROR_LOG_BUFFER), value_of(options, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES), error);
  void **milliseconds = value_of(options, CU_JIT_WALL_TIME);
  if (milliseconds) memset(milliseconds, 0, sizeof(float));
}
