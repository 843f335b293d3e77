/* cuPointerGetAttribute and its relatives, answered from the shim's map of allocations. */
#include "driver/memory/allocations.h"

#include <string.h>

typedef struct {
  uint64_t value;
  size_t size;
} Answer;

static Answer word(uint64_t value) { return (Answer){value, sizeof(uint32_t)}; }
static Answer wide(uint64_t value) { return (Answer){value, sizeof(uint64_t)}; }

static CUdeviceptr device_address(const Allocation *allocation, CUdeviceptr address) {
  return allocation->kind == MEMORY_REGISTERED ? allocation->counterpart + (address - allocation->base) : address;
}

static CUdeviceptr host_address(const Allocation *allocation, CUdeviceptr address) {
  if (allocation->kind == MEMORY_ALIAS) return allocation->counterpart + (address - allocation->base);
  return is_host_memory(allocation) || allocation->kind == MEMORY_MANAGED ? address : 0;
}

/* A size of zero means that there is no such attribute. */
static Answer describe(const Allocation *allocation, CUdeviceptr address, CUpointer_attribute attribute) {
  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_CONTEXT: return wide(allocation->context ? (uintptr_t)allocation->context->handle : 0);
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    return word(is_host_memory(allocation) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return wide(device_address(allocation, address));
  case CU_POINTER_ATTRIBUTE_HOST_POINTER: return wide(host_address(allocation, address));
  case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return word(allocation->synchronizes || allocation->kind == MEMORY_MANAGED);
  case CU_POINTER_ATTRIBUTE_BUFFER_ID:
  case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: return wide(allocation->id);
  case CU_POINTER_ATTRIBUTE_IS_MANAGED: return word(allocation->kind == MEMORY_MANAGED);
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return word((uint32_t)allocation->device);
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
  case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: return wide(allocation->base);
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
  case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return wide(allocation->size);
  case CU_POINTER_ATTRIBUTE_MAPPED: return word(1);
  case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: return word(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
    return wide(allocation->kind == MEMORY_POOLED || allocation->kind == MEMORY_IMPORTED ? (uintptr_t)allocation->source
                                                                                         : 0);
  case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: return wide((uint64_t)allocation->handle_types);
  case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE: return word(can_export(allocation));
  case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
  case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return word(0);
  default: return (Answer){0};
  }
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  TRY(enter_driver());
  Allocation allocation;
  REQUIRE(value && allocation_find(address, &allocation));
  Answer answer = describe(&allocation, address, attribute);
  REQUIRE(answer.size > 0 && (answer.value || attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER));
  memcpy(value, &answer.value, answer.size);
  return CUDA_SUCCESS;
}

static uint64_t describe_unknown(CUdeviceptr address, CUpointer_attribute attribute) {
  if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) return (uint32_t)CU_DEVICE_INVALID;
  return attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER ? address : 0;
}

/* Unlike the single form, this one answers for any address. */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address) {
  TRY(enter_driver());
  REQUIRE(count > 0 && attributes && values);
  Allocation allocation = {0};
  bool is_known = allocation_find(address, &allocation);
  for (unsigned i = 0; i < count; i++) {
    Answer answer = describe(&allocation, address, attributes[i]);
    REQUIRE(answer.size > 0 && values[i]);
    if (!is_known) answer.value = describe_unknown(address, attributes[i]);
    memcpy(values[i], &answer.value, answer.size);
  }
  return CUDA_SUCCESS;
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  TRY(enter_driver());
  Allocation allocation;
  REQUIRE(value && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS && allocation_find(address, &allocation));
  allocation.synchronizes = *(const unsigned *)value != 0;
  allocation_update(&allocation);
  return CUDA_SUCCESS;
}
