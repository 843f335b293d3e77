/* Pools that other processes import. Each block of a pool is shared by itself, as plain memory is, so the pool's own
   handle only has to name it and its device. */
#include "driver/memory/pools.h"
#include "driver/memory/sharing.h"
#include "support/sharing.h"

#include <string.h>

#define KIND "memory pool"

typedef struct {
  char kind[sizeof KIND];
  CUuuid device;
  uint32_t tag;
} PoolName;

/* Programs try a pointer on each pool until one takes it. So its pool's tag replaces the end of HIP's handle, which
   HIP 6 and 7 leave unused. */
#define TAG_OFFSET (sizeof(hipIpcMemHandle_t) - sizeof(uint32_t))

/* No two pools of a process have the same, and those of different processes hardly ever. */
uint32_t pool_new_tag(void) {
  static _Atomic uint32_t count;
  return process_id() * UINT32_C(0x9e3779b1) + count++;
}

CUresult cuMemPoolExportToShareableHandle(void *descriptor, CUmemoryPool handle, CUmemAllocationHandleType type,
                                          unsigned long long flags) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(descriptor && flags == 0 && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && pool->handle_types & type);
  PoolName name = {KIND, pool->device->uuid, pool->tag};
  *(int *)descriptor = descriptor_holding(&name, sizeof name);
  return *(int *)descriptor < 0 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool *handle, void *descriptor, CUmemAllocationHandleType type,
                                            unsigned long long flags) {
  TRY(enter_driver());
  REQUIRE(handle && flags == 0 && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  PoolName name;
  if (!descriptor_read((int)(intptr_t)descriptor, &name, sizeof name)) return CUDA_ERROR_UNKNOWN;
  REQUIRE(memcmp(name.kind, KIND, sizeof name.kind) == 0);
  for (Device *device = devices; device < devices + device_count; device++) {
    if (memcmp(&device->uuid, &name.device, sizeof name.device) != 0) continue;
    TRY(pool_create_handle(device, 0, handle));
    Pool *pool = handle_object(*handle, HANDLE_POOL);
    pool->is_imported = true;
    pool->tag = name.tag;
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
  TRY(memory_export(address, exported));
  char *end = (char *)exported + TAG_OFFSET;
  if (memcmp(end, &(uint32_t){0}, sizeof(uint32_t)) != 0)
    return UNSUPPORTED("sharing a pool under this release of HIP");
  memcpy(end, &((const Block *)allocation.block)->pool->tag, sizeof(uint32_t));
  return CUDA_SUCCESS;
}

CUresult cuMemPoolImportPointer(CUdeviceptr *address, CUmemoryPool handle, CUmemPoolPtrExportData *exported) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(address && exported && pool->is_imported);
  REQUIRE(memcmp((char *)exported + TAG_OFFSET, &pool->tag, sizeof pool->tag) == 0);
  hipIpcMemHandle_t own = {{0}};
  memcpy(&own, exported, TAG_OFFSET);
  TRY(device_use(pool->device));
  return memory_import(&own, (Allocation){.device = pool->device->ordinal, .source = handle}, address);
}
