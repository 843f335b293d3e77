/* The copies to and from an array's first row. */
#include "driver/driver.h"

#define TO_ARRAY(array, offset) .dstMemoryType = CU_MEMORYTYPE_ARRAY, .dstArray = (array), .dstXInBytes = (offset)
#define FROM_ARRAY(array, offset) .srcMemoryType = CU_MEMORYTYPE_ARRAY, .srcArray = (array), .srcXInBytes = (offset)
#define TO_HOST(address) .dstMemoryType = CU_MEMORYTYPE_HOST, .dstHost = (address)
#define FROM_HOST(address) .srcMemoryType = CU_MEMORYTYPE_HOST, .srcHost = (address)
#define TO_DEVICE(address) .dstMemoryType = CU_MEMORYTYPE_DEVICE, .dstDevice = (address)
#define FROM_DEVICE(address) .srcMemoryType = CU_MEMORYTYPE_DEVICE, .srcDevice = (address)
#define ROW(size, ...) (&(CUDA_MEMCPY2D){.WidthInBytes = (size), .Height = 1, __VA_ARGS__})

CUresult cuMemcpyHtoA_v2(CUarray to, size_t offset, const void *from, size_t size) {
  return cuMemcpy2D_v2(ROW(size, TO_ARRAY(to, offset), FROM_HOST(from)));
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t offset, const void *from, size_t size, CUstream stream) {
  return cuMemcpy2DAsync_v2(ROW(size, TO_ARRAY(to, offset), FROM_HOST(from)), stream);
}

CUresult cuMemcpyAtoH_v2(void *to, CUarray from, size_t offset, size_t size) {
  return cuMemcpy2D_v2(ROW(size, TO_HOST(to), FROM_ARRAY(from, offset)));
}

CUresult cuMemcpyAtoHAsync_v2(void *to, CUarray from, size_t offset, size_t size, CUstream stream) {
  return cuMemcpy2DAsync_v2(ROW(size, TO_HOST(to), FROM_ARRAY(from, offset)), stream);
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t offset, CUdeviceptr from, size_t size) {
  return cuMemcpy2D_v2(ROW(size, TO_ARRAY(to, offset), FROM_DEVICE(from)));
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t offset, size_t size) {
  return cuMemcpy2D_v2(ROW(size, TO_DEVICE(to), FROM_ARRAY(from, offset)));
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size) {
  return cuMemcpy2D_v2(ROW(size, TO_ARRAY(to, to_offset), FROM_ARRAY(from, from_offset)));
}
