/* What happens around a call: its arguments are kept, images are saved, and returned functions become our own. */
#include "store/image.h"
#include "trace/trace.h"

#include <stdarg.h>
#include <string.h>

_Thread_local bool trace_is_muted;

static uint64_t next_value(char kind, va_list *arguments) {
  uint64_t bits = 0;
  switch (kind) {
  case 'i':
  case 'u': return va_arg(*arguments, unsigned);
  case 'f': memcpy(&bits, &(float){(float)va_arg(*arguments, double)}, sizeof(float)); return bits;
  case 'd': memcpy(&bits, &(double){va_arg(*arguments, double)}, sizeof bits); return bits;
  case 'l': memcpy(&bits, (CUmemLocation[]){va_arg(*arguments, CUmemLocation)}, sizeof bits); return bits;
  case 'k': return (uint8_t)va_arg(*arguments, CUipcMemHandle).reserved[0];
  case 'g': return va_arg(*arguments, CUeglFrame).width;
  default: return va_arg(*arguments, uint64_t);
  }
}

static bool is_named(const Call *call, const char *start) {
  return strncmp(call->signature->name, start, strlen(start)) == 0;
}
static void *pointer(const Call *call, int index) { return (void *)(uintptr_t)call->values[index]; }

/* Before the call, so that the image is there even if the call crashes. */
static void save_image(const Call *call) {
  if (is_named(call, "cuModuleLoadData") || is_named(call, "cuModuleLoadFatBinary") ||
      is_named(call, "cuLibraryLoadData")) {
    module_save(pointer(call, 1), IMAGE_SIZE_UNKNOWN);
  } else if (is_named(call, "cuModuleLoad") || is_named(call, "cuLibraryLoadFromFile")) {
    module_save_file(pointer(call, 1));
  } else if (is_named(call, "cuLinkAddData")) {
    module_save(pointer(call, 2), call->values[3]);
  } else if (is_named(call, "cuLinkAddFile")) {
    module_save_file(pointer(call, 2));
  }
}

void call_read_arguments(Call *call, va_list *arguments) {
  const char *kinds = call->signature->kinds;
  for (int i = 0; kinds[i]; i++) call->values[i] = next_value(kinds[i], arguments);
}

AnyFunction call_begin(Call *call, ...) {
  Signature *signature = call->signature;
  va_list arguments;
  va_start(arguments, call);
  call_read_arguments(call, &arguments);
  va_end(arguments);
  if (!signature->target) signature->target = driver_function(signature->name);
  save_image(call);
  return signature->target;
}

/* A function that is newer than our table stays the driver's, and goes unlogged. */
static void replace_function(const Call *call) {
  void **function = pointer(call, 1);
  int version = (int)call->values[2];
  if (!*function || version > DRIVER_VERSION) return;
  CUdriverProcAddressQueryResult outcome = 0;
  bool per_thread = call->values[3] == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  AnyFunction own = entry_point(pointer(call, 0), version, per_thread, &outcome);
  if (own) *function = (void *)own;
}

CUresult call_end(const Call *call, CUresult status) {
  if (status == CUDA_SUCCESS && is_named(call, "cuGetProcAddress")) replace_function(call);
  if (status == CUDA_SUCCESS && is_named(call, "cuGetExportTable")) {
    const void **table = pointer(call, 0);
    *table = export_table_wrap(pointer(call, 1), *table);
  }
  if (trace_is_muted) return status;
  char line[LINE_SIZE];
  call_format(call, (Outcome){'i', "CUresult", (unsigned)status}, constant_name, line);
  trace_line("%s", line);
  return status;
}
