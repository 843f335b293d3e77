#include "driver/module/segments.h"
#include "driver/memory/allocations.h"

#include <stdlib.h>
#include <string.h>

/* What HIP gives every allocation at least. */
#define NATURAL_ALIGNMENT 256

static size_t padded_size(const Segment *segment) {
  return segment->size + (segment->align > NATURAL_ALIGNMENT ? segment->align : 0);
}

static CUdeviceptr aligned(CUdeviceptr base, const Segment *segment) {
  return round_up(base, larger(segment->align, 1));
}

static void write_pointer(char *contents, const Pointer *pointer, CUdeviceptr to) {
  uint64_t address = to + (uint64_t)pointer->addend;
  /* Host and GPU are both little-endian. */
  memcpy(contents + pointer->offset, (const char *)&address + pointer->from, pointer->bytes);
}

/* The segment's bytes up to the last that is not known to be zero. Pointers into an unallocated segment stay zero. */
static CUresult initial_contents(const Library *library, SegmentId id, const CUdeviceptr bases[SEGMENT_COUNT],
                                 Buffer *contents) {
  const Manifest *manifest = &library->stored.manifest;
  Buffer data = library->stored.data[id];
  if (data.size != manifest->segments[id].data_size) return CUDA_ERROR_OUT_OF_MEMORY;
  size_t size = data.size;
  const Pointer *end = manifest->pointers + manifest->pointer_count;
  for (const Pointer *pointer = manifest->pointers; pointer < end; pointer++) {
    if (pointer->segment == id) size = larger(size, pointer->offset + pointer->bytes);
  }
  char *bytes = calloc(size + 1, 1);
  if (!bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  if (data.bytes) memcpy(bytes, data.bytes, data.size);
  for (const Pointer *pointer = manifest->pointers; pointer < end; pointer++) {
    if (pointer->segment == id && bases[pointer->to]) write_pointer(bytes, pointer, bases[pointer->to]);
  }
  *contents = (Buffer){bytes, size};
  return CUDA_SUCCESS;
}

CUresult segments_create_managed(Library *library, Problem *problem) {
  TRY(library_open(library, problem));
  const Segment *segment = &library->stored.manifest.segments[SEGMENT_MANAGED];
  if (library->managed_segment || segment->size == 0) return CUDA_SUCCESS;
  /* A library needs no context, and HIP's first device may be one that programs do not see. */
  if (!this_thread.hip_device) TRY(device_use(devices));
  void *memory = NULL;
  TRY(HIP(hipMallocManaged, &memory, padded_size(segment), hipMemAttachGlobal));
  TRY(allocation_add((Allocation){
      .base = (uintptr_t)memory, .size = padded_size(segment), .kind = MEMORY_MANAGED, .is_internal = true}));

  CUdeviceptr bases[SEGMENT_COUNT] = {[SEGMENT_MANAGED] = aligned((uintptr_t)memory, segment)};
  Buffer contents;
  CUresult status = initial_contents(library, SEGMENT_MANAGED, bases, &contents);
  if (status != CUDA_SUCCESS) {
    allocation_free_internal((uintptr_t)memory);
    return status;
  }
  library->managed_segment = bases[SEGMENT_MANAGED];
  memset(memory, 0, padded_size(segment));
  memcpy(as_pointer(library->managed_segment), contents.bytes, contents.size);
  free(contents.bytes);
  return CUDA_SUCCESS;
}

/* Fills in managed variables that point to device variables. All contexts share the former but not the latter, so this
   is done only while the library has one module. */
static void point_managed_at_device(const Module *module) {
  const Manifest *manifest = &module->library->stored.manifest;
  for (size_t i = 0; !module->next && i < manifest->pointer_count; i++) {
    const Pointer *pointer = &manifest->pointers[i];
    if (pointer->segment != SEGMENT_MANAGED || pointer->to != SEGMENT_DEVICE) continue;
    write_pointer(as_pointer(module->segments[SEGMENT_MANAGED]), pointer, module->segments[SEGMENT_DEVICE]);
  }
}

CUresult segments_create(Module *module, Problem *problem) {
  Library *library = module->library;
  TRY(segments_create_managed(library, problem));
  module->segments[SEGMENT_MANAGED] = library->managed_segment;
  const Segment *segment = &library->stored.manifest.segments[SEGMENT_DEVICE];
  if (segment->size == 0) return CUDA_SUCCESS;

  CUdeviceptr base = 0;
  TRY(internal_allocate(module->context, padded_size(segment), &base));
  base = module->segments[SEGMENT_DEVICE] = aligned(base, segment);
  point_managed_at_device(module);
  Buffer contents;
  TRY(initial_contents(library, SEGMENT_DEVICE, module->segments, &contents));
  CUresult status =
      contents.size ? internal_upload(module->context, base, contents.bytes, contents.size) : CUDA_SUCCESS;
  free(contents.bytes);
  return status;
}

CUresult variable_find(const Library *library, const char *name, const Variable **variable) {
  *variable = manifest_variable(&library->stored.manifest, name);
  bool is_data = *variable && (strcmp((*variable)->kind, "global") == 0 || strcmp((*variable)->kind, "const") == 0);
  return is_data ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
