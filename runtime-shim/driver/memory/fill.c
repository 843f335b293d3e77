#include "driver/memory/transfer.h"

CUresult fill_check(const CUDA_MEMSET_NODE_PARAMS *fill, Endpoint *endpoint) {
  REQUIRE(fill);
  unsigned unit = fill->elementSize;
  REQUIRE((unit == 1 || unit == 2 || unit == 4) && fill->dst % unit == 0);
  REQUIRE(fill->width > 0 && fill->height > 0 && fill->width <= SIZE_MAX / unit);
  REQUIRE(fill->height == 1 || (fill->pitch >= fill->width * unit && fill->pitch % unit == 0));
  return endpoint_find(fill->dst, span_of_rows(fill->width * unit, fill->pitch, fill->height), false, endpoint);
}

static CUresult fill(CUdeviceptr to, size_t pitch, unsigned value, unsigned unit, size_t width, size_t height,
                     CUstream handle, bool is_blocking) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  if (width == 0 || height == 0) return CUDA_SUCCESS;
  CUDA_MEMSET_NODE_PARAMS rows = {to, pitch, value, unit, width, height};
  Endpoint endpoint;
  TRY(fill_check(&rows, &endpoint));
  if (stream_is_capturing(stream)) return capture_node(stream, CU_GRAPH_NODE_TYPE_MEMSET, &rows, NULL);
  TRY(send_fill(&(Sink){.stream = stream}, &rows));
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
