/* Virtual memory, with the faults of HIP's releases. */
#include "hip/memory.h"
#include "hip/shared_pages.h"
#include "hip/stream.h"
#include "support/host.h"

#include <stdlib.h>
#include <unistd.h>

enum { GRANULARITY = 4096 };

/* On Linux, HIP 6.3 backs a reservation with writable host memory. This stands for the host's RAM and swap. */
#ifdef _WIN32
#define LARGEST_RESERVATION UINT64_MAX
#else
#define LARGEST_RESERVATION (UINT64_C(24) << 30)
#endif

struct ihipMemGenericAllocationHandle {
  Device *device;
  uint8_t *bytes;
  size_t size, references;
  int handle_type;
  int file; /* That holds its bytes once it is exported, or else -1. */
  bool is_imported;
};

typedef struct Reservation {
  uint64_t address, size;
  struct Reservation *next;
} Reservation;

static Reservation *reservations;

static bool is_granular(uint64_t value) { return value % GRANULARITY == 0; }

static bool is_valid_access(const hipMemAccessDesc *access, size_t count) {
  for (size_t i = 0; access && i < count; i++) {
    int flags = access[i].flags;
    if (access[i].location.type != hipMemLocationTypeDevice || !device_at(access[i].location.id)) return false;
    if (flags != hipMemAccessFlagsProtNone && flags != hipMemAccessFlagsProtRead &&
        flags != hipMemAccessFlagsProtReadWrite)
      return false;
  }
  return access && count;
}

static uint32_t with_access(uint32_t access_mask, const hipMemAccessDesc *access, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint32_t device = device_bit(device_at(access[i].location.id));
    access_mask = access[i].flags == hipMemAccessFlagsProtNone ? access_mask & ~device : access_mask | device;
  }
  return access_mask;
}

static hipError_t check_properties(const hipMemAllocationProp *properties) {
  REQUIRE(properties && properties->type == hipMemAllocationTypePinned, hipErrorInvalidValue);
  REQUIRE(properties->location.type == hipMemLocationTypeDevice && device_at(properties->location.id),
          hipErrorInvalidValue);
  return (unsigned)properties->requestedHandleType > hipMemHandleTypePosixFileDescriptor ? hipErrorNotSupported
                                                                                         : hipSuccess;
}

hipError_t hipMemGetAllocationGranularity(size_t *granularity, const hipMemAllocationProp *properties,
                                          hipMemAllocationGranularity_flags option) {
  ENTER();
  REQUIRE(granularity && option <= hipMemAllocationGranularityRecommended, hipErrorInvalidValue);
  TRY(check_properties(properties));
  *granularity = release_is_before(6, 1) ? 0 : GRANULARITY;
  return hipSuccess;
}

/* The wanted address is granted if the process has it free. As in HIP 6, the alignment is ignored. */
hipError_t hipMemAddressReserve(void **address, size_t size, size_t alignment, void *wanted, unsigned long long flags) {
  ENTER();
  REQUIRE(address && size && is_granular(size) && !(alignment & (alignment - 1)) && !flags, hipErrorInvalidValue);
  REQUIRE(size <= LARGEST_RESERVATION, hipErrorOutOfMemory);
  uint64_t start = (uintptr_t)reserve_pages_near(wanted, size);
  REQUIRE(start, hipErrorOutOfMemory);
  reservations = duplicate(&(Reservation){start, size, reservations}, sizeof(Reservation));
  *address = (void *)start;
  return hipSuccess;
}

hipError_t hipMemAddressFree(void *address, size_t size) {
  ENTER();
  Reservation **link = &reservations;
  while (*link && (*link)->address != (uintptr_t)address) link = &(*link)->next;
  Reservation *reservation = *link;
  REQUIRE(reservation && reservation->size == size, hipErrorInvalidValue);
  Region mapped;
  REQUIRE(!region_next(reservation->address, &mapped) || mapped.address >= reservation->address + size,
          hipErrorInvalidValue);
  unmap_pages(address, size);
  *link = reservation->next;
  free(reservation);
  return hipSuccess;
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *memory, size_t size, const hipMemAllocationProp *properties,
                        unsigned long long flags) {
  ENTER();
  REQUIRE(memory && size && is_granular(size) && !flags, hipErrorInvalidValue);
  TRY(check_properties(properties));
  Device *device = device_at(properties->location.id);
  uint8_t *bytes = size > DEVICE_MEMORY - device->memory_used ? NULL : allocate_pages(size);
  REQUIRE(bytes, hipErrorOutOfMemory);
  device->memory_used += size;
  *memory = duplicate(
      &(struct ihipMemGenericAllocationHandle){device, bytes, size, 1, properties->requestedHandleType, .file = -1},
      sizeof **memory);
  handle_add(*memory, PHYSICAL);
  return hipSuccess;
}

static void release(hipMemGenericAllocationHandle_t memory) {
  if (--memory->references) return;
  if (!memory->is_imported) memory->device->memory_used -= memory->size;
  if (memory->file >= 0) close(memory->file);
  free_pages(memory->bytes, memory->size);
  free(memory);
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t memory) {
  ENTER();
  REQUIRE(handle_is(memory, PHYSICAL), hipErrorInvalidValue);
  handle_remove(memory, PHYSICAL);
  release(memory);
  return hipSuccess;
}

hipError_t hipMemExportToShareableHandle(void *shareable, hipMemGenericAllocationHandle_t memory,
                                         hipMemAllocationHandleType type, unsigned long long flags) {
  ENTER();
  REQUIRE(shareable && !flags && handle_is(memory, PHYSICAL), hipErrorInvalidValue);
  REQUIRE(type && (int)type == memory->handle_type, hipErrorInvalidValue);
  TRY(provide_file(&memory->file, memory->bytes, memory->size));
  *(int *)shareable = file_open_by_name(file_name_of(memory->file));
  return *(int *)shareable < 0 ? hipErrorInvalidValue : hipSuccess;
}

/* HIP ignores the type, and takes the memory for the current device's. */
hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t *memory, void *shareable,
                                           hipMemAllocationHandleType type) {
  (void)type;
  ENTER();
  REQUIRE(memory && shareable, hipErrorInvalidValue);
  uint64_t size = 0;
  uint8_t *bytes = pages_of_file(release_is_before(7, 1) ? *(int *)shareable : (int)(intptr_t)shareable, &size);
  REQUIRE(bytes, hipErrorInvalidValue);
  struct ihipMemGenericAllocationHandle imported = {current_device(), bytes, size, 1, .file = -1, .is_imported = true};
  *memory = duplicate(&imported, sizeof imported);
  handle_add(*memory, PHYSICAL);
  return hipSuccess;
}

static const Reservation *reservation_holding(uint64_t address, uint64_t size) {
  const Reservation *each = reservations;
  while (each && (address - each->address >= each->size || size > each->address + each->size - address))
    each = each->next;
  return each;
}

hipError_t hipMemMap(void *address, size_t size, size_t offset, hipMemGenericAllocationHandle_t memory,
                     unsigned long long flags) {
  ENTER();
  uint64_t start = (uintptr_t)address;
  REQUIRE(handle_is(memory, PHYSICAL) && size && size <= memory->size && !offset && !flags, hipErrorInvalidValue);
  REQUIRE(is_granular(start | size) && reservation_holding(start, size), hipErrorInvalidValue);
  /* It fails inside these releases, which report success. */
  if (release_is_before(6, 2)) return hipSuccess;
  Allocation *mapping =
      duplicate(&(Allocation){MAPPED, memory->device, start, size, .physical = memory}, sizeof *mapping);
  if (!region_add((Region){start, size, memory->bytes, .owner = mapping})) {
    free(mapping);
    return hipErrorInvalidValue;
  }
  memory->references++;
  return hipSuccess;
}

/* Whether the range is made of whole mappings. */
static bool is_mapped(const char *address, size_t size) {
  for (const char *end = address + size; address != end;) {
    const Allocation *mapping = allocation_at(address);
    if (!mapping || mapping->kind != MAPPED || mapping->address != (uintptr_t)address ||
        mapping->size > (size_t)(end - address))
      return false;
    address += mapping->size;
  }
  return size;
}

hipError_t hipMemUnmap(void *address, size_t size) {
  ENTER();
  REQUIRE(address && is_mapped(address, size), hipErrorInvalidValue);
  await_device(allocation_at(address)->device);
  for (Region region; size && region_find((uintptr_t)address, &region); size -= region.size) {
    region_remove(region.address);
    release(((Allocation *)region.owner)->physical);
    free(region.owner);
    address = (char *)address + region.size;
  }
  return hipSuccess;
}

/* HIP 7.0 to 7.2 add up the reservation's mappings from its first, whichever was named, and must meet the size. */
static bool matches_first_mappings(uint64_t address, uint64_t size) {
  const Reservation *reservation = reservation_holding(address, size);
  if (!reservation) return false;
  uint64_t sum = 0;
  for (Region region = {.address = reservation->address};
       sum < size && region_next(region.address + region.size, &region);)
    sum += region.size;
  return sum == size;
}

/* Rights are kept for the mapping as a whole: one device that may write lets every admitted device write. */
hipError_t hipMemSetAccess(void *address, size_t size, const hipMemAccessDesc *access, size_t count) {
  ENTER();
  REQUIRE(address && is_mapped(address, size) && is_valid_access(access, count), hipErrorInvalidValue);
  REQUIRE(matches_first_mappings((uintptr_t)address, size), hipErrorInvalidValue);
  uint32_t named = 0;
  unsigned rights = READABLE;
  for (size_t i = 0; i < count; i++) {
    named |= device_bit(device_at(access[i].location.id));
    if (access[i].flags == hipMemAccessFlagsProtReadWrite) rights |= WRITABLE;
  }
  for (Region region; size && region_find((uintptr_t)address, &region); size -= region.size) {
    uint32_t access_mask = with_access(region.access_mask, access, count);
    region_set_access(region.address, (access_mask & named ? rights : 0) | (access_mask & ~named ? region.flags : 0),
                      access_mask);
    address = (char *)address + region.size;
  }
  return hipSuccess;
}
