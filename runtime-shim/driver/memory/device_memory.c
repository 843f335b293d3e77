/* Plain device memory. */
#include "driver/memory/pool_cache.h"
#include "driver/memory/pools.h"
#include "driver/memory/sharing.h"

#define PITCH_ALIGNMENT 512

static CUresult allocate(Context *context, size_t size, bool is_internal, CUdeviceptr *address) {
  TRY(device_allocate(context->device, size, address));
  return allocation_add((Allocation){
      .base = *address, .size = size, .kind = MEMORY_DEVICE, .context = context, .is_internal = is_internal});
}

/* The shim's own stream does not block, so it neither joins nor breaks a capture. */
CUresult internal_allocate_unset(Context *context, size_t size, CUdeviceptr *address) {
  if (!context->uploads) TRY(HIP(hipStreamCreateWithPriority, &context->uploads, hipStreamNonBlocking, 0));
  return allocate(context, size, true, address);
}

CUresult internal_allocate(Context *context, size_t size, CUdeviceptr *address) {
  TRY(internal_allocate_unset(context, size, address));
  TRY(HIP(hipMemsetD8Async, as_pointer(*address), 0, size, context->uploads));
  return HIP(hipStreamSynchronize, context->uploads);
}

CUresult internal_upload(Context *context, CUdeviceptr address, const void *bytes, size_t size) {
  TRY(HIP(hipMemcpyAsync, as_pointer(address), bytes, size, hipMemcpyHostToDevice, context->uploads));
  return HIP(hipStreamSynchronize, context->uploads);
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(address && size > 0);
  TRY(capture_check_unsafe_call());
  return allocate(context, size, false, address);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned element_size) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(address && pitch && width > 0 && height > 0);
  REQUIRE(element_size == 4 || element_size == 8 || element_size == 16);
  size_t size = 0;
  if (width > SIZE_MAX / 2 || __builtin_mul_overflow(round_up(width, PITCH_ALIGNMENT), height, &size)) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  *pitch = round_up(width, PITCH_ALIGNMENT);
  TRY(capture_check_unsafe_call());
  return allocate(context, size, false, address);
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  TRY(enter_thread());
  if (!address) return CUDA_SUCCESS;
  Allocation allocation;
  REQUIRE(allocation_find(address, &allocation));
  Context *context = allocation.context;
  TRY(context ? context_use(context) : device_use(&devices[allocation.device]));
  TRY(capture_check_unsafe_call());
  if (is_ordered_memory(&allocation)) return free_ordered(&allocation, address, NULL);
  if (allocation.kind == MEMORY_IMPORTED && allocation.source) return memory_close(address);
  REQUIRE(allocation_take(address, KIND_BIT(MEMORY_DEVICE) | KIND_BIT(MEMORY_MANAGED), &allocation));
  CUresult status = allocation_free(&allocation);
  return context ? context_after_wait(context, status) : status;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  Context *context = NULL;
  TRY(enter_context(&context));
  size_t unwanted[2];
  TRY(HIP(hipMemGetInfo, available ? available : &unwanted[0], total ? total : &unwanted[1]));
  if (available) *available += pools_surplus(context->device);
  return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
  Context *context = NULL;
  TRY(enter_context(&context));
  Allocation allocation;
  if (!allocation_find(address, &allocation)) return CUDA_ERROR_NOT_FOUND;
  if (base) *base = allocation.base;
  if (size) *size = allocation.size;
  return CUDA_SUCCESS;
}
