/* Where a context keeps descriptors on the device. All of this needs the code lock. */
#pragma once

#include "images/descriptor.h"

typedef enum { SLOT_FREE, SLOT_RETIRED, SLOT_TEXTURE, SLOT_SURFACE, SLOT_REFERENCE } SlotUse;

typedef struct {
  SlotUse use;
  /* The descriptor's address, which is the object's handle. */
  CUdeviceptr address;
  /* What an object was made from. */
  CUDA_RESOURCE_DESC resource;
  CUDA_TEXTURE_DESC sampling;
} Slot;

CUresult slot_create(Context *context, SlotUse use, const Descriptor *descriptor, Slot **slot);

/* Null unless the handle is that of a slot with this use. */
Slot *slot_find(const Context *context, CUdeviceptr handle, SlotUse use);

/* Kernels in flight may still read it, so it is not used again until they have finished. */
static inline void slot_retire(Slot *slot) { slot->use = SLOT_RETIRED; }
