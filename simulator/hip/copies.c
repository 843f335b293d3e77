/* Copies and fills, with the faults and refusals of every release of HIP. */
#include "hip/capture.h"
#include "hip/memory.h"

#include <inttypes.h>

/* The width of a workgroup of HIP's kernel for pitched fills. */
enum { FILL_GROUP_WIDTH = 16 };

/* Whether the bytes lie in one allocation or mapping. */
static bool is_allocated(uint64_t address, uint64_t size) {
  Region region;
  return region_find(address, &region) && size <= region.address + region.size - address;
}

/* Whether the allocation that holds the address is this large, wherever in it the address lies. */
static bool is_as_large(uint64_t address, uint64_t size) {
  Region region;
  return region_find(address, &region) && size <= region.size;
}

/* The bytes at the address. Shortens `size` to the run of them that lies together. */
static uint8_t *bytes_at(uint64_t address, bool pageable, uint64_t *size) {
  if (pageable) return (uint8_t *)address;
  Region region;
  if (!region_find(address, &region) || !(region.flags & READABLE))
    fatal("a copy or fill reaches 0x%" PRIx64 ", which is freed, not yet allocated or not accessible", address);
  *size = smaller(*size, region.address + region.size - address);
  return region.bytes + (address - region.address);
}

static uint64_t row_at(const Box *box, size_t y, size_t z) {
  return box->address + y * box->pitch + z * box->slice_pitch;
}

void perform_copy(const Copy *copy) {
  for (size_t z = 0; z < copy->extent.depth; z++)
    for (size_t y = 0; y < copy->extent.height; y++)
      for (uint64_t done = 0, size; (size = copy->extent.width - done); done += size) {
        uint8_t *to = bytes_at(row_at(&copy->to, y, z) + done, copy->to.pageable, &size);
        const uint8_t *from = bytes_at(row_at(&copy->from, y, z) + done, copy->from.pageable, &size);
        memmove(to, from, size);
      }
}

void perform_fill(const hipMemsetParams *given) {
  hipMemsetParams own = *given, *fill = &own;
  const uint8_t *pattern = (const uint8_t *)&fill->value;
  unsigned unit = fill->elementSize;
  if (fill->height > 1 && fill->pitch != fill->width * unit) {
    /* HIP 6's kernel counts elements against a width in bytes, and HIP 6.3 fills one row of host memory. */
    const Allocation *allocation = allocation_at(fill->dst);
    fill->width = smaller(fill->width * unit, round_up(fill->width, FILL_GROUP_WIDTH));
    if (allocation && (allocation->kind == PINNED || allocation->kind == REGISTERED)) fill->height = 1;
  }
  for (size_t y = 0; y < fill->height; y++)
    for (uint64_t done = 0, size; (size = fill->width * unit - done); done += size) {
      uint8_t *to = bytes_at((uintptr_t)fill->dst + y * fill->pitch + done, false, &size);
      if (unit == 1)
        memset(to, *pattern, size);
      else
        for (uint64_t i = 0; i < size; i++) to[i] = pattern[(done + i) & (unit - 1)];
    }
}

static bool is_empty(hipExtent extent) { return !extent.width || !extent.height || !extent.depth; }

static hipError_t make_box(Box *box, hipPitchedPtr start, hipPos position, hipExtent extent) {
  REQUIRE(start.ptr, hipErrorInvalidValue);
  REQUIRE(start.pitch >= start.xsize, hipErrorInvalidPitchValue);
  REQUIRE(position.x <= start.pitch && extent.width <= start.pitch - position.x, hipErrorInvalidValue);
  REQUIRE(extent.depth <= 1 || position.y + extent.height <= start.ysize, hipErrorInvalidValue);
  *box = (Box){(uintptr_t)start.ptr + position.x, start.pitch, start.pitch * start.ysize, false};
  box->address = row_at(box, position.y, position.z);
  box->pageable = !is_allocated((uintptr_t)start.ptr, 1);
  if (box->pageable || is_empty(extent)) return hipSuccess;
  REQUIRE(is_as_large(box->address, start.xsize * start.ysize), hipErrorInvalidValue);
  uint64_t span = row_at(box, extent.height - 1, extent.depth - 1) - box->address + extent.width;
  return is_allocated(box->address, span) ? hipSuccess : hipErrorInvalidValue;
}

static hipError_t make_copy_command(Work *work, const hipMemcpy3DParms *parameters) {
  REQUIRE(parameters, hipErrorInvalidValue);
  REQUIRE(!parameters->srcArray && !parameters->dstArray, hipErrorNotSupported);
  REQUIRE(parameters->kind <= hipMemcpyDefault, hipErrorInvalidMemcpyDirection);
  Copy copy = {.extent = parameters->extent, .kind = parameters->kind};
  TRY(make_box(&copy.to, parameters->dstPtr, parameters->dstPos, copy.extent));
  TRY(make_box(&copy.from, parameters->srcPtr, parameters->srcPos, copy.extent));
  bool names_device = copy.kind != hipMemcpyHostToHost && copy.kind != hipMemcpyDefault;
  REQUIRE(!names_device || !copy.to.pageable || !copy.from.pageable, hipErrorInvalidValue);
  *work = (Work){hipGraphNodeTypeMemcpy, .copy = copy};
  return hipSuccess;
}

static bool has_valid_pitches(const hipMemcpy3DParms *parameters) {
  return parameters && parameters->dstPtr.pitch < INT32_MAX && parameters->srcPtr.pitch < INT32_MAX;
}

hipError_t make_copy(Work *work, const hipMemcpy3DParms *parameters) {
  REQUIRE(has_valid_pitches(parameters), hipErrorInvalidValue);
  TRY(make_copy_command(work, parameters));
  /* Between pageable memory, a node of HIP 6's copies as many bytes in one run. */
  hipExtent *extent = &work->copy.extent;
  if (work->copy.to.pageable && work->copy.from.pageable)
    *extent = (hipExtent){extent->width * extent->height * extent->depth, 1, 1};
  return hipSuccess;
}

static hipError_t make_fill_command(Work *work, const hipMemsetParams *fill) {
  REQUIRE(fill && fill->width && fill->height, hipErrorInvalidValue);
  REQUIRE(fill->elementSize == 1 || fill->elementSize == 2 || fill->elementSize == 4, hipErrorInvalidValue);
  REQUIRE(fill->width <= DEVICE_MEMORY && fill->height <= DEVICE_MEMORY, hipErrorInvalidValue);
  uint64_t row = fill->width * fill->elementSize;
  REQUIRE(fill->height == 1 || (row <= fill->pitch && fill->pitch <= INT32_MAX), hipErrorInvalidValue);
  REQUIRE(is_allocated((uintptr_t)fill->dst, (fill->height - 1) * fill->pitch + row), hipErrorInvalidValue);
  *work = (Work){hipGraphNodeTypeMemset, .fill = *fill};
  return hipSuccess;
}

hipError_t make_fill(Work *work, const hipMemsetParams *fill) {
  TRY(make_fill_command(work, fill));
  return is_as_large((uintptr_t)fill->dst, fill->pitch * fill->height) ? hipSuccess : hipErrorInvalidValue;
}

static bool is_device_memory(uint64_t address) {
  Region region;
  return region_find(address, &region) && (!region.owner || ((Allocation *)region.owner)->kind < PINNED);
}

static hipError_t copy_3d(const hipMemcpy3DParms *parameters, hipStream_t stream, bool blocking) {
  ENTER();
  TRY(resolve_stream(&stream));
  if (blocking) TRY(forbid_in_any_capture(hipErrorStreamCaptureImplicit));
  REQUIRE(parameters, hipErrorInvalidValue);
  if (is_empty(parameters->extent)) return hipSuccess;
  Work work;
  TRY(stream->capture ? make_copy(&work, parameters) : make_copy_command(&work, parameters));
  if (stream->capture) return submit(stream, work);

  /* HIP waits for any copy of pageable memory, however small. */
  Copy copy = work.copy;
  TRY(submit(stream, work));
  bool on_device = is_device_memory(copy.to.address) && is_device_memory(copy.from.address);
  if (copy.to.pageable || copy.from.pageable || (blocking && !on_device)) await_point(end_of(stream));
  return hipSuccess;
}

static hipError_t copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                          hipMemcpyKind kind, hipStream_t stream, bool blocking) {
  hipMemcpy3DParms parameters = {.srcPtr = {(void *)from, from_pitch, width, height},
                                 .dstPtr = {to, to_pitch, width, height},
                                 .extent = {width, height, 1},
                                 .kind = kind};
  return copy_3d(&parameters, stream, blocking);
}

hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  return copy_2d(to, size, from, size, size, 1, kind, NULL, true);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  return copy_2d(to, size, from, size, size, 1, kind, stream, false);
}

hipError_t hipMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                       hipMemcpyKind kind) {
  return copy_2d(to, to_pitch, from, from_pitch, width, height, kind, NULL, true);
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  return copy_2d(to, to_pitch, from, from_pitch, width, height, kind, stream, false);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms *parameters) {
  return has_valid_pitches(parameters) ? copy_3d(parameters, NULL, true) : hipErrorInvalidValue;
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *parameters, hipStream_t stream) {
  return has_valid_pitches(parameters) ? copy_3d(parameters, stream, false) : hipErrorInvalidValue;
}

static hipError_t fill(hipMemsetParams parameters, hipStream_t stream, bool blocking) {
  ENTER();
  TRY(resolve_stream(&stream));
  if (blocking) TRY(forbid_in_any_capture(hipErrorStreamCaptureImplicit));
  if (!parameters.width || !parameters.height) return hipSuccess;
  Work work;
  TRY(stream->capture ? make_fill(&work, &parameters) : make_fill_command(&work, &parameters));
  TRY(submit(stream, work));
  if (blocking && !is_device_memory((uintptr_t)parameters.dst)) await_point(end_of(stream));
  return hipSuccess;
}

hipError_t hipMemset(void *to, int value, size_t size) {
  return fill((hipMemsetParams){to, 1, 1, 0, (uint8_t)value, size}, NULL, true);
}

hipError_t hipMemsetAsync(void *to, int value, size_t size, hipStream_t stream) {
  return hipMemsetD8Async(to, (uint8_t)value, size, stream);
}

hipError_t hipMemsetD8Async(void *to, unsigned char value, size_t count, hipStream_t stream) {
  return fill((hipMemsetParams){to, 1, 1, 0, value, count}, stream, false);
}

hipError_t hipMemsetD16Async(void *to, unsigned short value, size_t count, hipStream_t stream) {
  return fill((hipMemsetParams){to, 2, 1, 0, value, count}, stream, false);
}

hipError_t hipMemsetD32Async(void *to, int value, size_t count, hipStream_t stream) {
  return fill((hipMemsetParams){to, 4, 1, 0, (unsigned)value, count}, stream, false);
}

hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return fill((hipMemsetParams){to, 1, height, pitch, (uint8_t)value, width}, stream, false);
}
