/* Creating and destroying texture and surface references, and binding surface references. */
#include "images/reference.h"

#include "driver/execution/stream.h"
#include "driver/memory/allocations.h"
#include "images/array.h"
#include "images/images.h"

#include <stdlib.h>
#include <string.h>

static const Binding initial_binding = {
    .sampling.addressMode = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP},
    .format = CU_AD_FORMAT_FLOAT,
    .channels = 1,
};

static CUresult create(Context *context, HandleKind kind, const void *owner, Reference **reference) {
  Reference *made = aligned_allocate(_Alignof(Reference), sizeof *made);
  if (!made) return CUDA_ERROR_OUT_OF_MEMORY;
  *made = (Reference){.context = context, .binding = initial_binding};
  made->handle = handle_create(kind, made, owner);
  if (!made->handle) {
    aligned_release(made);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  *reference = made;
  return CUDA_SUCCESS;
}

static void destroy(Reference *reference) {
  if (reference->slot) slot_retire(reference->slot);
  handle_destroy(reference->handle);
  aligned_release(reference);
}

void references_destroy_all(const void *owner) {
  for (HandleKind kind = HANDLE_TEXTURE_REFERENCE; kind <= HANDLE_SURFACE_REFERENCE; kind++) {
    Reference *reference = NULL;
    for (size_t cursor = 0; (reference = handle_next_object(&cursor, kind, owner));) destroy(reference);
  }
}

static CUresult attach(Reference *reference, const Module *module) {
  const Variable *variable = reference->variable;
  TRY(slot_create(module->context, SLOT_REFERENCE, &reference->descriptor, &reference->slot));
  CUdeviceptr handle = reference->slot->address;
  return internal_upload(module->context, module->segments[variable->segment] + variable->offset, &handle,
                         sizeof handle);
}

static CUresult find_or_create(const Module *module, const Variable *variable, HandleKind kind, Reference **reference) {
  for (size_t cursor = 0; (*reference = handle_next_object(&cursor, kind, module));) {
    if ((*reference)->variable == variable) return CUDA_SUCCESS;
  }
  TRY(create(module->context, kind, module, reference));
  (*reference)->variable = variable;
  CUresult status = attach(*reference, module);
  if (status != CUDA_SUCCESS) destroy(*reference);
  return status;
}

static CUresult module_reference(CUmodule handle, const char *name, HandleKind kind, const void *answer,
                                 Reference **reference) {
  TRY(enter_driver());
  const Module *module = handle_object(handle, HANDLE_MODULE);
  if (!module) return CUDA_ERROR_INVALID_HANDLE;
  TRY(context_use(module->context));
  REQUIRE(answer && name);
  const Variable *variable = manifest_variable(&module->library->stored.manifest, name);
  const char *wanted = kind == HANDLE_TEXTURE_REFERENCE ? "texref" : "surfref";
  if (!variable || strcmp(variable->kind, wanted) != 0 || variable->size < sizeof(CUdeviceptr))
    return CUDA_ERROR_NOT_FOUND;
  return LOCKED(&code_lock, find_or_create(module, variable, kind, reference));
}

CUresult enter_reference(const void *handle, HandleKind kind, Reference **reference) {
  TRY(enter_driver());
  *reference = handle_object(handle, kind);
  return *reference ? context_use((*reference)->context) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult reference_publish(Reference *reference, const Descriptor *descriptor) {
  if (!reference->slot || memcmp(descriptor, &reference->descriptor, sizeof *descriptor) == 0) return CUDA_SUCCESS;
  if (is_any_capture_in_progress()) return UNSUPPORTED("a change to a texture or surface reference during a capture");
  TRY(device_wait(reference->context->device));
  TRY(LOCKED(&code_lock,
             internal_upload(reference->context, reference->slot->address, descriptor, sizeof *descriptor)));
  reference->descriptor = *descriptor;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetTexRef(CUtexref *handle, CUmodule module, const char *name) {
  Reference *reference = NULL;
  TRY(module_reference(module, name, HANDLE_TEXTURE_REFERENCE, handle, &reference));
  *handle = reference->handle;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetSurfRef(CUsurfref *handle, CUmodule module, const char *name) {
  Reference *reference = NULL;
  TRY(module_reference(module, name, HANDLE_SURFACE_REFERENCE, handle, &reference));
  *handle = reference->handle;
  return CUDA_SUCCESS;
}

CUresult cuTexRefCreate(CUtexref *handle) {
  Context *context = NULL;
  Reference *reference = NULL;
  TRY(enter_context(&context));
  REQUIRE(handle);
  TRY(create(context, HANDLE_TEXTURE_REFERENCE, context, &reference));
  *handle = reference->handle;
  return CUDA_SUCCESS;
}

/* A module's reference lives as long as the module. */
CUresult cuTexRefDestroy(CUtexref handle) {
  Reference *reference = NULL;
  TRY(enter_reference(handle, HANDLE_TEXTURE_REFERENCE, &reference));
  if (!reference->variable) destroy(reference);
  return CUDA_SUCCESS;
}

CUresult cuSurfRefSetArray(CUsurfref handle, CUarray array_handle, unsigned flags) {
  Reference *reference = NULL;
  TRY(enter_reference(handle, HANDLE_SURFACE_REFERENCE, &reference));
  const Array *array = handle_object(array_handle, HANDLE_ARRAY);
  if (!array) return CUDA_ERROR_INVALID_HANDLE;
  REQUIRE(flags == 0 && array->shape.Flags & CUDA_ARRAY3D_SURFACE_LDST);
  Descriptor descriptor;
  TRY(describe_surface(array_handle, &descriptor));
  TRY(reference_publish(reference, &descriptor));
  reference->binding.resource.res.array.hArray = array_handle;
  reference->binding.is_bound = true;
  return CUDA_SUCCESS;
}

CUresult cuSurfRefGetArray(CUarray *array, CUsurfref handle) {
  Reference *reference = NULL;
  TRY(enter_reference(handle, HANDLE_SURFACE_REFERENCE, &reference));
  REQUIRE(array && reference->binding.is_bound);
  *array = reference->binding.resource.res.array.hArray;
  return CUDA_SUCCESS;
}
