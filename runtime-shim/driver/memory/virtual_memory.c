/* Physical memory, and its mappings into reserved ranges. HIP checks little here and crashes on a mistake, so the shim
   tracks both and checks each call itself. */
#include "driver/memory/virtual_memory.h"
#include "driver/memory/allocations.h"
#include "driver/memory/pool_cache.h"
#include "driver/memory/reservations.h"
#include "support/sharing.h"

#include <stdlib.h>

/* Allocation.flags has two bits of access for each. */
#define MAX_ACCESSING_DEVICES 16

typedef struct {
  hipMemGenericAllocationHandle_t hip;
  size_t size;
  CUmemAllocationProp properties;
  /* It lives while the program holds it or it is mapped. */
  int held, mapped;
  bool is_imported;
} Physical;

static Lock lock = LOCK_INITIALIZER;

/* In HIP 6.0 and 6.1 a mapping fails and reports success, and before 6.3 none has been seen to work. On Windows, HIP
   7's hipMemSetAccess has the fault that reservations.c can only avoid on Linux. */
bool hip_has_usable_virtual_memory(void) { return !hip_is_before(6, 3) && (!HIP_IS_OVER_PAL || hip_is_before(7, 0)); }

static CUresult check_support(const Device *device) {
  if (ATTRIBUTE(device, VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)) return CUDA_SUCCESS;
  return UNSUPPORTED("virtual memory with this HIP or GPU (it needs HIP 6.3 or later, and on Windows one before 7)");
}

CUresult check_device_memory(const CUmemLocation *location, CUmemAllocationType type) {
  TRY(enter_driver());
  REQUIRE(location && location->type != CU_MEM_LOCATION_TYPE_INVALID && type != CU_MEM_ALLOCATION_TYPE_INVALID);
  if (location->type != CU_MEM_LOCATION_TYPE_DEVICE || type != CU_MEM_ALLOCATION_TYPE_PINNED) {
    return UNSUPPORTED("a pool or physical memory that is managed or on the host");
  }
  return is_device(location->id) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult check_access(const CUmemAccessDesc *access) {
  TRY(check_device_memory(&access->location, CU_MEM_ALLOCATION_TYPE_PINNED));
  REQUIRE(!access->flags || access->flags == CU_MEM_ACCESS_FLAGS_PROT_READ ||
          access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  return CUDA_SUCCESS;
}

CUresult check_handle_types(CUmemAllocationHandleType types) {
  if (!(types & ~SHAREABLE_HANDLE_TYPES)) return CUDA_SUCCESS;
  REQUIRE(HIP_IS_OVER_PAL || !(types & CU_MEM_HANDLE_TYPE_WIN32));
  return UNSUPPORTED("a pool or physical memory that is exported otherwise than as a file descriptor of Linux");
}

/* The types of handles have the same numbers in HIP. */
static hipMemAllocationProp pinned_on(int ordinal, CUmemAllocationHandleType handle_types) {
  return (hipMemAllocationProp){.type = hipMemAllocationTypePinned,
                                .requestedHandleType = handle_types,
                                .location = {hipMemLocationTypeDevice, ordinal_to_hip(ordinal)}};
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option) {
  TRY(enter_driver());
  REQUIRE(granularity && properties && (option == 0 || option == 1));
  TRY(check_device_memory(&properties->location, properties->type));
  TRY(check_support(&devices[properties->location.id]));
  *granularity = GRANULARITY;
  return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
  TRY(enter_driver());
  TRY(check_support(&devices[0]));
  REQUIRE(address && flags == 0 && size > 0 && size % GRANULARITY == 0 && (alignment & (alignment - 1)) == 0);
  return LOCKED(&lock, reservation_create(address, size, alignment, wanted));
}

static CUresult free_reservation(CUdeviceptr address, size_t size) {
  Allocation mapping;
  REQUIRE(!allocation_find_overlap(address, size, &mapping));
  return reservation_destroy(address, size);
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  TRY(enter_driver());
  return LOCKED(&lock, free_reservation(address, size));
}

static CUresult free_if_unused(Physical *memory, const void *handle) {
  if (memory->held > 0 || memory->mapped > 0) return CUDA_SUCCESS;
  handle_destroy(handle);
  CUresult status = HIP(hipMemRelease, memory->hip);
  free(memory);
  return status;
}

/* Gives the memory back to HIP on failure. */
static CUresult hold(Physical made, CUmemGenericAllocationHandle *handle) {
  Physical *memory = malloc(sizeof *memory);
  if (memory) *memory = made;
  *handle = memory ? (uintptr_t)handle_create(HANDLE_PHYSICAL_MEMORY, memory, NULL) : 0;
  if (*handle) return CUDA_SUCCESS;
  hip.hipMemRelease(made.hip);
  free(memory);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
  size_t granularity = 0;
  TRY(cuMemGetAllocationGranularity(&granularity, properties, 0));
  REQUIRE(handle && flags == 0 && size > 0 && size % granularity == 0);
  TRY(check_handle_types(properties->requestedHandleTypes));
  hipMemAllocationProp own_properties = pinned_on(properties->location.id, properties->requestedHandleTypes);
  hipMemGenericAllocationHandle_t own = NULL;
  CUresult status = CUDA_SUCCESS;
  do status = HIP(hipMemCreate, &own, size, &own_properties, 0);
  while (status == CUDA_ERROR_OUT_OF_MEMORY && pools_make_room(&devices[properties->location.id]));
  TRY(status);
  return hold((Physical){own, size, *properties, .held = 1}, handle);
}

static Physical *held_memory(CUmemGenericAllocationHandle handle) {
  Physical *memory = handle_object(as_pointer(handle), HANDLE_PHYSICAL_MEMORY);
  return memory && memory->held > 0 ? memory : NULL;
}

static CUresult export(void *descriptor, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type) {
  const Physical *memory = held_memory(handle);
  REQUIRE(memory && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && memory->properties.requestedHandleTypes & type);
  if (memory->is_imported) return UNSUPPORTED("exporting physical memory that was imported");
  return HIP(hipMemExportToShareableHandle, descriptor, memory->hip, hipMemHandleTypePosixFileDescriptor, 0);
}

CUresult cuMemExportToShareableHandle(void *descriptor, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  TRY(enter_driver());
  REQUIRE(descriptor && flags == 0);
  return LOCKED(&lock, export(descriptor, handle, type));
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *given,
                                        CUmemAllocationHandleType type) {
  TRY(enter_driver());
  TRY(check_handle_types(type));
  REQUIRE(handle && type);
  Context *context = NULL;
  const Device *device = context_find(NULL, &context) == CUDA_SUCCESS ? context->device : &devices[0];
  TRY(check_support(device));
  TRY(device_use(device));
  int descriptor = (int)(intptr_t)given;
  Physical memory = {
      .size = descriptor_size(descriptor),
      .properties = {CU_MEM_ALLOCATION_TYPE_PINNED, type, .location = {CU_MEM_LOCATION_TYPE_DEVICE, device->ordinal}},
      .held = 1,
      .is_imported = true};
  if (memory.size == 0) return CUDA_ERROR_UNKNOWN;
  /* Before 7.1, HIP takes the descriptor's address. */
  TRY(HIP(hipMemImportFromShareableHandle, &memory.hip, hip_is_before(7, 1) ? &descriptor : given,
          hipMemHandleTypePosixFileDescriptor));
  return hold(memory, handle);
}

static CUresult release(CUmemGenericAllocationHandle handle) {
  Physical *memory = held_memory(handle);
  REQUIRE(memory);
  memory->held--;
  return free_if_unused(memory, as_pointer(handle));
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  TRY(enter_driver());
  return LOCKED(&lock, release(handle));
}

static CUresult retain(CUmemGenericAllocationHandle *handle, CUdeviceptr address) {
  Allocation mapping;
  REQUIRE(handle && allocation_find(address, &mapping) && mapping.kind == MEMORY_MAPPED);
  Physical *memory = handle_object(mapping.source, HANDLE_PHYSICAL_MEMORY);
  REQUIRE(memory);
  memory->held++;
  *handle = (uintptr_t)mapping.source;
  return CUDA_SUCCESS;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address) {
  TRY(enter_driver());
  return LOCKED(&lock, retain(handle, (uintptr_t)address));
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties, CUmemGenericAllocationHandle handle) {
  TRY(enter_driver());
  const Physical *memory = handle_object(as_pointer(handle), HANDLE_PHYSICAL_MEMORY);
  REQUIRE(properties && memory);
  *properties = memory->properties;
  return CUDA_SUCCESS;
}

static CUresult map(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle) {
  Physical *memory = held_memory(handle);
  Allocation other;
  REQUIRE(memory && size > 0 && address % GRANULARITY == 0);
  REQUIRE(is_reserved(address, size) && !allocation_find_overlap(address, size, &other));
  if (offset != 0 || size != memory->size) return CUDA_ERROR_NOT_SUPPORTED;
  Allocation mapping = {.base = address,
                        .size = size,
                        .kind = MEMORY_MAPPED,
                        .device = memory->properties.location.id,
                        .is_imported = memory->is_imported,
                        .handle_types = memory->properties.requestedHandleTypes,
                        .source = as_pointer(handle)};
  TRY(reservation_lend(address, size));
  CUresult status = HIP(hipMemMap, as_pointer(address), size, 0, memory->hip, 0);
  if (status == CUDA_SUCCESS) status = allocation_add(mapping);
  if (status == CUDA_SUCCESS)
    memory->mapped++;
  else
    reservation_reclaim(address, size);
  return status;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  TRY(enter_driver());
  REQUIRE(flags == 0);
  return LOCKED(&lock, map(address, size, offset, handle));
}

static bool is_whole_mappings(CUdeviceptr address, size_t size) {
  Allocation mapping;
  size_t done = 0;
  for (; done < size; done += mapping.size) {
    if (!allocation_find(address + done, &mapping) || mapping.kind != MEMORY_MAPPED || mapping.base != address + done)
      return false;
  }
  return size > 0 && done == size;
}

/* HIP takes one mapping at a time. */
static CUresult unmap(CUdeviceptr address, size_t size) {
  REQUIRE(is_whole_mappings(address, size));
  Allocation mapping;
  for (size_t done = 0; done < size && allocation_take(address + done, KIND_BIT(MEMORY_MAPPED), &mapping);
       done += mapping.size) {
    TRY(allocation_free(&mapping));
    reservation_reclaim(mapping.base, mapping.size);
    Physical *memory = handle_object(mapping.source, HANDLE_PHYSICAL_MEMORY);
    REQUIRE(memory);
    memory->mapped--;
    TRY(free_if_unused(memory, mapping.source));
  }
  return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  TRY(enter_driver());
  return LOCKED(&lock, unmap(address, size));
}

static CUresult set_access(CUdeviceptr address, size_t size, const CUmemAccessDesc *access) {
  TRY(check_access(access));
  hipMemAccessDesc own = {{hipMemLocationTypeDevice, ordinal_to_hip(access->location.id)}, access->flags};
  REQUIRE(is_whole_mappings(address, size));
  if (access->location.id >= MAX_ACCESSING_DEVICES) return UNSUPPORTED("mapped memory for a 17th device");
  int shift = 2 * access->location.id;
  Allocation mapping;
  for (size_t done = 0; done < size && allocation_find(address + done, &mapping); done += mapping.size) {
    TRY(HIP(hipMemSetAccess, as_pointer(mapping.base), mapping.size, &own, 1));
    mapping.flags = (mapping.flags & ~(3U << shift)) | (unsigned)own.flags << shift;
    allocation_update(&mapping);
  }
  return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *access, size_t count) {
  TRY(enter_driver());
  REQUIRE(access && count > 0);
  for (size_t i = 0; i < count; i++) TRY(LOCKED(&lock, set_access(address, size, &access[i])));
  return CUDA_SUCCESS;
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr address) {
  TRY(check_device_memory(location, CU_MEM_ALLOCATION_TYPE_PINNED));
  Allocation mapping;
  REQUIRE(flags && allocation_find(address, &mapping) && mapping.kind == MEMORY_MAPPED);
  *flags = location->id < MAX_ACCESSING_DEVICES ? mapping.flags >> 2 * location->id & 3 : 0;
  return CUDA_SUCCESS;
}
