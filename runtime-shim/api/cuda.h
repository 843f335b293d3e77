/* The CUDA driver API, assembled from the generated tables. */
#pragma once

#include "support/platform.h"

#include "api/generated/types.inc"

#include "api/graph_structs.h"
#include "api/structs.h"

enum {
#define CONSTANT(type, name, value) name = (value),
#include "api/generated/constants.inc"
#undef CONSTANT
};

#define FUNCTION(symbol, name, version, parameters, ...) EXPORT CUresult symbol parameters;
#define PER_THREAD(legacy, ...) FUNCTION(__VA_ARGS__)
#include "api/generated/functions.inc"
#undef FUNCTION
#undef PER_THREAD

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    CUresult try_status = (call);                                                                                      \
    if (try_status != CUDA_SUCCESS) return try_status;                                                                 \
  } while (0)

/* The newest version in the tables. */
#define DRIVER_VERSION 13050

/* The member of an enumeration that has this value, or null. */
const char *constant_name(const char *enumeration, int value);

/* What cuGetProcAddress answers: this library's own entry point, or null and the reason. */
AnyFunction entry_point(const char *name, int version, bool per_thread, CUdriverProcAddressQueryResult *outcome);
