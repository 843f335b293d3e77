/* A .texref or .surfref variable holds the handle of one descriptor, which follows what the host sets. */
#pragma once

#include "images/slots.h"

typedef struct {
  bool is_bound;
  CUDA_RESOURCE_DESC resource;
  CUDA_TEXTURE_DESC sampling;
  CUarray_format format;
  unsigned channels;
} Binding;

typedef struct {
  void *handle;
  Context *context;
  /* Both are null for a reference that belongs to no module. */
  const Variable *variable;
  Slot *slot;
  Binding binding;
  /* As the device has it. */
  Descriptor descriptor;
} Reference;

CUresult enter_reference(const void *handle, HandleKind kind, Reference **reference);

/* A launch sees the references as they were when it was made, so a change waits for the kernels in flight. */
CUresult reference_publish(Reference *reference, const Descriptor *descriptor);
