/* What the rows of a family's generated/exports.c become: its release's version, constants and entry points. */
#pragma once

#define VERSION(major, minor, patch) const Release release = {major, minor, patch};
#define CONSTANT(enumeration, name, value) {#enumeration, #name, value},

#define LOG_CALL(...) tracer->log_call(&traced, (uint64_t)(uintptr_t)returned __VA_OPT__(, ) __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters and arguments
#define IMPLEMENTED(type, name, parameters, arguments, kinds, result_kind)                                             \
  EXPORT type name parameters {                                                                                        \
    static const TracedFunction traced = {#name, #parameters, kinds, STATUS_TYPE, result_kind, release_constant_name}; \
    const Tracer *tracer = find_tracer();                                                                              \
    type returned = do_##name arguments;                                                                               \
    if (tracer) LOG_CALL arguments;                                                                                    \
    return returned;                                                                                                   \
  }

/* One with no result, and so with nothing for a trace to tell. */
#define PROCEDURE(name, parameters, arguments)                                                                         \
  EXPORT void name parameters { do_##name arguments; }

/* One whose result is a real or complex number, which a trace cannot show. */
#define UNTRACED(type, name, parameters, arguments)                                                                    \
  EXPORT type name parameters { return do_##name arguments; }

__attribute__((noinline)) static int refuse(const char *name, atomic_flag *reported) {
  const Tracer *tracer = find_tracer();
  report_unsupported(reported, "%s", name);
  TracedFunction traced = {name, "", "", STATUS_TYPE, 'i', release_constant_name};
  if (tracer) tracer->log_call(&traced, NOT_SUPPORTED);
  return NOT_SUPPORTED;
}

/* On a 64-bit machine the caller clears up the arguments, so these need not know them. */
#define MISSING(name)                                                                                                  \
  EXPORT int name(void) {                                                                                              \
    static atomic_flag reported = ATOMIC_FLAG_INIT;                                                                    \
    return refuse(#name, &reported);                                                                                   \
  }

/* These have no status to return, so the program would take whatever they left for a result. */
#define MISSING_VALUE(name)                                                                                            \
  EXPORT void name(void) { end_program(#name, "is not supported"); }
// NOLINTEND(bugprone-macro-parentheses)
