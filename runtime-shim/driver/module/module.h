/* A module is a library in one context: its variables, its loaded code objects and its functions. */
#pragma once

#include "driver/module/library.h"

typedef struct CodeObject {
  struct CodeObject *next;
  const Part *part;
  /* HIP may keep pointing into these. */
  Buffer bytes;
  hipModule_t hip;
  /* The CU_LIMIT_STACK_SIZE that its kernels have room for (stack.h). */
  size_t stack_limit;
} CodeObject;

typedef struct Module {
  CUmodule handle;
  Library *library;
  Context *context;
  struct Module *next;
  CUdeviceptr segments[SEGMENT_COUNT];
  CodeObject *objects;
  /* For each kernel of the manifest; made when first needed. */
  struct Function **functions;
  /* Made for the first launch of a kernel that launches others. */
  struct Children *_Atomic children;
} Module;

/* The library's module in the context, made the first time. This and module_destroy need the code lock. */
CUresult library_module(Library *library, Context *context, Module **module, Problem *problem);
void module_destroy(Module *module);

/* Takes the code lock itself. */
void modules_destroy_all(Context *context);
