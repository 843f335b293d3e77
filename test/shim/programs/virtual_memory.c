/* Reserved addresses, and the memory that is mapped there. */
#include "program.h"
#include "support/text.h"

#define GIB ((size_t)1 << 30)

static const CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED,
                                               .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
static const CUmemAccessDesc read_write = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
static size_t unit;

static void prepare(void) {
  start_with_module();
  MUST(cuMemGetAllocationGranularity(&unit, &properties, 0));
}

static CUmemGenericAllocationHandle create(size_t size) {
  CUmemGenericAllocationHandle physical = 0;
  MUST(cuMemCreate(&physical, size, &properties, 0));
  return physical;
}

static void map(CUdeviceptr address, size_t size, CUmemGenericAllocationHandle physical) {
  MUST(cuMemMap(address, size, 0, physical, 0));
  MUST(cuMemSetAccess(address, size, &read_write, 1));
}

static void add(CUdeviceptr data, unsigned words, unsigned amount) {
  MUST(launch(kernel("add"), 1, words, NULL, (void *[]){&data, &amount}));
}

static void support(void) {
  start();
  int is_supported = 0;
  MUST(cuDeviceGetAttribute(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0));
  VALUE(is_supported);
  SHOW(cuMemGetAllocationGranularity(&unit, &properties, 0));
  VALUE(unit);
  SHOW(cuMemAddressReserve(&(CUdeviceptr){0}, GIB, 0, 0, 0));
  SHOW(cuMemCreate(&(CUmemGenericAllocationHandle){0}, 1 << 21, &properties, 0));
}

static void growing_by_different_sizes(void) {
  static const size_t steps[] = {2, 1, 5, 3};
  prepare();
  for (int round = 0; round < 2; round++) {
    CUdeviceptr base = 0;
    size_t size = 0;
    MUST(cuMemAddressReserve(&base, 32 * GIB, 0, 0, 0));
    for (size_t i = 0; i < COUNT_OF(steps); size += steps[i++] * unit) {
      CUmemGenericAllocationHandle physical = create(steps[i] * unit);
      map(base + size, steps[i] * unit, physical);
      MUST(cuMemRelease(physical));
      CUdeviceptr seam = i ? base + size - 4 : base;
      MUST(cuMemsetD32_v2(seam, 10, 2));
      add(seam, 2, (unsigned)i);
      printf("%u %u %u\n", word_at(base), word_at(seam), word_at(seam + 4));
    }
    MUST(cuMemUnmap(base, size));
    MUST(cuMemAddressFree(base, 32 * GIB));
  }
}

static void out_of_order(void) {
  prepare();
  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle small = create(unit), large = create(3 * unit);
  MUST(cuMemAddressReserve(&base, 16 * unit, 0, 0, 0));
  map(base + 8 * unit, 3 * unit, large);
  map(base + unit, unit, small);
  MUST(cuMemsetD32_v2(base + unit, 5, 1));
  MUST(cuMemsetD32_v2(base + 8 * unit, 6, 1));
  MUST(cuCtxSynchronize());
  MUST(cuMemUnmap(base + unit, unit));
  map(base, 3 * unit, large);
  map(base + 3 * unit, unit, small);
  add(base, 1, 10);
  VALUE(word_at(base + 8 * unit));
  VALUE(word_at(base + 3 * unit));
  SHOW(cuMemMap(base + 12 * unit + 4096, unit, 0, small, 0));
  SHOW(cuMemUnmap(base, 4 * unit));
  SHOW(cuMemUnmap(base + 8 * unit, 3 * unit));
  SHOW(cuMemAddressFree(base, 16 * unit));
  MUST(cuMemRelease(small));
  MUST(cuMemRelease(large));
}

static void reservations(void) {
  prepare();
  CUdeviceptr address = 0, again = 0;
  size_t before = 0, after = 0;
  MUST(cuMemGetInfo_v2(&before, NULL));
  SHOW(cuMemAddressReserve(&address, 1024 * GIB, 0, 0, 0));
  MUST(cuMemGetInfo_v2(&after, NULL));
  VALUE(before - after < GIB);
  for (int i = 0; i < 3; i++) {
    MUST(cuMemAddressReserve(&address, unit, 0, 0, 0));
    MUST(cuMemAddressReserve(&again, unit, GIB, 0, 0));
    VALUE(address % unit + again % GIB);
  }
  MUST(cuMemAddressReserve(&address, 4 * GIB, 0, 0, 0));
  MUST(cuMemAddressFree(address, 4 * GIB));
  MUST(cuMemAddressReserve(&again, GIB, 0, address + GIB, 0));
  VALUE(again == address + GIB);
  MUST(cuMemAddressReserve(&address, GIB, 0, again, 0));
  VALUE(again == address);
  SHOW(cuMemAddressReserve(&address, (size_t)1 << 60, 0, 0, 0));
  SHOW(cuMemAddressReserve(&address, 4096, 0, 0, 0));
}

MAIN(SECTION(support), SECTION(growing_by_different_sizes), SECTION(out_of_order), SECTION(reservations))
