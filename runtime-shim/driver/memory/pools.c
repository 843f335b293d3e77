/* Stream-ordered allocation. Pools and their memory belong to a device, and outlive its contexts. */
#include "driver/memory/pools.h"
#include "driver/memory/graph_memory.h"
#include "driver/memory/pool_cache.h"
#include "driver/memory/virtual_memory.h"

CUresult pool_create_handle(Device *device, size_t max_size, CUmemoryPool *handle) {
  Pool *pool = pool_create(device, max_size);
  *handle = pool ? handle_create(HANDLE_POOL, pool, NULL) : NULL;
  if (*handle) return CUDA_SUCCESS;
  if (pool) pool_destroy(pool);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

static void destroy(CUmemoryPool handle) {
  Pool *pool = handle_object(handle, HANDLE_POOL);
  handle_destroy(handle);
  pool_destroy(pool);
}

CUresult enter_pool(CUmemoryPool handle, Pool **pool) {
  TRY(enter_driver());
  *pool = handle_object(handle, HANDLE_POOL);
  REQUIRE(*pool);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *handle, CUdevice ordinal) {
  Device *device = NULL;
  TRY(enter_device(ordinal, &device));
  REQUIRE(handle);
  if (!device->default_pool) {
    CUmemoryPool made = NULL, none = NULL;
    TRY(pool_create_handle(device, 0, &made));
    if (!atomic_compare_exchange_strong(&device->default_pool, &none, made)) destroy(made);
  }
  *handle = device->default_pool;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetMemPool(CUmemoryPool *handle, CUdevice ordinal) {
  TRY(cuDeviceGetDefaultMemPool(handle, ordinal));
  CUmemoryPool current = devices[ordinal].current_pool;
  if (current) *handle = current;
  return CUDA_SUCCESS;
}

CUresult cuDeviceSetMemPool(CUdevice ordinal, CUmemoryPool handle) {
  Device *device = NULL;
  Pool *pool = NULL;
  TRY(enter_device(ordinal, &device));
  TRY(enter_pool(handle, &pool));
  REQUIRE(pool->device == device && !pool->is_imported);
  device->current_pool = handle;
  return CUDA_SUCCESS;
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool *handle, CUmemLocation *location, CUmemAllocationType type) {
  TRY(check_device_memory(location, type));
  return cuDeviceGetDefaultMemPool(handle, location->id);
}

CUresult cuMemGetMemPool(CUmemoryPool *handle, CUmemLocation *location, CUmemAllocationType type) {
  TRY(check_device_memory(location, type));
  return cuDeviceGetMemPool(handle, location->id);
}

CUresult cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool handle) {
  TRY(check_device_memory(location, type));
  return cuDeviceSetMemPool(location->id, handle);
}

CUresult cuMemPoolCreate(CUmemoryPool *handle, const CUmemPoolProps *properties) {
  TRY(enter_driver());
  REQUIRE(handle && properties);
  TRY(check_device_memory(&properties->location, properties->allocType));
  TRY(check_handle_types(properties->handleTypes));
  if (properties->usage || properties->gpuDirectRDMACapable)
    return UNSUPPORTED("a memory pool with usage or gpuDirectRDMACapable");
  TRY(pool_create_handle(&devices[properties->location.id], properties->maxSize, handle));
  Pool *pool = handle_object(*handle, HANDLE_POOL);
  pool->handle_types = properties->handleTypes;
  pool->tag = pool_new_tag();
  return CUDA_SUCCESS;
}

CUresult cuMemPoolDestroy(CUmemoryPool handle) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(handle != pool->device->default_pool);
  CUmemoryPool expected = handle;
  atomic_compare_exchange_strong(&pool->device->current_pool, &expected, NULL);
  destroy(handle);
  return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool handle, size_t keep) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  pool_trim(pool, keep);
  return CUDA_SUCCESS;
}

static bool is_about_reuse(CUmemPool_attribute attribute) {
  return attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES && attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void *value) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(value);
  if (is_about_reuse(attribute)) {
    *(int *)value = pool->reuse[attribute - CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES];
    return CUDA_SUCCESS;
  }
  PoolAccounts accounts = pool_accounts(pool);
  uint64_t *bytes = value;
  switch (attribute) {
  case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: *bytes = accounts.release_threshold; break;
  case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: *bytes = accounts.reserved; break;
  case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: *bytes = accounts.reserved_high; break;
  case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: *bytes = accounts.used; break;
  case CU_MEMPOOL_ATTR_USED_MEM_HIGH: *bytes = accounts.used_high; break;
  default: return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void *value) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(value);
  if (is_about_reuse(attribute)) {
    pool->reuse[attribute - CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES] = *(int *)value != 0;
  } else if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
    pool_set_release_threshold(pool, *(uint64_t *)value);
  } else {
    REQUIRE(attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH || attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH);
    REQUIRE(*(uint64_t *)value == 0);
    pool_reset_peak(pool, attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH);
  }
  return CUDA_SUCCESS;
}

/* A device that is let in may use all the memory of the pool's device from then on, which is more than was asked. */
CUresult cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc *access, size_t count) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(access || count == 0);
  for (size_t i = 0; i < count; i++) {
    TRY(check_access(&access[i]));
    const Device *device = &devices[access[i].location.id];
    if (access[i].flags && device != pool->device) TRY(device_keep_peer(device, pool->device->ordinal));
    if (device->ordinal < MAX_PEERS) pool->access[device->ordinal] = (uint8_t)access[i].flags;
  }
  return CUDA_SUCCESS;
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool handle, CUmemLocation *location) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(flags && location && constant_name("CUmemLocationType", location->type));
  bool is_of_device = location->type == CU_MEM_LOCATION_TYPE_DEVICE;
  REQUIRE(location->type != CU_MEM_LOCATION_TYPE_INVALID && (!is_of_device || is_device(location->id)));
  *flags = is_of_device && location->id < MAX_PEERS ? pool->access[location->id] : 0;
  if (is_of_device && location->id == pool->device->ordinal) *flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool handle, CUstream stream_handle) {
  Stream *stream = NULL;
  Pool *pool = NULL;
  TRY(enter_stream(stream_handle, &stream));
  TRY(enter_pool(handle, &pool));
  REQUIRE(address && !pool->is_imported);
  *address = 0;
  if (size == 0) return CUDA_SUCCESS;
  if (stream_is_capturing(stream)) return capture_allocation(stream, pool->device, size, address);
  TRY(capture_check_unsafe_call());
  Block *block = NULL;
  TRY(pool_take(pool, size, stream, &block));
  CUresult status = allocation_add((Allocation){.base = block->address,
                                                .size = size,
                                                .kind = MEMORY_POOLED,
                                                .device = pool->device->ordinal,
                                                .handle_types = pool->handle_types,
                                                .source = handle,
                                                .block = block});
  if (status == CUDA_SUCCESS)
    *address = block->address;
  else
    pool_give_back(block, size, stream);
  return status;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream_handle) {
  Stream *stream = NULL;
  CUmemoryPool pool = NULL;
  TRY(enter_stream(stream_handle, &stream));
  TRY(cuDeviceGetMemPool(&pool, stream->context->device->ordinal));
  return cuMemAllocFromPoolAsync(address, size, pool, stream_handle);
}

CUresult free_ordered(const Allocation *found, CUdeviceptr address, const Stream *stream) {
  if (found->kind == MEMORY_GRAPH) return graph_memory_free(address);
  Allocation taken;
  REQUIRE(allocation_take(address, KIND_BIT(MEMORY_POOLED), &taken));
  return pool_give_back(taken.block, taken.size, stream);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream_handle) {
  Stream *stream = NULL;
  TRY(enter_stream(stream_handle, &stream));
  if (!address) return CUDA_SUCCESS;
  if (stream_is_capturing(stream)) return capture_node(stream, CU_GRAPH_NODE_TYPE_MEM_FREE, &address, NULL);
  Allocation allocation;
  REQUIRE(allocation_find(address, &allocation));
  /* Before HIP closes an import, it waits only for the streams of one device. */
  if (allocation.kind == MEMORY_IMPORTED) TRY(stream_wait(stream));
  return is_ordered_memory(&allocation) ? free_ordered(&allocation, address, stream) : cuMemFree_v2(address);
}
