/* The kernels of a module that its device code may launch. */
#pragma once

#include "driver/module/function.h"

/* What device code knows of one: docs/store-format.md, "The launch queue". */
typedef struct {
  uint64_t token;
  uint32_t parameter_bytes, max_dynamic_shared, lds, number;
  /* The start of a cudaFuncAttributes. */
  uint64_t shared_bytes, constant_bytes, local_bytes;
  int max_threads, registers, ptx_version, binary_version;
  /* Its occupancy with no dynamic shared memory, for blocks of 1 to 32 warps. */
  uint8_t blocks[MAX_BLOCK_THREADS / WARP_SIZE];
} ChildFacts;

typedef struct {
  Function *function;
  /* Why its code could not be loaded. That fails only a launch of it. */
  CUresult failure;
  ChildFacts facts;
} Child;

typedef struct Children {
  size_t users, count;
  Child each[];
} Children;

/* Loads every build that a launch from the device may need, since a steering job must load none. */
CUresult children_load(Module *module);

/* Between these two, children_free waits, and so the module's functions last. */
void children_hold(Children *children);
void children_release(Children *children);
void children_free(Children *children);
