#include "images/array.h"

#include "driver/graph/capture.h"
#include "driver/memory/allocations.h"
#include "driver/module/library.h"

#include <stdlib.h>

#define CUBE_FACES 6
#define SUPPORTED_FLAGS                                                                                                \
  (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_TEXTURE_GATHER)
#define LIMIT(name) ((size_t)ATTRIBUTE(device, MAXIMUM_##name))

static bool fits(const CUDA_ARRAY3D_DESCRIPTOR *shape, size_t width, size_t height, size_t depth) {
  return shape->Width <= width && shape->Height <= height && shape->Depth <= depth;
}

/* For layers and cubes, a surface has the limits of a texture. */
static bool is_possible(const CUDA_ARRAY3D_DESCRIPTOR *shape, const Device *device) {
  bool is_layered = shape->Flags & CUDA_ARRAY3D_LAYERED, is_surface = shape->Flags & CUDA_ARRAY3D_SURFACE_LDST;
  size_t height = shape->Height, depth = shape->Depth;
  if (shape->Flags & CUDA_ARRAY3D_TEXTURE_GATHER) {
    return height && !(shape->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) &&
           fits(shape, LIMIT(TEXTURE2D_GATHER_WIDTH), LIMIT(TEXTURE2D_GATHER_HEIGHT), 0);
  }
  if (shape->Flags & CUDA_ARRAY3D_CUBEMAP) {
    size_t faces = is_layered ? LIMIT(TEXTURECUBEMAP_LAYERED_LAYERS) : CUBE_FACES;
    return shape->Width == height && depth && depth % CUBE_FACES == 0 &&
           fits(shape, LIMIT(TEXTURECUBEMAP_WIDTH), height, faces);
  }
  if (is_layered) {
    return depth && fits(shape, LIMIT(TEXTURE2D_LAYERED_WIDTH), LIMIT(TEXTURE2D_LAYERED_HEIGHT),
                         LIMIT(TEXTURE2D_LAYERED_LAYERS));
  }
  if (!height) return fits(shape, is_surface ? LIMIT(SURFACE1D_WIDTH) : LIMIT(TEXTURE1D_WIDTH), 0, 0);
  if (!depth) return fits(shape, LIMIT(TEXTURE2D_WIDTH), LIMIT(TEXTURE2D_HEIGHT), 0);
  return fits(shape, LIMIT(TEXTURE3D_WIDTH), LIMIT(TEXTURE3D_HEIGHT), LIMIT(TEXTURE3D_DEPTH)) ||
         (!is_surface && fits(shape, LIMIT(TEXTURE3D_WIDTH_ALTERNATE), LIMIT(TEXTURE3D_HEIGHT_ALTERNATE),
                              LIMIT(TEXTURE3D_DEPTH_ALTERNATE)));
}

static CUresult check_shape(const CUDA_ARRAY3D_DESCRIPTOR *shape, const Device *device) {
  REQUIRE(shape && shape->Width > 0 && shape->Flags < 2 * CUDA_ARRAY3D_VIDEO_ENCODE_DECODE);
  if (shape->Flags & ~(unsigned)SUPPORTED_FLAGS) {
    return UNSUPPORTED("an array that is sparse, mapped later, or for depth, graphics or video");
  }
  Format format;
  TRY(format_find(shape->Format, shape->NumChannels, &format));
  REQUIRE(is_possible(shape, device));
  return CUDA_SUCCESS;
}

static size_t shrink(size_t size, unsigned level) { return size ? larger(size >> level, 1) : 0; }

static void forget(Mipmap *mipmap) {
  handle_destroy(mipmap->handle);
  for (unsigned i = 0; i < mipmap->count; i++) handle_destroy(mipmap->levels[i].handle);
  free(mipmap);
}

static void destroy(Mipmap *mipmap) {
  if (mipmap->levels[0].memory) allocation_free_internal(mipmap->levels[0].memory);
  forget(mipmap);
}

static CUresult fill_in(Mipmap *mipmap, Context *context, const CUDA_ARRAY3D_DESCRIPTOR *base, bool is_mipmapped) {
  size_t size = 0;
  for (unsigned i = 0; i < mipmap->count; i++) {
    Array *level = &mipmap->levels[i];
    *level = (Array){.shape = *base, .memory = size, .is_level = is_mipmapped};
    level->shape.Width = shrink(base->Width, i);
    level->shape.Height = shrink(base->Height, i);
    if (is_volume(base)) level->shape.Depth = shrink(base->Depth, i);
    size += array_pitch(&level->shape) * larger(level->shape.Height, 1) * larger(level->shape.Depth, 1);
  }
  CUdeviceptr memory = 0;
  TRY(LOCKED(&code_lock, internal_allocate(context, size, &memory)));
  for (Array *level = mipmap->levels; level < mipmap->levels + mipmap->count; level++) {
    level->memory += memory;
    level->handle = handle_create(HANDLE_ARRAY, level, context);
    if (!level->handle) return CUDA_ERROR_OUT_OF_MEMORY;
  }
  if (is_mipmapped) mipmap->handle = handle_create(HANDLE_MIPMAP, mipmap, context);
  return !is_mipmapped || mipmap->handle ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

/* With `levels` zero it makes a plain array. A mipmap never gets more levels than it takes to reach one texel. */
static CUresult create(const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels, const void *result, Mipmap **mipmap) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(result);
  TRY(check_shape(shape, context->device));
  TRY(capture_check_unsafe_call());
  size_t longest = larger(larger(shape->Width, shape->Height), is_volume(shape) ? shape->Depth : 0);
  unsigned count = 1;
  while (count < levels && longest >> count) count++;
  *mipmap = calloc(1, sizeof(Mipmap) + count * sizeof(Array));
  if (!*mipmap) return CUDA_ERROR_OUT_OF_MEMORY;
  (*mipmap)->count = count;
  CUresult status = fill_in(*mipmap, context, shape, levels > 0);
  if (status != CUDA_SUCCESS) destroy(*mipmap);
  return status;
}

static Mipmap *holder_of(Array *plain) { return (Mipmap *)((char *)plain - offsetof(Mipmap, levels)); }

void arrays_destroy_all(const Context *context) {
  void *found = NULL;
  for (size_t cursor = 0; (found = handle_next_object(&cursor, HANDLE_MIPMAP, context));) forget(found);
  for (size_t cursor = 0; (found = handle_next_object(&cursor, HANDLE_ARRAY, context));) forget(holder_of(found));
}

static CUresult enter_handle(const void *handle, HandleKind kind, void **object) {
  Context *context = NULL;
  TRY(enter_context(&context));
  *object = handle_object(handle, kind);
  return *object ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuArray3DCreate_v2(CUarray *handle, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  Mipmap *made = NULL;
  TRY(create(shape, 0, handle, &made));
  *handle = made->levels[0].handle;
  return CUDA_SUCCESS;
}

CUresult cuArrayCreate_v2(CUarray *handle, const CUDA_ARRAY_DESCRIPTOR *flat) {
  if (!flat) return cuArray3DCreate_v2(handle, NULL);
  return cuArray3DCreate_v2(
      handle, &(CUDA_ARRAY3D_DESCRIPTOR){flat->Width, flat->Height, 0, flat->Format, flat->NumChannels, 0});
}

/* A level lives as long as its mipmap. */
CUresult cuArrayDestroy(CUarray handle) {
  void *array = NULL;
  TRY(enter_handle(handle, HANDLE_ARRAY, &array));
  TRY(capture_check_unsafe_call());
  if (!((Array *)array)->is_level) destroy(holder_of(array));
  return CUDA_SUCCESS;
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray handle) {
  void *array = NULL;
  TRY(enter_handle(handle, HANDLE_ARRAY, &array));
  REQUIRE(shape);
  *shape = ((Array *)array)->shape;
  return CUDA_SUCCESS;
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *flat, CUarray handle) {
  CUDA_ARRAY3D_DESCRIPTOR shape;
  TRY(cuArray3DGetDescriptor_v2(&shape, handle));
  REQUIRE(flat);
  *flat = (CUDA_ARRAY_DESCRIPTOR){shape.Width, shape.Height, shape.Format, shape.NumChannels};
  return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *handle, const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels) {
  Mipmap *made = NULL;
  TRY(create(shape, levels ? levels : 1, handle, &made));
  *handle = made->handle;
  return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayGetLevel(CUarray *level, CUmipmappedArray handle, unsigned index) {
  void *found = NULL;
  TRY(enter_handle(handle, HANDLE_MIPMAP, &found));
  const Mipmap *mipmap = found;
  REQUIRE(level && index < mipmap->count);
  *level = mipmap->levels[index].handle;
  return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray handle) {
  void *mipmap = NULL;
  TRY(enter_handle(handle, HANDLE_MIPMAP, &mipmap));
  TRY(capture_check_unsafe_call());
  destroy(mipmap);
  return CUDA_SUCCESS;
}
