/* Pools that other processes import. Each block of a pool is shared by itself, as plain memory is, so the pool's own
   handle only has to name its device. */
#include "driver/memory/pools.h"
#include "driver/memory/sharing.h"
#include "support/sharing.h"

#include <string.h>

typedef struct {
  char kind[16];
  CUuuid device;
} PoolName;

static PoolName name_of(const Device *device) { return (PoolName){"memory pool", device->uuid}; }

CUresult cuMemPoolExportToShareableHandle(void *descriptor, CUmemoryPool handle, CUmemAllocationHandleType type,
                                          unsigned long long flags) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(descriptor && flags == 0 && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && pool->handle_types & type);
  PoolName name = name_of(pool->device);
  *(int *)descriptor = descriptor_holding(&name, sizeof name);
  return *(int *)descriptor < 0 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool *handle, void *descriptor, CUmemAllocationHandleType type,
                                            unsigned long long flags) {
  TRY(enter_driver());
  REQUIRE(handle && flags == 0 && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  PoolName name;
  if (!descriptor_read((int)(intptr_t)descriptor, &name, sizeof name)) return CUDA_ERROR_UNKNOWN;
  REQUIRE(memcmp(name.kind, name_of(devices).kind, sizeof name.kind) == 0);
  for (Device *device = devices; device < devices + device_count; device++) {
    if (memcmp(&device->uuid, &name.device, sizeof name.device) != 0) continue;
    TRY(pool_create_handle(device, 0, handle));
    ((Pool *)handle_object(*handle, HANDLE_POOL))->is_imported = true;
    return CUDA_SUCCESS;
  }
  log_line("a memory pool cannot be imported, because this process does not see its GPU");
  return CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData *exported, CUdeviceptr address) {
  TRY(enter_driver());
  Allocation allocation;
  REQUIRE(exported && allocation_find(address, &allocation) && allocation.base == address);
  REQUIRE(allocation.kind == MEMORY_POOLED && allocation.handle_types);
  TRY(device_use(&devices[allocation.device]));
  return memory_export(address, exported);
}

CUresult cuMemPoolImportPointer(CUdeviceptr *address, CUmemoryPool handle, CUmemPoolPtrExportData *exported) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(address && exported && pool->is_imported);
  TRY(device_use(pool->device));
  return memory_import(exported, (Allocation){.device = pool->device->ordinal, .source = handle}, address);
}
