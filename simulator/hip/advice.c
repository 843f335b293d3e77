/* Managed memory is host memory here and never moves, so advice is only checked and remembered. */
#include "hip/memory.h"
#include "hip/stream.h"

static Advice *advice_for(const void *address, size_t size) {
  Allocation *allocation = allocation_at(address);
  bool whole = allocation && size && size <= allocation->address + allocation->size - (uintptr_t)address;
  return whole && allocation->kind == MANAGED ? &allocation->advice : NULL;
}

static bool is_location(int device) { return device == hipCpuDeviceId || device_at(device); }

hipError_t hipMemAdvise(const void *address, size_t size, hipMemoryAdvise kind, int device) {
  ENTER();
  Advice *advice = advice_for(address, size);
  REQUIRE(advice, hipErrorInvalidValue);
  bool needs_device = kind == hipMemAdviseSetPreferredLocation || kind >= hipMemAdviseSetAccessedBy;
  REQUIRE(!needs_device || is_location(device), hipErrorInvalidDevice);
  switch (kind) {
  case hipMemAdviseSetReadMostly: advice->read_mostly = true; break;
  case hipMemAdviseUnsetReadMostly: advice->read_mostly = false; break;
  case hipMemAdviseSetPreferredLocation: advice->preferred_location = device; break;
  case hipMemAdviseUnsetPreferredLocation: advice->preferred_location = hipInvalidDeviceId; break;
  case hipMemAdviseSetAccessedBy: advice->accessed_by |= 1U << (device - hipCpuDeviceId); break;
  case hipMemAdviseUnsetAccessedBy: advice->accessed_by &= ~(1U << (device - hipCpuDeviceId)); break;
  default: return hipErrorInvalidValue;
  }
  return hipSuccess;
}

hipError_t hipMemPrefetchAsync(const void *address, size_t size, int device, hipStream_t stream) {
  ENTER();
  Advice *advice = advice_for(address, size);
  REQUIRE(advice, hipErrorInvalidValue);
  REQUIRE(is_location(device), hipErrorInvalidDevice);
  TRY(resolve_stream(&stream));
  advice->last_prefetch = device;
  return hipSuccess;
}

static void list_accessors(const Advice *advice, int *devices, size_t room) {
  size_t count = 0;
  for (int device = hipCpuDeviceId; device < MAX_DEVICES && count < room; device++)
    if (advice->accessed_by >> (device - hipCpuDeviceId) & 1) devices[count++] = device;
  while (count < room) devices[count++] = hipInvalidDeviceId;
}

hipError_t hipMemRangeGetAttribute(void *value, size_t value_size, hipMemRangeAttribute attribute, const void *address,
                                   size_t size) {
  ENTER();
  const Advice *advice = advice_for(address, size);
  REQUIRE(advice && value && value_size && value_size % sizeof(int) == 0, hipErrorInvalidValue);
  REQUIRE(attribute == hipMemRangeAttributeAccessedBy || value_size == sizeof(int), hipErrorInvalidValue);
  switch (attribute) {
  case hipMemRangeAttributeReadMostly: *(int *)value = advice->read_mostly; break;
  case hipMemRangeAttributePreferredLocation: *(int *)value = advice->preferred_location; break;
  case hipMemRangeAttributeLastPrefetchLocation: *(int *)value = advice->last_prefetch; break;
  case hipMemRangeAttributeAccessedBy: list_accessors(advice, value, value_size / sizeof(int)); break;
  default: return hipErrorInvalidValue;
  }
  return hipSuccess;
}
