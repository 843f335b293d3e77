/* Device, pinned, managed and registered memory. */
#include "hip/memory.h"

#include "hip/capture.h"
#include "hip/shared_pages.h"

#include <stdlib.h>
#include <unistd.h>

enum { PITCH_ALIGNMENT = 256 };

static bool is_on_host(AllocationKind kind) { return kind >= PINNED; }

Allocation *allocation_at(const void *address) {
  Region region;
  return region_find((uintptr_t)address, &region) ? region.owner : NULL;
}

static Allocation *add_allocation(Allocation allocation) {
  allocation.advice = (Advice){.preferred_location = hipInvalidDeviceId, .last_prefetch = hipInvalidDeviceId};
  allocation.file = -1;
  Allocation *added = duplicate(&allocation, sizeof allocation);
  if (!region_add((Region){added->address, added->size, added->bytes, .owner = added})) {
    free(added);
    return NULL;
  }
  bool on_host = is_on_host(added->kind),
       read_only = added->kind == REGISTERED && added->flags & hipHostRegisterReadOnly;
  region_set_access(added->address, READABLE | (read_only ? 0 : WRITABLE) | (on_host ? ON_HOST : 0),
                    on_host ? EVERY_DEVICE : device_bit(added->device) | peer_bit(added->device));
  return added;
}

/* Null if there is no room. */
static Allocation *create(AllocationKind kind, Device *device, size_t size, unsigned flags) {
  if (size > DEVICE_MEMORY - (is_on_host(kind) ? 0 : device->memory_used)) return NULL;
  uint8_t *bytes = allocate_pages(size);
  uint64_t address = !bytes || is_on_host(kind) ? (uintptr_t)bytes : reserve_addresses(size, 0);
  if (!address) {
    if (bytes) free_pages(bytes, size);
    return NULL;
  }
  if (!is_on_host(kind)) device->memory_used += size;
  return add_allocation((Allocation){kind, device, address, size, flags, .bytes = bytes});
}

static void destroy(Allocation *allocation) {
  region_remove(allocation->address);
  if (allocation->kind != REGISTERED) free_pages(allocation->bytes, allocation->size);
  if (!is_on_host(allocation->kind)) {
    release_addresses(allocation->address, allocation->size);
    if (allocation->kind != IMPORTED) allocation->device->memory_used -= allocation->size;
  }
  if (allocation->file >= 0) close(allocation->file);
  free(allocation);
}

static hipError_t allocate_as(AllocationKind kind, void **address, size_t size, unsigned flags) {
  ENTER();
  REQUIRE(address, hipErrorInvalidValue);
  TRY(forbid_unsafe_call());
  *address = NULL;
  if (!size) return hipSuccess;
  Allocation *allocation = create(kind, current_device(), size, flags);
  REQUIRE(allocation, hipErrorOutOfMemory);
  *address = (void *)allocation->address;
  return hipSuccess;
}

hipError_t hipMalloc(void **address, size_t size) { return allocate_as(ON_DEVICE, address, size, 0); }

hipError_t hipMallocPitch(void **address, size_t *pitch, size_t width, size_t height) {
  REQUIRE(pitch, hipErrorInvalidValue);
  REQUIRE(width <= INT32_MAX && height <= INT32_MAX, hipErrorOutOfMemory);
  *pitch = round_up(width, PITCH_ALIGNMENT);
  return hipMalloc(address, *pitch * height);
}

hipError_t hipMallocManaged(void **address, size_t size, unsigned flags) {
  REQUIRE(size && (flags == hipMemAttachGlobal || flags == hipMemAttachHost), hipErrorInvalidValue);
  return allocate_as(MANAGED, address, size, flags);
}

hipError_t hipHostMalloc(void **address, size_t size, unsigned flags) {
  unsigned coherence = hipHostMallocCoherent | hipHostMallocNonCoherent;
  unsigned known = coherence | hipHostMallocPortable | hipHostMallocMapped | hipHostMallocWriteCombined;
  REQUIRE(!(flags & ~known) && (flags & coherence) != coherence, hipErrorInvalidValue);
  return allocate_as(PINNED, address, size, flags);
}

static Allocation *allocation_starting_at(const void *address) {
  Allocation *allocation = allocation_at(address);
  return allocation && allocation->address == (uintptr_t)address && !allocation->freed ? allocation : NULL;
}

/* Earlier work may still use the memory, so this waits for it. */
static hipError_t free_after_work(Allocation *allocation) {
  TRY(forbid_unsafe_call());
  allocation->freed = true;
  await_device(allocation->device);
  destroy(allocation);
  return hipSuccess;
}

hipError_t hipFree(void *address) {
  ENTER();
  if (!address) return forbid_unsafe_call();
  Allocation *allocation = allocation_starting_at(address);
  REQUIRE(allocation && allocation->kind != MAPPED && allocation->kind != REGISTERED && allocation->kind != IMPORTED,
          hipErrorInvalidValue);
  return free_after_work(allocation);
}

hipError_t hipHostFree(void *address) {
  ENTER();
  if (!address) return forbid_unsafe_call();
  Allocation *allocation = allocation_starting_at(address);
  REQUIRE(allocation && allocation->kind == PINNED, hipErrorInvalidValue);
  return free_after_work(allocation);
}

hipError_t hipHostRegister(void *address, size_t size, unsigned flags) {
  ENTER();
  unsigned known = hipHostRegisterPortable | hipHostRegisterMapped | hipHostRegisterReadOnly;
  REQUIRE(address && size && !(flags & ~known), hipErrorInvalidValue);
  TRY(forbid_unsafe_call());
  Allocation *allocation =
      add_allocation((Allocation){REGISTERED, current_device(), (uintptr_t)address, size, flags, .bytes = address});
  REQUIRE(allocation, hipErrorHostMemoryAlreadyRegistered);
  return hipSuccess;
}

hipError_t hipHostUnregister(void *address) {
  ENTER();
  REQUIRE(address, hipErrorInvalidValue);
  Allocation *allocation = allocation_starting_at(address);
  REQUIRE(allocation && allocation->kind == REGISTERED, hipErrorHostMemoryNotRegistered);
  return free_after_work(allocation);
}

hipError_t provide_file(int *file, uint8_t *bytes, uint64_t size) {
  if (*file < 0) await_no_writer();
  if (*file < 0) *file = pages_move_to_file(bytes, size);
  return *file < 0 ? hipErrorInvalidValue : hipSuccess;
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *address) {
  ENTER();
  Allocation *allocation = allocation_starting_at(address);
  REQUIRE(handle && allocation && allocation->kind == ON_DEVICE, hipErrorInvalidValue);
  TRY(provide_file(&allocation->file, allocation->bytes, allocation->size));
  FileName name = file_name_of(allocation->file);
  memcpy(handle, &name, sizeof name);
  return hipSuccess;
}

/* As in HIP, each call gives another address, and the memory counts as the current device's. */
hipError_t hipIpcOpenMemHandle(void **address, hipIpcMemHandle_t handle, unsigned flags) {
  ENTER();
  FileName name;
  memcpy(&name, &handle, sizeof name);
  REQUIRE(address && flags == hipIpcMemLazyEnablePeerAccess && name.inode, hipErrorInvalidValue);
  REQUIRE(name.process != getpid(), hipErrorInvalidContext);
  int file = file_open_by_name(name);
  REQUIRE(file >= 0, hipErrorInvalidDevicePointer);
  uint64_t size = 0;
  uint8_t *bytes = pages_of_file(file, &size);
  close(file);
  REQUIRE(bytes, hipErrorInvalidDevicePointer);
  uint64_t start = reserve_addresses(size, 0);
  if (!start) free_pages(bytes, size);
  REQUIRE(start, hipErrorOutOfMemory);
  add_allocation((Allocation){IMPORTED, current_device(), start, size, .bytes = bytes});
  *address = (void *)start;
  return hipSuccess;
}

hipError_t hipIpcCloseMemHandle(void *address) {
  ENTER();
  Allocation *allocation = allocation_starting_at(address);
  REQUIRE(allocation && allocation->kind == IMPORTED, hipErrorInvalidValue);
  return free_after_work(allocation);
}

hipError_t hipHostGetDevicePointer(void **device_address, void *address, unsigned flags) {
  ENTER();
  const Allocation *allocation = allocation_at(address);
  REQUIRE(device_address && !flags && allocation && is_on_host(allocation->kind), hipErrorInvalidValue);
  *device_address = address;
  return hipSuccess;
}

hipError_t hipMemGetInfo(size_t *available, size_t *total) {
  ENTER();
  if (available) *available = DEVICE_MEMORY - current_device()->memory_used;
  if (total) *total = DEVICE_MEMORY;
  return hipSuccess;
}

hipError_t hipMemGetAddressRange(void **base, size_t *size, void *address) {
  ENTER();
  const Allocation *allocation = allocation_at(address);
  REQUIRE(allocation, hipErrorNotFound);
  if (base) *base = (void *)allocation->address;
  if (size) *size = allocation->size;
  return hipSuccess;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address) {
  ENTER();
  REQUIRE(attributes && address, hipErrorInvalidValue);
  const Allocation *allocation = allocation_at(address);
  *attributes = (hipPointerAttribute_t){hipMemoryTypeUnregistered, .device = hipInvalidDeviceId};
  if (!allocation) return hipSuccess;
  bool managed = allocation->kind == MANAGED, on_host = is_on_host(allocation->kind);
  *attributes = (hipPointerAttribute_t){
      .type = managed   ? hipMemoryTypeManaged
              : on_host ? hipMemoryTypeHost
                        : hipMemoryTypeDevice,
      .device = allocation->device->index,
      .devicePointer = (void *)address,
      .hostPointer = on_host ? (void *)address : NULL,
      .isManaged = managed,
      .allocationFlags = allocation->flags,
  };
  return hipSuccess;
}
