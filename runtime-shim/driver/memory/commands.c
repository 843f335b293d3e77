/* Turns copies and fills into the commands that HIP gets right. No release of HIP 6 or 7 lets one of them cross from a
   mapping into the next, or takes a pitch of 2 GiB. */
#include "driver/memory/transfer.h"

#define LONGEST_PITCH (INT32_MAX - 1)
#define LONG_ROW_PIECE ((size_t)1 << 30)

/* For memory that has been checked. */
static Endpoint endpoint_at(CUdeviceptr address) {
  Endpoint endpoint = {0};
  endpoint_find(address, 1, true, &endpoint);
  return endpoint;
}

#define AFTER_LAST(sink) &(sink)->last, (sink)->graph, &(hipGraphNode_t){(sink)->last}, (sink)->last != NULL

static hipMemcpyKind direction(const Endpoint *to, const Endpoint *from) {
  if (from->is_host) return to->is_host ? hipMemcpyHostToHost : hipMemcpyHostToDevice;
  return to->is_host ? hipMemcpyDeviceToHost : hipMemcpyDeviceToDevice;
}

static bool is_one_row(const Copy *copy) { return copy->height == 1 && copy->depth == 1; }

static bool has_gaps(const Copy *copy) {
  return larger(span_of_side(copy, &copy->to), span_of_side(copy, &copy->from)) >
         copy->width * copy->height * copy->depth;
}

/* Unless `xsize` is zero, HIP 6 wants padding after the last row too. */
static hipPitchedPtr side_to_hip(const Copy *copy, const Side *side) {
  return (hipPitchedPtr){as_pointer(side->address), is_one_row(copy) ? copy->width : side->pitch, 0, side->rows};
}

static bool copy_as_command(const Copy *copy, bool is_node, hipMemcpy3DParms *own) {
  Endpoint target = endpoint_at(copy->to.address), source = endpoint_at(copy->from.address);
  *own = (hipMemcpy3DParms){.srcPtr = side_to_hip(copy, &copy->from),
                            .dstPtr = side_to_hip(copy, &copy->to),
                            .extent = {copy->width, copy->height, copy->depth},
                            .kind = direction(&target, &source)};
  if (span_of_side(copy, &copy->to) > target.room || span_of_side(copy, &copy->from) > source.room) return false;
  /* A node of HIP 6's ignores the pitches when both ends are pageable. */
  if (is_node && target.is_pageable && source.is_pageable && has_gaps(copy)) return false;
  return (!is_node && is_one_row(copy)) || larger(own->dstPtr.pitch, own->srcPtr.pitch) <= LONGEST_PITCH;
}

bool copy_as_node(const Copy *copy, hipMemcpy3DParms *own) { return copy_as_command(copy, true, own); }

/* Halving finds the row that crosses a border in a few steps, and leaves the others in large pieces. */
static void split(const Copy *copy, Copy *first, Copy *rest) {
  *first = *rest = *copy;
  size_t x = 0, y = 0, z = 0;
  if (copy->depth > 1) {
    first->depth = z = copy->depth / 2;
  } else if (copy->height > 1) {
    first->height = y = copy->height / 2;
  } else {
    size_t room = smaller(endpoint_at(copy->to.address).room, endpoint_at(copy->from.address).room);
    first->width = x = smaller(room, LONG_ROW_PIECE);
  }
  rest->to.address = row_of(&copy->to, y, z) + x;
  rest->from.address = row_of(&copy->from, y, z) + x;
  rest->width -= x;
  rest->height -= y;
  rest->depth -= z;
}

static CUresult send_command(Sink *sink, const hipMemcpy3DParms *own) {
  if (!sink->stream) return HIP(hipGraphAddMemcpyNode, AFTER_LAST(sink), own);
  if (own->extent.height > 1 || own->extent.depth > 1) return HIP(hipMemcpy3DAsync, own, sink->stream->hip);
  return HIP(hipMemcpyAsync, own->dstPtr.ptr, own->srcPtr.ptr, own->extent.width, own->kind, sink->stream->hip);
}

CUresult send_copy(Sink *sink, const Copy *copy) {
  hipMemcpy3DParms own;
  Copy left = *copy;
  while (!copy_as_command(&left, !sink->stream, &own)) {
    Copy whole = left, first;
    split(&whole, &first, &left);
    TRY(send_copy(sink, &first));
  }
  return send_command(sink, &own);
}

static hipMemsetParams flat_fill(const CUDA_MEMSET_NODE_PARAMS *fill, size_t offset, size_t size) {
  return (hipMemsetParams){as_pointer(fill->dst + offset), fill->elementSize, 1, size, fill->value,
                           size / fill->elementSize};
}

/* HIP's pitched node is never used. In HIP 6 it overruns rows of wide elements and wants padding after the last row,
   and before 7.14 it cannot be updated. */
bool fill_as_node(const CUDA_MEMSET_NODE_PARAMS *fill, hipMemsetParams *own) {
  *own = flat_fill(fill, 0, fill->width * fill->elementSize);
  return fill->height == 1 && own->pitch <= endpoint_at(fill->dst).room;
}

static CUresult send_flat_fill(Sink *sink, const hipMemsetParams *own) {
  if (!sink->stream) return HIP(hipGraphAddMemsetNode, AFTER_LAST(sink), own);
  hipStream_t stream = sink->stream->hip;
  if (own->elementSize == 1) return HIP(hipMemsetD8Async, own->dst, (uint8_t)own->value, own->width, stream);
  if (own->elementSize == 2) return HIP(hipMemsetD16Async, own->dst, (uint16_t)own->value, own->width, stream);
  return HIP(hipMemsetD32Async, own->dst, (int)own->value, own->width, stream);
}

static CUresult fill_start(Sink *sink, const CUDA_MEMSET_NODE_PARAMS *fill, size_t size) {
  for (size_t done = 0, piece = 0; done < size; done += piece) {
    piece = smaller(size - done, endpoint_at(fill->dst + done).room);
    hipMemsetParams own = flat_fill(fill, done, piece);
    TRY(send_flat_fill(sink, &own));
  }
  return CUDA_SUCCESS;
}

/* HIP's pitched call writes one byte value, and in HIP 6.3 only the first row of host memory. */
static bool suits_pitched_call(const CUDA_MEMSET_NODE_PARAMS *fill, size_t row) {
  Endpoint endpoint = endpoint_at(fill->dst);
  bool is_one_byte = fill->value == (fill->value & 0xff) * (0x01010101U >> (32 - 8 * fill->elementSize));
  return is_one_byte && !endpoint.is_host && span_of_rows(row, fill->pitch, fill->height) <= endpoint.room;
}

CUresult send_fill(Sink *sink, const CUDA_MEMSET_NODE_PARAMS *fill) {
  size_t row = fill->width * fill->elementSize, pitch = fill->pitch;
  if (fill->height == 1 || pitch == row) return fill_start(sink, fill, row * fill->height);
  if (sink->stream && suits_pitched_call(fill, row))
    return HIP(hipMemset2DAsync, as_pointer(fill->dst), pitch, (uint8_t)fill->value, row, fill->height,
               sink->stream->hip);
  /* The first row is filled, and each copy doubles the rows that are done. */
  TRY(fill_start(sink, fill, row));
  for (size_t done = 1; done < fill->height; done *= 2) {
    size_t rows = smaller(done, fill->height - done);
    TRY(send_copy(sink, &(Copy){{fill->dst + done * pitch, pitch, rows}, {fill->dst, pitch, rows}, row, rows, 1}));
  }
  return CUDA_SUCCESS;
}
