/* The libraries beside the shim look for the tracer, and report their own calls to it. */
#include "trace/trace.h"

static void log_call(const TracedFunction *function, uint64_t result, ...) {
  Signature signature = {function->name, function->parameters, function->kinds, NULL};
  Call call = {&signature, {0}};
  va_list arguments;
  va_start(arguments, result);
  call_read_arguments(&call, &arguments);
  va_end(arguments);
  char line[LINE_SIZE];
  call_format(&call, (Outcome){function->result_kind, function->result_type, result}, function->name_of, line);
  trace_line("%s", line);
}

static void log_message(const char *key, const char *line) {
  (void)key;
  trace_line("%s", line);
}

_Thread_local const void *traced_caller;

static const void *caller(void) { return traced_caller; }

const Tracer *zluda_tracer(void) {
  static const Tracer tracer = {driver_function, log_call, log_message, caller};
  return &tracer;
}
