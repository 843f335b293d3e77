/* Stream-ordered allocation. A pool keeps nothing back for reuse, so use before the allocation or after the free is
 * always caught. */
#include "hip/memory.h"
#include "hip/stream.h"

#include <stdlib.h>

struct ihipMemPoolHandle_t {
  Device *device;
  uint32_t access_mask;
  size_t references, max_size;
  uint64_t attributes[hipMemPoolAttrUsedMemHigh + 1];
};

static hipMemPool_t pool_create(Device *device, size_t max_size) {
  hipMemPool_t pool = allocate(sizeof *pool);
  *pool = (struct ihipMemPoolHandle_t){device, device_bit(device), 1, max_size ? max_size : SIZE_MAX, {0}};
  for (int reuse = hipMemPoolReuseFollowEventDependencies; reuse < hipMemPoolAttrReleaseThreshold; reuse++)
    pool->attributes[reuse] = 1;
  handle_add(pool, POOL);
  return pool;
}

void pool_release(hipMemPool_t pool) {
  if (--pool->references == 0) free(pool);
}

uint32_t pool_access_mask(hipMemPool_t pool) { return pool->access_mask; }

static void set_used(hipMemPool_t pool, uint64_t used) {
  uint64_t *attributes = pool->attributes;
  attributes[hipMemPoolAttrUsedMemCurrent] = attributes[hipMemPoolAttrReservedMemCurrent] = used;
  attributes[hipMemPoolAttrUsedMemHigh] = larger(attributes[hipMemPoolAttrUsedMemHigh], used);
  attributes[hipMemPoolAttrReservedMemHigh] = larger(attributes[hipMemPoolAttrReservedMemHigh], used);
}

static uint64_t used_of(hipMemPool_t pool) { return pool->attributes[hipMemPoolAttrUsedMemCurrent]; }

void allocation_note_freed(Allocation *allocation) {
  if (allocation->in_graph) return;
  allocation->freed = true;
  if (allocation->pool) set_used(allocation->pool, used_of(allocation->pool) - allocation->size);
}

static hipMemPool_t default_pool(Device *device) {
  if (!device->default_pool) device->default_pool = pool_create(device, 0);
  return device->default_pool;
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device) {
  ENTER();
  REQUIRE(pool, hipErrorInvalidValue);
  REQUIRE(device_at(device), hipErrorInvalidDevice);
  *pool = default_pool(device_at(device));
  return hipSuccess;
}

hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties) {
  ENTER();
  REQUIRE(pool && properties && properties->allocType == hipMemAllocationTypePinned, hipErrorInvalidValue);
  REQUIRE(properties->location.type == hipMemLocationTypeDevice && device_at(properties->location.id),
          hipErrorInvalidValue);
  REQUIRE(!properties->handleTypes, hipErrorNotSupported);
  *pool = pool_create(device_at(properties->location.id), properties->maxSize);
  return hipSuccess;
}

hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
  ENTER();
  REQUIRE(handle_is(pool, POOL) && pool != pool->device->default_pool, hipErrorInvalidValue);
  handle_remove(pool, POOL);
  pool_release(pool);
  return hipSuccess;
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t keep) {
  (void)keep;
  ENTER();
  return handle_is(pool, POOL) ? hipSuccess : hipErrorInvalidValue;
}

/* Zero for an attribute that does not exist. */
static size_t size_of(hipMemPoolAttr attribute) {
  if (attribute < hipMemPoolReuseFollowEventDependencies || attribute > hipMemPoolAttrUsedMemHigh) return 0;
  return attribute < hipMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(uint64_t);
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
  ENTER();
  REQUIRE(handle_is(pool, POOL) && value && size_of(attribute), hipErrorInvalidValue);
  memcpy(value, &pool->attributes[attribute], size_of(attribute));
  return hipSuccess;
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
  ENTER();
  REQUIRE(handle_is(pool, POOL) && value && size_of(attribute), hipErrorInvalidValue);
  uint64_t number = 0;
  memcpy(&number, value, size_of(attribute));
  bool resets_peak = (attribute == hipMemPoolAttrReservedMemHigh || attribute == hipMemPoolAttrUsedMemHigh) && !number;
  REQUIRE(attribute <= hipMemPoolAttrReleaseThreshold || resets_peak, hipErrorInvalidValue);
  pool->attributes[attribute] = number;
  return hipSuccess;
}

hipError_t hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc *access, size_t count) {
  ENTER();
  REQUIRE(handle_is(pool, POOL) && is_valid_access(access, count), hipErrorInvalidValue);
  pool->access_mask = with_access(pool->access_mask, access, count) | device_bit(pool->device);
  for (Region region = {0}; region_next(region.address + region.size, &region);)
    if (region.owner && ((Allocation *)region.owner)->pool == pool)
      region_set_access(region.address, region.flags, pool->access_mask);
  return hipSuccess;
}

static hipError_t allocate_in_order(void **address, size_t size, hipMemPool_t pool, hipStream_t stream) {
  REQUIRE(address, hipErrorInvalidValue);
  *address = NULL;
  if (!size) return hipSuccess;
  REQUIRE(size <= pool->max_size - used_of(pool), hipErrorOutOfMemory);
  /* HIP would reuse memory whose free is still queued. */
  if (!stream->capture && size > DEVICE_MEMORY - pool->device->memory_used) await_device(pool->device);
  Allocation *allocation = allocation_create(POOLED, pool->device, size);
  REQUIRE(allocation, hipErrorOutOfMemory);
  allocation->pool = pool;
  allocation->in_graph = stream->capture;
  pool->references++;
  void *start = (void *)allocation->address;
  TRY(submit(stream, (Work){hipGraphNodeTypeMemAlloc, .allocation = allocation}));
  if (!stream->capture) set_used(pool, used_of(pool) + size);
  *address = start;
  return hipSuccess;
}

hipError_t hipMallocFromPoolAsync(void **address, size_t size, hipMemPool_t pool, hipStream_t stream) {
  ENTER();
  REQUIRE(handle_is(pool, POOL), hipErrorInvalidValue);
  TRY(resolve_stream(&stream));
  return allocate_in_order(address, size, pool, stream);
}

hipError_t hipMallocAsync(void **address, size_t size, hipStream_t stream) {
  ENTER();
  TRY(resolve_stream(&stream));
  return allocate_in_order(address, size, default_pool(stream->device), stream);
}

hipError_t hipFreeAsync(void *address, hipStream_t stream) {
  ENTER();
  TRY(resolve_stream(&stream));
  Allocation *allocation = allocation_at(address);
  REQUIRE(allocation && allocation->address == (uintptr_t)address && !allocation->freed, hipErrorInvalidValue);
  REQUIRE(allocation->kind <= POOLED && (!stream->capture || allocation->in_graph), hipErrorInvalidValue);
  allocation->references++;
  TRY(submit(stream, (Work){hipGraphNodeTypeMemFree, .allocation = allocation}));
  allocation_note_freed(allocation);
  return hipSuccess;
}
