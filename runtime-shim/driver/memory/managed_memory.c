#include "driver/execution/stream.h"
#include "driver/memory/allocations.h"

/* Memory attached to the host or to one stream is still open to every stream, which is more than was asked. */
CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(address && size > 0 && (flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST));
  TRY(capture_check_unsafe_call());
  void *memory = NULL;
  TRY(HIP(hipMallocManaged, &memory, size, hipMemAttachGlobal));
  *address = (uintptr_t)memory;
  return allocation_add((Allocation){.base = *address, .size = size, .kind = MEMORY_MANAGED, .context = context});
}

bool is_managed_range(CUdeviceptr address, size_t size) {
  Allocation allocation;
  return allocation_find(address, &allocation) && allocation.kind == MEMORY_MANAGED &&
         size <= allocation.base + allocation.size - address;
}

CUresult cuStreamAttachMemAsync(CUstream handle, CUdeviceptr address, size_t size, unsigned flags) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  REQUIRE(constant_name("CUmemAttach_flags", (int)flags) && is_managed_range(address, size));
  REQUIRE(flags != CU_MEM_ATTACH_SINGLE || stream->hip);
  return CUDA_SUCCESS;
}

static CUresult ordinal_of(CUmemLocation location, CUdevice *ordinal) {
  REQUIRE(location.type >= CU_MEM_LOCATION_TYPE_DEVICE && location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
  *ordinal = location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : CU_DEVICE_CPU;
  return CUDA_SUCCESS;
}

/* Without page migration, managed memory stays on the host and there is nothing to move or to advise. */
static bool can_migrate(const Context *context) { return ATTRIBUTE(context->device, CONCURRENT_MANAGED_ACCESS); }

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice ordinal, CUstream handle) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  REQUIRE(size > 0 && is_managed_range(address, size));
  if (ordinal != CU_DEVICE_CPU && !is_device(ordinal)) return CUDA_ERROR_INVALID_DEVICE;
  if (!can_migrate(stream->context) || stream_is_capturing(stream)) return CUDA_SUCCESS;
  return HIP(hipMemPrefetchAsync, as_pointer(address), size, ordinal_to_hip(ordinal), stream->hip);
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags,
                               CUstream stream) {
  CUdevice ordinal = 0;
  TRY(ordinal_of(location, &ordinal));
  REQUIRE(flags == 0);
  return cuMemPrefetchAsync(address, size, ordinal, stream);
}

/* Advice and range attributes have the same numbers in HIP. */
static bool names_a_device(CUmem_advise advice) {
  return advice == hipMemAdviseSetPreferredLocation || advice >= hipMemAdviseSetAccessedBy;
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice ordinal) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(advice >= hipMemAdviseSetReadMostly && advice <= hipMemAdviseUnsetAccessedBy);
  REQUIRE(size > 0 && is_managed_range(address, size));
  if (!names_a_device(advice)) ordinal = context->device->ordinal;
  if (ordinal != CU_DEVICE_CPU && !is_device(ordinal)) return CUDA_ERROR_INVALID_DEVICE;
  if (!can_migrate(context)) return CUDA_SUCCESS;
  return HIP(hipMemAdvise, as_pointer(address), size, (hipMemoryAdvise)advice, ordinal_to_hip(ordinal));
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location) {
  CUdevice ordinal = 0;
  if (names_a_device(advice)) TRY(ordinal_of(location, &ordinal));
  return cuMemAdvise(address, size, advice, ordinal);
}

CUresult cuMemRangeGetAttribute(void *value, size_t value_size, CUmem_range_attribute attribute, CUdeviceptr address,
                                size_t size) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(value && value_size > 0 && value_size % sizeof(int) == 0 && size > 0 && is_managed_range(address, size));
  REQUIRE(attribute >= hipMemRangeAttributeReadMostly);
  if (attribute > hipMemRangeAttributeLastPrefetchLocation) return UNSUPPORTED("a range's location type or id");
  TRY(HIP(hipMemRangeGetAttribute, value, value_size, (hipMemRangeAttribute)attribute, as_pointer(address), size));
  if (attribute == hipMemRangeAttributeReadMostly) return CUDA_SUCCESS;
  int *ordinals = value;
  for (size_t i = 0; i < value_size / sizeof *ordinals; i++) ordinals[i] = ordinal_from_hip(ordinals[i]);
  return CUDA_SUCCESS;
}

CUresult cuMemRangeGetAttributes(void **values, size_t *value_sizes, CUmem_range_attribute *attributes, size_t count,
                                 CUdeviceptr address, size_t size) {
  REQUIRE(values && value_sizes && attributes && count > 0);
  for (size_t i = 0; i < count; i++)
    TRY(cuMemRangeGetAttribute(values[i], value_sizes[i], attributes[i], address, size));
  return CUDA_SUCCESS;
}
