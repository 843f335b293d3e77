/* Pinned and registered host memory. As with CUDA's unified addressing, all of it is mapped and portable. */
#include "driver/graph/capture.h"
#include "driver/memory/allocations.h"

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(address && flags <= (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED));
  *address = NULL;
  if (size == 0) return CUDA_SUCCESS;
  TRY(capture_check_unsafe_call());
  TRY(HIP(hipHostMalloc, address, size, hipHostMallocPortable | hipHostMallocMapped));
  return allocation_add((Allocation){.base = (uintptr_t)*address,
                                     .size = size,
                                     .kind = MEMORY_PINNED,
                                     .context = context,
                                     .flags = flags | CU_MEMHOSTALLOC_DEVICEMAP,
                                     .counterpart = (uintptr_t)*address});
}

CUresult cuMemAllocHost_v2(void **address, size_t size) { return cuMemHostAlloc(address, size, 0); }

CUresult cuMemFreeHost(void *address) {
  TRY(enter_driver());
  if (!address) return CUDA_SUCCESS;
  Allocation allocation;
  REQUIRE(allocation_find((uintptr_t)address, &allocation) && allocation.kind == MEMORY_PINNED);
  TRY(context_use(allocation.context));
  TRY(capture_check_unsafe_call());
  REQUIRE(allocation_take((uintptr_t)address, KIND_BIT(MEMORY_PINNED), &allocation));
  return allocation_free(&allocation);
}

CUresult cuMemHostRegister_v2(void *address, size_t size, unsigned flags) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(address && size > 0 && flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY);
  if (flags & CU_MEMHOSTREGISTER_IOMEMORY) return UNSUPPORTED("CU_MEMHOSTREGISTER_IOMEMORY");
  if (flags & CU_MEMHOSTREGISTER_READ_ONLY) return UNSUPPORTED("CU_MEMHOSTREGISTER_READ_ONLY");
  Allocation other;
  if (allocation_find_overlap((uintptr_t)address, size, &other)) {
    return other.kind == MEMORY_REGISTERED ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED : CUDA_ERROR_INVALID_VALUE;
  }
  TRY(capture_check_unsafe_call());
  void *alias = NULL;
  TRY(HIP(hipHostRegister, address, size, hipHostRegisterPortable | hipHostRegisterMapped));
  CUresult status = HIP(hipHostGetDevicePointer, &alias, address, 0);
  if (status != CUDA_SUCCESS) {
    hip.hipHostUnregister(address);
    return status;
  }
  Allocation allocation = {.base = (uintptr_t)address,
                           .size = size,
                           .kind = MEMORY_REGISTERED,
                           .context = context,
                           .flags = flags | CU_MEMHOSTREGISTER_DEVICEMAP,
                           .counterpart = (uintptr_t)alias};
  TRY(allocation_add(allocation));
  if (alias == address) return CUDA_SUCCESS;
  allocation.kind = MEMORY_ALIAS;
  allocation.base = (uintptr_t)alias;
  allocation.counterpart = (uintptr_t)address;
  return allocation_add(allocation);
}

CUresult cuMemHostRegister(void *address, size_t size, unsigned flags) {
  return cuMemHostRegister_v2(address, size, flags);
}

CUresult cuMemHostUnregister(void *address) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(address);
  Allocation allocation, alias;
  if (!allocation_find((uintptr_t)address, &allocation)) return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
  TRY(capture_check_unsafe_call());
  REQUIRE(allocation_take((uintptr_t)address, KIND_BIT(MEMORY_REGISTERED), &allocation));
  TRY(allocation_free(&allocation));
  allocation_take(allocation.counterpart, KIND_BIT(MEMORY_ALIAS), &alias);
  return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *device_address, void *address, unsigned flags) {
  Context *context = NULL;
  TRY(enter_context(&context));
  Allocation allocation;
  REQUIRE(device_address && flags == 0 && allocation_find((uintptr_t)address, &allocation));
  REQUIRE(allocation.kind == MEMORY_PINNED || allocation.kind == MEMORY_REGISTERED);
  *device_address = allocation.counterpart + ((uintptr_t)address - allocation.base);
  return CUDA_SUCCESS;
}

CUresult cuMemHostGetFlags(unsigned *flags, void *address) {
  Context *context = NULL;
  TRY(enter_context(&context));
  Allocation allocation;
  REQUIRE(flags && allocation_find((uintptr_t)address, &allocation) && is_host_memory(&allocation));
  *flags = allocation.flags;
  return CUDA_SUCCESS;
}
