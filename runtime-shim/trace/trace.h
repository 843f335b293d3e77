/* The tracer is a libcuda.so.1 of its own that logs each call and hands it to the driver in ZLUDA_CUDA_LIB. A program
   that is not traced never loads it. */
#pragma once

#include "api/cuda.h"
#include "libraries/common/host.h"
#include "support/log.h"

#include <stdarg.h>

#define MAX_PARAMETERS 24

/* A row of the API's table. */
typedef struct {
  const char *name, *parameters, *kinds;
  _Atomic AnyFunction target;
} Signature;

typedef struct {
  Signature *signature;
  uint64_t values[MAX_PARAMETERS];
} Call;

/* Takes the call's arguments. Returns the driver's function, or null. */
AnyFunction call_begin(Call *call, ...);
CUresult call_end(const Call *call, CUresult status);
void call_read_arguments(Call *call, va_list *arguments);

/* What a call returned. A `kind` of 'i' is a status, of which zero is success. */
typedef struct {
  char kind;
  const char *type;
  uint64_t value;
} Outcome;

void call_format(const Call *call, Outcome outcome, ConstantNamer name_of, char line[LINE_SIZE]);

/* Set while the tracer itself calls the driver. */
extern _Thread_local bool trace_is_muted;

/* Both start the session if need be. */
AnyFunction driver_function(const char *name);
PRINTF_LIKE(1) void trace_line(const char *format, ...);

/* Adds to a file in the run's folder. */
void trace_append(const char *name, const void *bytes, size_t size);

void module_save(const void *image, size_t size);
void module_save_file(const char *path);
void module_note_message(const char *key, const char *line);

/* A copy of the driver's table whose functions are logged. */
const void *export_table_wrap(const CUuuid *id, const void *table);

/* For the Tracer's `caller`. */
extern _Thread_local const void *traced_caller;
