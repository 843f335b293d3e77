/* Batches of copies and of prefetches. Each part is sent by itself. */
#include "driver/memory/transfer.h"
#include "images/array.h"

/* A batch takes neither the legacy stream nor one that captures. */
static CUresult enter_batch(CUstream handle, size_t count, unsigned long long flags, Stream **stream) {
  TRY(enter_stream_unchecked(handle, stream));
  REQUIRE((*stream)->hip && count > 0 && flags == 0);
  return stream_is_capturing(*stream) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

/* A batch has runs of parts with the same attributes. `starts` has the first part of each. */
static CUresult check_runs(const size_t *starts, size_t runs, size_t count) {
  REQUIRE(starts && runs > 0 && starts[0] == 0 && starts[runs - 1] < count);
  for (size_t i = 1; i < runs; i++) REQUIRE(starts[i] > starts[i - 1]);
  return CUDA_SUCCESS;
}

/* Zero for a pointer. */
static CUresult element_size(const CUmemcpy3DOperand *operand, size_t *size) {
  *size = 0;
  if (operand->type == CU_MEMCPY_OPERAND_TYPE_POINTER) return CUDA_SUCCESS;
  REQUIRE(operand->type == CU_MEMCPY_OPERAND_TYPE_ARRAY);
  const Array *array = handle_object(operand->op.array.array, HANDLE_ARRAY);
  REQUIRE(array);
  *size = texel_bytes(array->shape.Format, array->shape.NumChannels);
  return CUDA_SUCCESS;
}

/* SIZE_MAX if that overflows. */
static size_t bytes_of(size_t elements, size_t size) { return elements ? span_of_rows(size, size, elements) : 0; }

#define DESCRIBE_END(copy, end, given, unit)                                                                           \
  do {                                                                                                                 \
    const CUmemcpy3DOperand *operand = &(given)->end;                                                                  \
    if (operand->type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {                                                               \
      (copy)->end##MemoryType = CU_MEMORYTYPE_ARRAY;                                                                   \
      (copy)->end##Array = operand->op.array.array;                                                                    \
      (copy)->end##XInBytes = bytes_of(operand->op.array.offset.x, unit);                                              \
      (copy)->end##Y = operand->op.array.offset.y;                                                                     \
      (copy)->end##Z = operand->op.array.offset.z;                                                                     \
    } else {                                                                                                           \
      size_t length = operand->op.ptr.rowLength, height = operand->op.ptr.layerHeight;                                 \
      (copy)->end##MemoryType = CU_MEMORYTYPE_UNIFIED;                                                                 \
      (copy)->end##Device = operand->op.ptr.ptr;                                                                       \
      (copy)->end##Pitch = length ? bytes_of(length, unit) : (copy)->WidthInBytes;                                     \
      (copy)->end##Height = height ? height : (copy)->Height;                                                          \
    }                                                                                                                  \
  } while (0)

static CUresult describe_box(const CUDA_MEMCPY3D_BATCH_OP *given, CUDA_MEMCPY3D *copy) {
  size_t from = 0, to = 0;
  TRY(element_size(&given->src, &from));
  TRY(element_size(&given->dst, &to));
  REQUIRE(!from || !to || from == to);
  size_t unit = larger(larger(from, to), 1);
  *copy = (CUDA_MEMCPY3D){.WidthInBytes = bytes_of(given->extent.width, unit),
                          .Height = given->extent.height,
                          .Depth = given->extent.depth};
  DESCRIBE_END(copy, src, given, unit);
  DESCRIBE_END(copy, dst, given, unit);
  return CUDA_SUCCESS;
}

/* A plain copy reads pageable memory during the call, and any other in the stream's order. To get the other order,
   this waits for the stream before the copy, or sets `must_wait` to have that done after the batch. */
static CUresult send(CUstream handle, Stream *stream, const CUDA_MEMCPY3D_BATCH_OP *given, bool *must_wait) {
  int order = given->srcAccessOrder;
  REQUIRE(order >= CU_MEMCPY_SRC_ACCESS_ORDER_STREAM && order <= CU_MEMCPY_SRC_ACCESS_ORDER_ANY);
  REQUIRE(given->flags <= CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE);
  CUDA_MEMCPY3D box;
  Copy copy;
  Endpoint target, source;
  TRY(describe_box(given, &box));
  TRY(copy_check(&box, &copy, &target, &source));
  if (order == CU_MEMCPY_SRC_ACCESS_ORDER_STREAM && source.is_pageable) TRY(stream_wait(stream));
  *must_wait |= order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL && (!source.is_pageable || target.is_host);
  return cuMemcpy3DAsync_v2(&box, handle);
}

CUresult cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP *copies, size_t *failed, unsigned long long flags,
                              CUstream handle) {
  Stream *stream = NULL;
  bool must_wait = false;
  if (failed) *failed = SIZE_MAX;
  TRY(enter_batch(handle, count, flags, &stream));
  REQUIRE(copies);
  for (size_t i = 0; i < count; i++) {
    CUresult status = send(handle, stream, &copies[i], &must_wait);
    if (status != CUDA_SUCCESS && failed) *failed = i;
    TRY(status);
  }
  return must_wait ? stream_wait(stream) : CUDA_SUCCESS;
}

CUresult cuMemcpyBatchAsync(CUdeviceptr *to, CUdeviceptr *from, size_t *sizes, size_t count,
                            CUmemcpyAttributes *attributes, size_t *starts, size_t runs, size_t *failed,
                            CUstream handle) {
  Stream *stream = NULL;
  bool must_wait = false;
  if (failed) *failed = SIZE_MAX;
  TRY(enter_batch(handle, count, 0, &stream));
  REQUIRE(to && from && sizes && attributes);
  TRY(check_runs(starts, runs, count));
  for (size_t i = 0, run = 0; i < count; i++) {
    run += run + 1 < runs && starts[run + 1] == i;
    CUDA_MEMCPY3D_BATCH_OP copy = {{CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = from[i]},
                                   {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = to[i]},
                                   {sizes[i], 1, 1},
                                   attributes[run].srcAccessOrder,
                                   attributes[run].flags};
    CUresult status = send(handle, stream, &copy, &must_wait);
    if (status != CUDA_SUCCESS && failed) *failed = i;
    TRY(status);
  }
  return must_wait ? stream_wait(stream) : CUDA_SUCCESS;
}

CUresult cuMemcpy3DBatchAsync_v2(size_t count, CUDA_MEMCPY3D_BATCH_OP *copies, unsigned long long flags,
                                 CUstream stream) {
  return cuMemcpy3DBatchAsync(count, copies, NULL, flags, stream);
}

CUresult cuMemcpyBatchAsync_v2(CUdeviceptr *to, CUdeviceptr *from, size_t *sizes, size_t count,
                               CUmemcpyAttributes *attributes, size_t *starts, size_t runs, CUstream stream) {
  return cuMemcpyBatchAsync(to, from, sizes, count, attributes, starts, runs, NULL, stream);
}

CUresult cuMemcpy3DWithAttributesAsync(CUDA_MEMCPY3D_BATCH_OP *copy, unsigned long long flags, CUstream stream) {
  return cuMemcpy3DBatchAsync_v2(1, copy, flags, stream);
}

CUresult cuMemcpyWithAttributesAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUmemcpyAttributes *attributes,
                                     CUstream stream) {
  return cuMemcpyBatchAsync_v2(&to, &from, &size, 1, attributes, &(size_t){0}, 1, stream);
}

CUresult cuMemPrefetchBatchAsync(CUdeviceptr *addresses, size_t *sizes, size_t count, CUmemLocation *locations,
                                 size_t *starts, size_t runs, unsigned long long flags, CUstream handle) {
  Stream *stream = NULL;
  TRY(enter_batch(handle, count, flags, &stream));
  REQUIRE(addresses && sizes && locations);
  TRY(check_runs(starts, runs, count));
  for (size_t i = 0, run = 0; i < count; i++) {
    run += run + 1 < runs && starts[run + 1] == i;
    TRY(cuMemPrefetchAsync_v2(addresses[i], sizes[i], locations[run], 0, handle));
  }
  return CUDA_SUCCESS;
}

/* Discarded memory may hold anything, so it keeps what it has. */
CUresult cuMemDiscardBatchAsync(CUdeviceptr *addresses, size_t *sizes, size_t count, unsigned long long flags,
                                CUstream handle) {
  Stream *stream = NULL;
  TRY(enter_batch(handle, count, flags, &stream));
  REQUIRE(addresses && sizes);
  for (size_t i = 0; i < count; i++) REQUIRE(sizes[i] > 0 && is_managed_range(addresses[i], sizes[i]));
  return CUDA_SUCCESS;
}

CUresult cuMemDiscardAndPrefetchBatchAsync(CUdeviceptr *addresses, size_t *sizes, size_t count,
                                           CUmemLocation *locations, size_t *starts, size_t runs,
                                           unsigned long long flags, CUstream stream) {
  return cuMemPrefetchBatchAsync(addresses, sizes, count, locations, starts, runs, flags, stream);
}
