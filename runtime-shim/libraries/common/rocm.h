/* A library of ROCm's that a library of ours works through, loaded on first use. */
#pragma once

#include "libraries/common/file_names.h"
#include "libraries/common/library.h"

#define MAX_ROCM_FILES 4

typedef struct {
  const char *name;
  int hip_major;
} RocmFile;

typedef struct {
  const char *name;
  void *pointer; /* Where its address goes. */
} RocmFunction;

typedef struct {
  const char *name, *package;
  RocmFile files[MAX_ROCM_FILES];
  const RocmFunction *functions;
  size_t function_count;
} RocmLibrary;

/* For a list of X(name, parameters): the members of a struct `rocm`, and the rows that fill them in. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define ROCM_FIELD(name, parameters) int(*name) parameters;
#define ROCM_ROW(name, parameters) {#name, (void *)&rocm.name},

/* Starts the driver, loads the library and gives the thread's context; or logs why not. */
bool rocm_start(const RocmLibrary *library, CUcontext *context);

/* The file that was loaded, once `rocm_start` has succeeded. */
const char *rocm_path(const RocmLibrary *library);

/* For cuda_check, after a handle has been made: the file that was loaded, HIP's if none was wanted, or null. */
EXPORT const char *zluda_rocm_library(void);
