/* The map of every range of memory that the shim has handed out. Questions about pointers are answered from it, because
   HIP's own answers differ from CUDA's and from one version to the next. */
#pragma once

#include "driver/context/context.h"

typedef enum {
  MEMORY_DEVICE,
  MEMORY_MANAGED,
  MEMORY_POOLED,
  /* Of a graph's allocation node, or a library's scratch memory in a capture. */
  MEMORY_GRAPH,
  /* Physical memory mapped into a reserved range. */
  MEMORY_MAPPED,
  /* Another process's plain or pooled memory. */
  MEMORY_IMPORTED,
  MEMORY_PINNED,
  MEMORY_REGISTERED,
  /* The device's address for registered memory, where that is not the host's. */
  MEMORY_ALIAS,
} MemoryKind;

#define KIND_BIT(kind) (1u << (kind))

typedef struct {
  CUdeviceptr base;
  size_t size;
  MemoryKind kind;
  /* The context whose end frees it, if any. */
  Context *context;
  int device;
  /* Those it was allocated or registered with; for a mapping, the access that each of 16 devices has, in two bits. */
  unsigned flags;
  /* The shim's own, such as a module's variables: a program cannot free it. */
  bool is_internal;
  bool synchronizes;
  /* From another process. HIP does not tell which GPU holds it, so `device` may be wrong. */
  bool is_imported;
  /* Those by which its pool or its physical memory can be exported. */
  CUmemAllocationHandleType handle_types;
  unsigned long long id;
  /* For registered memory, its alias's address; for an alias, the host's address. */
  CUdeviceptr counterpart;
  /* The handle of the pool or the physical memory that it came from. */
  const void *source;
  /* The record that its pool, its graph or its import keeps of it. */
  void *block;
} Allocation;

static inline bool is_host_memory(const Allocation *allocation) { return allocation->kind >= MEMORY_PINNED; }
static inline bool is_ordered_memory(const Allocation *allocation) {
  return allocation->kind == MEMORY_POOLED || allocation->kind == MEMORY_GRAPH;
}

/* By cuIpcGetMemHandle. */
static inline bool can_export(const Allocation *allocation) {
  return allocation->kind == MEMORY_DEVICE && !allocation->is_internal;
}

/* Gives the memory back to HIP if it cannot be recorded, unless it is a pool's or a graph's. */
CUresult allocation_add(Allocation allocation);

/* Each copies out the allocation that holds `address`, or any byte of the range. */
bool allocation_find(CUdeviceptr address, Allocation *found);
bool allocation_find_overlap(CUdeviceptr address, size_t size, Allocation *found);

bool is_managed_range(CUdeviceptr address, size_t size);

/* Removes the program's allocation that starts at `base`, if it is of one of the kinds. */
bool allocation_take(CUdeviceptr base, unsigned kinds, Allocation *taken);

/* Sets the flags and `synchronizes` of the allocation that has this one's base. */
void allocation_update(const Allocation *changed);

/* Frees one that was taken. If HIP refuses, as during a capture, it is recorded again. */
CUresult allocation_free(const Allocation *taken);
void allocation_free_internal(CUdeviceptr address);
void allocations_free_all(const Context *context);

/* Zeroed device memory for the shim's own use, and its first contents. Both are safe during a capture, and need the
   code lock. */
CUresult internal_allocate(Context *context, size_t size, CUdeviceptr *address);
/* The same, without the zeros. */
CUresult internal_allocate_unset(Context *context, size_t size, CUdeviceptr *address);
CUresult internal_upload(Context *context, CUdeviceptr address, const void *bytes, size_t size);
