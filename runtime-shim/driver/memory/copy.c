#include "driver/memory/transfer.h"
#include "images/array.h"

CUresult endpoint_find(CUdeviceptr address, size_t size, bool may_be_pageable, Endpoint *endpoint) {
  Allocation allocation;
  if (!allocation_find(address, &allocation)) {
    REQUIRE(may_be_pageable && address);
    *endpoint = (Endpoint){.is_pageable = true, .is_host = true, .needs_wait = true, .room = SIZE_MAX};
    return CUDA_SUCCESS;
  }
  size_t room = allocation.base + allocation.size - address;
  bool needs_wait = is_host_memory(&allocation) || allocation.kind == MEMORY_MANAGED || allocation.synchronizes;
  *endpoint = (Endpoint){.is_host = is_host_memory(&allocation), .needs_wait = needs_wait, .room = room};
  for (; room < size; room += allocation.size) {
    REQUIRE(allocation.kind == MEMORY_MAPPED && allocation_find(address + room, &allocation));
    REQUIRE(allocation.kind == MEMORY_MAPPED);
  }
  return CUDA_SUCCESS;
}

size_t span_of_rows(size_t width, size_t pitch, size_t rows) {
  size_t span = 0;
  return __builtin_mul_overflow(pitch, rows - 1, &span) || __builtin_add_overflow(span, width, &span) ? SIZE_MAX : span;
}

/* An end that the call declares to be device memory must lie in a known allocation. Any other may be pageable
   memory. */
enum { TO_DEVICE = 1, FROM_DEVICE = 2, BLOCKING = 4 };

static CUresult submit(Stream *stream, const Copy *copy, const Endpoint *target, const Endpoint *source,
                       bool is_blocking) {
  if (stream_is_capturing(stream)) return capture_copy(stream, copy);
  if (source->is_pageable && !target->is_host && !is_blocking) return upload_pageable(stream, copy);
  TRY(send_copy(&(Sink){.stream = stream}, copy));
  if (is_blocking && (target->needs_wait || source->needs_wait)) return stream_wait(stream);
  /* A program may use pageable memory at once, which HIP promises only for a flat copy. */
  bool is_pitched = copy->height > 1 || copy->depth > 1;
  return (target->is_pageable || source->is_pageable) && is_pitched ? stream_wait(stream) : CUDA_SUCCESS;
}

static CUresult copy_bytes(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream handle, unsigned how) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  if (size == 0) return CUDA_SUCCESS;
  Endpoint target, source;
  TRY(endpoint_find(to, size, !(how & TO_DEVICE), &target));
  TRY(endpoint_find(from, size, !(how & FROM_DEVICE), &source));
  Copy copy = flat_copy(to, from, size);
  return submit(stream, &copy, &target, &source, how & BLOCKING);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) { return copy_bytes(to, from, size, NULL, BLOCKING); }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_bytes(to, from, size, stream, 0);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) {
  return copy_bytes(to, (uintptr_t)from, size, NULL, TO_DEVICE | BLOCKING);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
  return copy_bytes(to, (uintptr_t)from, size, stream, TO_DEVICE);
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) {
  return copy_bytes((uintptr_t)to, from, size, NULL, FROM_DEVICE | BLOCKING);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_bytes((uintptr_t)to, from, size, stream, FROM_DEVICE);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return copy_bytes(to, from, size, NULL, TO_DEVICE | FROM_DEVICE | BLOCKING);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_bytes(to, from, size, stream, TO_DEVICE | FROM_DEVICE);
}

/* Addresses are unique across devices, so the contexts only need to exist. */
static CUresult check_peers(CUcontext to, CUcontext from) {
  Context *context = NULL;
  TRY(context_find(to, &context));
  return context_find(from, &context);
}

/* It is ordered after the work of both devices, and before their later work. */
CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size) {
  TRY(cuCtxSynchronize_v2(to_context));
  TRY(cuCtxSynchronize_v2(from_context));
  TRY(cuMemcpyDtoD_v2(to, from, size));
  return cuStreamSynchronize(NULL);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size,
                           CUstream stream) {
  TRY(check_peers(to_context, from_context));
  return cuMemcpyDtoDAsync_v2(to, from, size, stream);
}

/* One end of a pitched copy. */
typedef struct {
  CUmemorytype type;
  const void *host;
  CUdeviceptr device;
  CUarray array;
  size_t x, y, z, pitch, height;
} Box;

/* A CUDA array is stored as pitched memory, so a copy treats it as that. */
static CUresult resolve_array(Box *box, const CUDA_MEMCPY3D *copy) {
  const Array *array = handle_object(box->array, HANDLE_ARRAY);
  REQUIRE(array);
  size_t row = array->shape.Width * texel_bytes(array->shape.Format, array->shape.NumChannels);
  size_t height = larger(array->shape.Height, 1), depth = larger(array->shape.Depth, 1);
  REQUIRE(box->x <= row && copy->WidthInBytes <= row - box->x);
  REQUIRE(box->y <= height && copy->Height <= height - box->y && box->z <= depth && copy->Depth <= depth - box->z);
  box->device = array->memory;
  box->pitch = array_pitch(&array->shape);
  box->height = height;
  return CUDA_SUCCESS;
}

static CUresult locate_box(Box box, const CUDA_MEMCPY3D *copy, Side *side, Endpoint *endpoint) {
  if (box.type == CU_MEMORYTYPE_ARRAY) TRY(resolve_array(&box, copy));
  REQUIRE(constant_name("CUmemorytype", box.type));
  size_t width = copy->WidthInBytes;
  if (copy->Height == 1 && copy->Depth == 1 && box.y == 0 && box.z == 0) box.pitch = larger(box.pitch, box.x + width);
  if (copy->Depth == 1 && box.z == 0) box.height = box.y + copy->Height;
  REQUIRE(width <= box.pitch && copy->Height <= box.height);
  REQUIRE(box.x <= box.pitch - width && box.y <= box.height - copy->Height);

  CUdeviceptr base = box.type == CU_MEMORYTYPE_HOST ? (uintptr_t)box.host : box.device;
  CUdeviceptr first = base + (box.z * box.height + box.y) * box.pitch + box.x;
  size_t span = span_of_rows(width, box.pitch, span_of_rows(copy->Height, box.height, copy->Depth));
  REQUIRE(base && span != SIZE_MAX);
  *side = (Side){first, box.pitch, box.height};
  return endpoint_find(first, span, box.type != CU_MEMORYTYPE_DEVICE, endpoint);
}

static bool is_empty(const CUDA_MEMCPY3D *copy) { return !copy->WidthInBytes || !copy->Height || !copy->Depth; }

CUresult copy_check(const CUDA_MEMCPY3D *c, Copy *copy, Endpoint *target, Endpoint *source) {
  REQUIRE(c && !is_empty(c));
  *copy = (Copy){.width = c->WidthInBytes, .height = c->Height, .depth = c->Depth};
  Box to = {c->dstMemoryType, c->dstHost, c->dstDevice, c->dstArray, c->dstXInBytes,
            c->dstY,          c->dstZ,    c->dstPitch,  c->dstHeight};
  Box from = {c->srcMemoryType, c->srcHost, c->srcDevice, c->srcArray, c->srcXInBytes,
              c->srcY,          c->srcZ,    c->srcPitch,  c->srcHeight};
  TRY(locate_box(to, c, &copy->to, target));
  return locate_box(from, c, &copy->from, source);
}

static CUresult copy_box(const CUDA_MEMCPY3D *given, CUstream handle, bool is_blocking) {
  Stream *stream = NULL;
  TRY(enter_stream(handle, &stream));
  if (given && is_empty(given)) return CUDA_SUCCESS;
  Copy copy;
  Endpoint target, source;
  TRY(copy_check(given, &copy, &target, &source));
  return submit(stream, &copy, &target, &source, is_blocking);
}

static CUresult copy_rows(const CUDA_MEMCPY2D *c, CUstream stream, bool is_blocking) {
  if (!c) return copy_box(NULL, stream, is_blocking);
  CUDA_MEMCPY3D box = {.srcXInBytes = c->srcXInBytes,
                       .srcY = c->srcY,
                       .srcMemoryType = c->srcMemoryType,
                       .srcHost = c->srcHost,
                       .srcDevice = c->srcDevice,
                       .srcArray = c->srcArray,
                       .srcPitch = c->srcPitch,
                       .dstXInBytes = c->dstXInBytes,
                       .dstY = c->dstY,
                       .dstMemoryType = c->dstMemoryType,
                       .dstHost = c->dstHost,
                       .dstDevice = c->dstDevice,
                       .dstArray = c->dstArray,
                       .dstPitch = c->dstPitch,
                       .WidthInBytes = c->WidthInBytes,
                       .Height = c->Height,
                       .Depth = 1};
  return copy_box(&box, stream, is_blocking);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy) { return copy_rows(copy, NULL, true); }
CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy) { return copy_rows(copy, NULL, true); }
CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream) { return copy_rows(copy, stream, false); }
CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *copy) { return copy_box(copy, NULL, true); }
CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream) { return copy_box(copy, stream, false); }

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *peer) {
  const CUDA_MEMCPY3D *copy = (const void *)peer;
  REQUIRE(copy);
  TRY(cuCtxSynchronize_v2(copy->reserved0));
  TRY(cuCtxSynchronize_v2(copy->reserved1));
  TRY(copy_box(copy, NULL, true));
  return cuStreamSynchronize(NULL);
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *peer, CUstream stream) {
  const CUDA_MEMCPY3D *copy = (const void *)peer;
  REQUIRE(copy);
  TRY(check_peers(copy->reserved0, copy->reserved1));
  return copy_box(copy, stream, false);
}
