/* Stream-ordered allocation. Pools and their memory belong to a device, and outlive its contexts. */
#include "driver/execution/stream.h"
#include "driver/memory/allocations.h"
#include "driver/memory/virtual_memory.h"

#include <stdlib.h>

typedef struct {
  hipMemPool_t hip;
  Device *device;
} Pool;

static CUresult adopt(hipMemPool_t own, Device *device, CUmemoryPool *handle) {
  Pool *pool = malloc(sizeof *pool);
  if (pool) *pool = (Pool){own, device};
  *handle = pool ? handle_create(HANDLE_POOL, pool, NULL) : NULL;
  if (*handle) return CUDA_SUCCESS;
  free(pool);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

static void forget(CUmemoryPool handle) {
  Pool *pool = handle_object(handle, HANDLE_POOL);
  handle_destroy(handle);
  free(pool);
}

static CUresult enter_pool(CUmemoryPool handle, Pool **pool) {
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
    hipMemPool_t own = NULL;
    CUmemoryPool made = NULL, none = NULL;
    TRY(HIP(hipDeviceGetDefaultMemPool, &own, ordinal));
    TRY(adopt(own, device, &made));
    if (!atomic_compare_exchange_strong(&device->default_pool, &none, made)) forget(made);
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
  REQUIRE(pool->device == device);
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
  if (properties->handleTypes || properties->usage) return UNSUPPORTED("a memory pool with handleTypes or usage");
  hipMemPoolProps own_properties = {.allocType = hipMemAllocationTypePinned,
                                    .location = {hipMemLocationTypeDevice, properties->location.id},
                                    .maxSize = properties->maxSize};
  hipMemPool_t own = NULL;
  TRY(HIP(hipMemPoolCreate, &own, &own_properties));
  CUresult status = adopt(own, &devices[properties->location.id], handle);
  if (status != CUDA_SUCCESS) hip.hipMemPoolDestroy(own);
  return status;
}

CUresult cuMemPoolDestroy(CUmemoryPool handle) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(handle != pool->device->default_pool);
  TRY(HIP(hipMemPoolDestroy, pool->hip));
  CUmemoryPool expected = handle;
  atomic_compare_exchange_strong(&pool->device->current_pool, &expected, NULL);
  forget(handle);
  return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool handle, size_t keep) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  return HIP(hipMemPoolTrimTo, pool->hip, keep);
}

/* They have the same numbers in HIP. */
static bool is_pool_attribute(CUmemPool_attribute attribute) {
  return attribute >= hipMemPoolReuseFollowEventDependencies && attribute <= hipMemPoolAttrUsedMemHigh;
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void *value) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(value && is_pool_attribute(attribute));
  return HIP(hipMemPoolGetAttribute, pool->hip, (hipMemPoolAttr)attribute, value);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void *value) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(value && is_pool_attribute(attribute));
  return HIP(hipMemPoolSetAttribute, pool->hip, (hipMemPoolAttr)attribute, value);
}

CUresult cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc *access, size_t count) {
  Pool *pool = NULL;
  TRY(enter_pool(handle, &pool));
  REQUIRE(access || count == 0);
  for (size_t i = 0; i < count; i++) {
    hipMemAccessDesc own;
    TRY(access_to_hip(&access[i], &own));
    TRY(HIP(hipMemPoolSetAccess, pool->hip, &own, 1));
  }
  return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool handle, CUstream stream_handle) {
  Stream *stream = NULL;
  Pool *pool = NULL;
  TRY(enter_stream(stream_handle, &stream));
  TRY(enter_pool(handle, &pool));
  REQUIRE(address);
  *address = 0;
  if (size == 0) return CUDA_SUCCESS;
  void *memory = NULL;
  if (!stream_is_capturing(stream)) TRY(capture_check_unsafe_call());
  TRY(HIP(hipMallocFromPoolAsync, &memory, size, pool->hip, stream->hip));
  *address = (uintptr_t)memory;
  return allocation_add((Allocation){
      .base = *address, .size = size, .kind = MEMORY_POOLED, .device = pool->device->ordinal, .source = handle});
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream_handle) {
  Stream *stream = NULL;
  CUmemoryPool pool = NULL;
  TRY(enter_stream(stream_handle, &stream));
  TRY(cuDeviceGetMemPool(&pool, stream->context->device->ordinal));
  return cuMemAllocFromPoolAsync(address, size, pool, stream_handle);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream_handle) {
  Stream *stream = NULL;
  TRY(enter_stream(stream_handle, &stream));
  if (!address) return CUDA_SUCCESS;
  Allocation allocation;
  if (!allocation_take(address, KIND_BIT(MEMORY_POOLED), &allocation)) {
    REQUIRE(!stream_is_capturing(stream));
    return cuMemFree_v2(address);
  }
  CUresult status = HIP(hipFreeAsync, as_pointer(address), stream->hip);
  if (status != CUDA_SUCCESS) allocation_add(allocation);
  return status;
}
