#include "driver/memory/transfer.h"

CUresult fill_check(const CUDA_MEMSET_NODE_PARAMS *fill, Endpoint *endpoint) {
  unsigned unit = fill->elementSize;
  REQUIRE((unit == 1 || unit == 2 || unit == 4) && fill->dst % unit == 0);
  REQUIRE(fill->width > 0 && fill->height > 0 && fill->width <= SIZE_MAX / unit);
  REQUIRE(fill->height == 1 || (fill->pitch >= fill->width * unit && fill->pitch % unit == 0));
  return endpoint_find(fill->dst, span_of_rows(fill->width * unit, fill->pitch, fill->height), false, endpoint);
}

static hipError_t fill_piece(void *to, unsigned value, unsigned unit, size_t size, hipStream_t stream) {
  if (unit == 1) return hip.hipMemsetD8Async(to, (unsigned char)value, size, stream);
  if (unit == 2) return hip.hipMemsetD16Async(to, (unsigned short)value, size / 2, stream);
  return hip.hipMemsetD32Async(to, (int)value, size / 4, stream);
}

/* As with a copy, HIP takes one mapping at a time. */
static CUresult fill_run(CUdeviceptr to, unsigned value, unsigned unit, size_t size, hipStream_t stream) {
  for (size_t done = 0, piece = 0; done < size; done += piece) {
    Endpoint endpoint;
    TRY(endpoint_find(to + done, 1, false, &endpoint));
    piece = smaller(size - done, endpoint.room);
    TRY(from_hip(fill_piece(as_pointer(to + done), value, unit, piece, stream)));
  }
  return CUDA_SUCCESS;
}

static CUresult fill_rows(const CUDA_MEMSET_NODE_PARAMS *fill, hipStream_t stream) {
  unsigned unit = fill->elementSize;
  size_t row = fill->width * unit;
  if (fill->height == 1 || fill->pitch == row)
    return fill_run(fill->dst, fill->value, unit, row * fill->height, stream);
  /* HIP's pitched fill writes one byte value. */
  unsigned byte = fill->value & 0xff;
  if (fill->value == byte * (0x01010101U >> (32 - 8 * unit))) {
    return HIP(hipMemset2DAsync, as_pointer(fill->dst), fill->pitch, (int)byte, row, fill->height, stream);
  }
  for (size_t y = 0; y < fill->height; y++) TRY(fill_run(fill->dst + y * fill->pitch, fill->value, unit, row, stream));
  return CUDA_SUCCESS;
}

static CUresult fill(CUdeviceptr to, size_t pitch, unsigned value, unsigned unit, size_t width, size_t height,
                     CUstream handle, bool is_blocking) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  if (width == 0 || height == 0) return CUDA_SUCCESS;
  CUDA_MEMSET_NODE_PARAMS rows = {to, pitch, value, unit, width, height};
  Endpoint endpoint;
  TRY(fill_check(&rows, &endpoint));
  TRY(fill_rows(&rows, stream->hip));
  return is_blocking && endpoint.needs_wait ? stream_wait(stream) : CUDA_SUCCESS;
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t count) {
  return fill(to, 0, value, sizeof value, count, 1, NULL, true);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill(to, 0, value, sizeof value, count, 1, stream, false);
}

CUresult cuMemsetD2D8_v2(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height) {
  return fill(to, pitch, value, sizeof value, width, height, NULL, true);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
  return fill(to, pitch, value, sizeof value, width, height, stream, false);
}

CUresult cuMemsetD16_v2(CUdeviceptr to, unsigned short value, size_t count) {
  return fill(to, 0, value, sizeof value, count, 1, NULL, true);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill(to, 0, value, sizeof value, count, 1, stream, false);
}

CUresult cuMemsetD2D16_v2(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height) {
  return fill(to, pitch, value, sizeof value, width, height, NULL, true);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream) {
  return fill(to, pitch, value, sizeof value, width, height, stream, false);
}

CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, size_t count) {
  return fill(to, 0, value, sizeof value, count, 1, NULL, true);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill(to, 0, value, sizeof value, count, 1, stream, false);
}

CUresult cuMemsetD2D32_v2(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
  return fill(to, pitch, value, sizeof value, width, height, NULL, true);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream stream) {
  return fill(to, pitch, value, sizeof value, width, height, stream, false);
}
