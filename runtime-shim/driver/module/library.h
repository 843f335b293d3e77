/* A library is an image that a program has loaded, with what the stores hold of it; it belongs to no context. A module
   (module.h) is a library in one context, and a function (function.h) is a kernel in one module. cuModuleLoad makes a
   library that has no handle and only that module. */
#pragma once

#include "driver/context/context.h"
#include "store/image.h"
#include "store/index.h"

/* Held while a library, kernel, module or function is made, loaded or destroyed. A launch does not take it, and a miss
   releases it while it waits (miss.h). */
extern Lock code_lock;

#define UNSET INT32_MIN

/* The attributes that a program can set on a kernel or a function. Each starts as UNSET. */
typedef struct {
  _Atomic int max_dynamic_shared, carveout;
} Settings;

typedef struct {
  Settings settings;
  /* The function that the kernel last resolved to on this device. */
  _Atomic CUfunction recent;
  /* The remedies for missing code that have been tried, in order: search again, compile, accept stale code. */
  bool has_looked_again, has_missed, takes_stale;
} KernelOnDevice;

typedef struct Kernel {
  CUkernel handle;
  struct Library *library;
  const Signature *signature;
  /* By Variant; the usual one's is null. */
  struct Kernel *variants[VARIANT_COUNT];
  /* Set only in one of those: which it is, and its name in the store. */
  Variant variant;
  char *variant_name;
  /* Among those that lacked code when they were looked up, the one that followed it. */
  struct Kernel *next_looked_up;
  bool has_reported, is_in_profile, is_noted_as_used, is_noted_as_looked_up;
  KernelOnDevice on[];
} Kernel;

typedef struct Library {
  CUlibrary handle;
  ImageKind kind;
  bool is_assembled, is_open, has_reported;
  /* Its PTX, unless compiling at run time is forbidden. */
  Buffer bundle;
  /* Why the compiler gave no answer when it was last asked, if it did not. */
  char *compiler_complaint;
  /* How many threads wait for the compiler on its account. */
  int misses;
  Kernel *last_looked_up, *last_missed;
  StoredModule stored;
  /* For each device; read when first needed. */
  TargetIndex *indexes;
  /* For each kernel of the manifest; made when first needed. */
  Kernel **kernels;
  /* One copy serves all contexts. */
  CUdeviceptr managed_segment;
  struct Module *modules;
} Library;

static inline const char *stored_kernel_name(const Kernel *kernel) {
  return kernel->variant_name ? kernel->variant_name : kernel->signature->name;
}

/* Once other threads can reach a library, these need the code lock. */

/* Touches no store yet. `origin` is the file that holds the image, if one is known. */
CUresult library_new(const void *data, size_t size, const char *origin, Library **library);
CUresult library_new_from_file(const char *path, Library **library);
void library_destroy(Library *library);

/* Each finds what it needs in the stores the first time, and tries again after a failure. */
CUresult library_open(Library *library, Problem *problem);
CUresult library_index(Library *library, const Device *device, const TargetIndex **index, Problem *problem);
CUresult library_kernel(Library *library, const Signature *signature, Kernel **kernel);

/* Logs the problem if `status` is a failure that it explains, unless `*has_reported`. Returns `status`. */
CUresult library_report(const Library *library, CUresult status, const Problem *problem, bool *has_reported);
