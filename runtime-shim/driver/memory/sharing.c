#include "driver/memory/sharing.h"
#include "driver/graph/capture.h"

#include <stdlib.h>
#include <string.h>

typedef struct Import {
  hipIpcMemHandle_t handle;
  const Context *context;
  const void *pool;
  CUdeviceptr address;
  size_t opens;
  struct Import *next;
} Import;

/* The first is held across a whole import, and the second only while the list is read or changed. */
static Lock opening = LOCK_INITIALIZER, lock = LOCK_INITIALIZER;
static Import *imports;

CUresult memory_export(CUdeviceptr base, void *handle) {
  /* HIP leaves some bytes as they are, and handles are compared whole. */
  hipIpcMemHandle_t own = {{0}};
  TRY(HIP(hipIpcGetMemHandle, &own, as_pointer(base)));
  memcpy(handle, &own, sizeof own);
  return CUDA_SUCCESS;
}

static bool reopen(const void *handle, const Allocation *owner, CUdeviceptr *address) {
  lock_acquire(&lock);
  Import *import = imports;
  while (import && (import->opens == 0 || import->context != owner->context || import->pool != owner->source ||
                    memcmp(&import->handle, handle, sizeof import->handle) != 0))
    import = import->next;
  if (import) {
    import->opens++;
    *address = import->address;
  }
  lock_release(&lock);
  return import != NULL;
}

static CUresult open_once(const void *handle, Allocation allocation, CUdeviceptr *address) {
  if (reopen(handle, &allocation, address)) return CUDA_SUCCESS;
  Import opened = {.context = allocation.context, .pool = allocation.source, .opens = 1};
  memcpy(&opened.handle, handle, sizeof opened.handle);
  void *memory = NULL, *base = NULL;
  TRY(HIP(hipIpcOpenMemHandle, &memory, opened.handle, hipIpcMemLazyEnablePeerAccess));
  Import *import = malloc(sizeof *import);
  CUresult status = import ? HIP(hipMemGetAddressRange, &base, &allocation.size, memory) : CUDA_ERROR_OUT_OF_MEMORY;
  if (status != CUDA_SUCCESS) {
    hip.hipIpcCloseMemHandle(memory);
    free(import);
    return status;
  }
  *address = allocation.base = opened.address = (uintptr_t)memory;
  allocation.kind = MEMORY_IMPORTED;
  allocation.is_imported = true;
  allocation.block = import;
  lock_acquire(&lock);
  opened.next = imports;
  *import = opened;
  imports = import;
  lock_release(&lock);
  return allocation_add(allocation);
}

CUresult memory_import(const void *handle, Allocation owner, CUdeviceptr *address) {
  return LOCKED(&opening, open_once(handle, owner, address));
}

CUresult import_release(const Allocation *allocation) {
  TRY(HIP(hipIpcCloseMemHandle, as_pointer(allocation->base)));
  lock_acquire(&lock);
  Import **link = &imports;
  while (*link != allocation->block) link = &(*link)->next;
  *link = (*link)->next;
  lock_release(&lock);
  free(allocation->block);
  return CUDA_SUCCESS;
}

static CUresult count_close(CUdeviceptr address, bool *is_last) {
  Import *import = imports;
  while (import && (import->address != address || import->opens == 0)) import = import->next;
  REQUIRE(import);
  *is_last = --import->opens == 0;
  return CUDA_SUCCESS;
}

CUresult memory_close(CUdeviceptr address) {
  bool is_last = false;
  TRY(LOCKED(&lock, count_close(address, &is_last)));
  Allocation taken;
  return is_last && allocation_take(address, KIND_BIT(MEMORY_IMPORTED), &taken) ? allocation_free(&taken)
                                                                                : CUDA_SUCCESS;
}

/* As on NVIDIA's driver, any address within an allocation stands for the whole. */
CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address) {
  Context *context = NULL;
  Allocation allocation;
  TRY(enter_context(&context));
  REQUIRE(handle && allocation_find(address, &allocation) && can_export(&allocation));
  TRY(context_use(allocation.context));
  return memory_export(allocation.base, handle);
}

CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(address && flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  return memory_import(&handle, (Allocation){.context = context}, address);
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
  return cuIpcOpenMemHandle_v2(address, handle, flags);
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  TRY(enter_driver());
  Allocation allocation;
  REQUIRE(allocation_find(address, &allocation) && allocation.kind == MEMORY_IMPORTED && allocation.context);
  TRY(context_use(allocation.context));
  TRY(capture_check_unsafe_call());
  return memory_close(address);
}
