/* Texture and surface objects. */
#include "driver/module/library.h"
#include "images/slots.h"
#include "images/texel.h"

#include <string.h>

static CUresult create(Context *context, Slot contents, const Descriptor *descriptor, unsigned long long *handle) {
  Slot *slot = NULL;
  TRY(slot_create(context, contents.use, descriptor, &slot));
  *handle = contents.address = slot->address;
  *slot = contents;
  return CUDA_SUCCESS;
}

/* CUDA lets any handle be destroyed. */
static CUresult destroy(CUdeviceptr handle, SlotUse use) {
  Context *context = NULL;
  TRY(enter_context(&context));
  lock_acquire(&code_lock);
  Slot *slot = slot_find(context, handle, use);
  if (slot) slot_retire(slot);
  lock_release(&code_lock);
  return CUDA_SUCCESS;
}

static CUresult look_up(CUdeviceptr handle, SlotUse use, const void *answer, Slot *copy) {
  Context *context = NULL;
  TRY(enter_context(&context));
  lock_acquire(&code_lock);
  const Slot *slot = slot_find(context, handle, use);
  if (slot) *copy = *slot;
  lock_release(&code_lock);
  return slot && answer ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTexObjectCreate(CUtexObject *handle, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampling,
                           const CUDA_RESOURCE_VIEW_DESC *view) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(handle && resource && sampling);
  if (view) return UNSUPPORTED("a texture with a resource view");
  Descriptor descriptor;
  TRY(describe_texture(context->device, resource, sampling, &descriptor));
  Slot contents = {.use = SLOT_TEXTURE, .resource = *resource, .sampling = *sampling};
  if (!descriptor_has_border(&descriptor)) memset(contents.sampling.borderColor, 0, sizeof sampling->borderColor);
  return LOCKED(&code_lock, create(context, contents, &descriptor, handle));
}

CUresult cuTexObjectDestroy(CUtexObject handle) { return destroy(handle, SLOT_TEXTURE); }

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject handle) {
  Slot slot;
  TRY(look_up(handle, SLOT_TEXTURE, resource, &slot));
  *resource = slot.resource;
  return CUDA_SUCCESS;
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampling, CUtexObject handle) {
  Slot slot;
  TRY(look_up(handle, SLOT_TEXTURE, sampling, &slot));
  *sampling = slot.sampling;
  return CUDA_SUCCESS;
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC *view, CUtexObject handle) {
  Slot slot;
  TRY(look_up(handle, SLOT_TEXTURE, view, &slot));
  *view = (CUDA_RESOURCE_VIEW_DESC){0};
  return CUDA_SUCCESS;
}

CUresult cuSurfObjectCreate(CUsurfObject *handle, const CUDA_RESOURCE_DESC *resource) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(handle && resource && resource->resType == CU_RESOURCE_TYPE_ARRAY);
  Descriptor descriptor;
  TRY(describe_surface(resource->res.array.hArray, &descriptor));
  return LOCKED(&code_lock, create(context, (Slot){.use = SLOT_SURFACE, .resource = *resource}, &descriptor, handle));
}

CUresult cuSurfObjectDestroy(CUsurfObject handle) { return destroy(handle, SLOT_SURFACE); }

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUsurfObject handle) {
  Slot slot;
  TRY(look_up(handle, SLOT_SURFACE, resource, &slot));
  *resource = slot.resource;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format name, unsigned channels, CUdevice ordinal) {
  Device *device = NULL;
  Format format;
  TRY(enter_device(ordinal, &device));
  TRY(format_find(name, channels, &format));
  REQUIRE(width);
  *width = most_linear_texels(channels << format.shift);
  return CUDA_SUCCESS;
}
