/* The settings of a texture reference. */
#include "images/array.h"
#include "images/reference.h"

#include <string.h>

#define AXES 3

static CUresult read_binding(CUtexref handle, const void *required, Binding *binding) {
  Reference *reference = NULL;
  TRY(enter_reference(handle, HANDLE_TEXTURE_REFERENCE, &reference));
  REQUIRE(required);
  *binding = reference->binding;
  return CUDA_SUCCESS;
}

/* Settings come one at a time, and may not fit together in between. The texture then reads as zeros. */
static CUresult write_binding(CUtexref handle, Binding binding) {
  Reference *reference = NULL;
  TRY(enter_reference(handle, HANDLE_TEXTURE_REFERENCE, &reference));
  if (binding.resource.resType == CU_RESOURCE_TYPE_LINEAR || binding.resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
    binding.resource.res.linear.format = binding.format;
    binding.resource.res.linear.numChannels = binding.channels;
  }
  Descriptor descriptor;
  CUresult described = describe_texture(reference->context->device, &binding.resource, &binding.sampling, &descriptor);
  if (described == CUDA_ERROR_NOT_SUPPORTED) return described;
  TRY(reference_publish(reference, described == CUDA_SUCCESS ? &descriptor : &(Descriptor){0}));
  reference->binding = binding;
  return CUDA_SUCCESS;
}

#define FIELD(name) offsetof(CUDA_TEXTURE_DESC, name), sizeof((CUDA_TEXTURE_DESC){0}.name)

static CUresult set(CUtexref handle, size_t offset, size_t size, const void *value) {
  Binding binding;
  TRY(read_binding(handle, value, &binding));
  memcpy((char *)&binding.sampling + offset, value, size);
  REQUIRE(!(binding.sampling.flags & ~(unsigned)TEXTURE_FLAGS));
  return write_binding(handle, binding);
}

static CUresult get(CUtexref handle, size_t offset, size_t size, void *value) {
  Binding binding;
  TRY(read_binding(handle, value, &binding));
  memcpy(value, (char *)&binding.sampling + offset, size);
  return CUDA_SUCCESS;
}

CUresult cuTexRefSetFilterMode(CUtexref handle, CUfilter_mode mode) { return set(handle, FIELD(filterMode), &mode); }
CUresult cuTexRefGetFilterMode(CUfilter_mode *mode, CUtexref handle) { return get(handle, FIELD(filterMode), mode); }

CUresult cuTexRefSetMipmapFilterMode(CUtexref handle, CUfilter_mode mode) {
  return set(handle, FIELD(mipmapFilterMode), &mode);
}
CUresult cuTexRefGetMipmapFilterMode(CUfilter_mode *mode, CUtexref handle) {
  return get(handle, FIELD(mipmapFilterMode), mode);
}

CUresult cuTexRefSetMipmapLevelBias(CUtexref handle, float bias) { return set(handle, FIELD(mipmapLevelBias), &bias); }
CUresult cuTexRefGetMipmapLevelBias(float *bias, CUtexref handle) { return get(handle, FIELD(mipmapLevelBias), bias); }

CUresult cuTexRefSetMaxAnisotropy(CUtexref handle, unsigned most) { return set(handle, FIELD(maxAnisotropy), &most); }
CUresult cuTexRefGetMaxAnisotropy(int *most, CUtexref handle) { return get(handle, FIELD(maxAnisotropy), most); }

CUresult cuTexRefSetFlags(CUtexref handle, unsigned flags) { return set(handle, FIELD(flags), &flags); }
CUresult cuTexRefGetFlags(unsigned *flags, CUtexref handle) { return get(handle, FIELD(flags), flags); }

CUresult cuTexRefSetBorderColor(CUtexref handle, float *colour) { return set(handle, FIELD(borderColor), colour); }
CUresult cuTexRefGetBorderColor(float *colour, CUtexref handle) { return get(handle, FIELD(borderColor), colour); }

CUresult cuTexRefSetAddressMode(CUtexref handle, int axis, CUaddress_mode mode) {
  Binding binding;
  TRY(read_binding(handle, handle, &binding));
  REQUIRE(axis >= 0 && axis < AXES);
  binding.sampling.addressMode[axis] = constant_name("CUaddress_mode", mode) ? mode : CU_TR_ADDRESS_MODE_CLAMP;
  return write_binding(handle, binding);
}

CUresult cuTexRefGetAddressMode(CUaddress_mode *mode, CUtexref handle, int axis) {
  Binding binding;
  TRY(read_binding(handle, mode, &binding));
  REQUIRE(axis >= 0 && axis < AXES);
  *mode = binding.sampling.addressMode[axis];
  return CUDA_SUCCESS;
}

CUresult cuTexRefSetMipmapLevelClamp(CUtexref handle, float least, float most) {
  Binding binding;
  TRY(read_binding(handle, handle, &binding));
  binding.sampling.minMipmapLevelClamp = least;
  binding.sampling.maxMipmapLevelClamp = most;
  return write_binding(handle, binding);
}

CUresult cuTexRefGetMipmapLevelClamp(float *least, float *most, CUtexref handle) {
  Binding binding;
  TRY(read_binding(handle, least ? most : NULL, &binding));
  *least = binding.sampling.minMipmapLevelClamp;
  *most = binding.sampling.maxMipmapLevelClamp;
  return CUDA_SUCCESS;
}

CUresult cuTexRefSetFormat(CUtexref handle, CUarray_format format, int channels) {
  Binding binding;
  TRY(read_binding(handle, handle, &binding));
  REQUIRE(channels == 1 || channels == 2 || channels == 4);
  binding.format = format;
  binding.channels = (unsigned)channels;
  return write_binding(handle, binding);
}

CUresult cuTexRefGetFormat(CUarray_format *format, int *channels, CUtexref handle) {
  Binding binding;
  TRY(read_binding(handle, handle, &binding));
  if (format) *format = binding.format;
  if (channels) *channels = (int)binding.channels;
  return CUDA_SUCCESS;
}

/* The binding starts at an aligned address, and the kernel must skip the bytes from there. */
CUresult cuTexRefSetAddress_v2(size_t *skipped, CUtexref handle, CUdeviceptr address, size_t size) {
  Reference *reference = NULL;
  TRY(enter_reference(handle, HANDLE_TEXTURE_REFERENCE, &reference));
  size_t excess = address % (size_t)ATTRIBUTE(reference->context->device, TEXTURE_ALIGNMENT);
  REQUIRE(skipped || excess == 0);
  if (skipped) *skipped = excess;
  Binding binding = reference->binding;
  /* Old runtimes bind memory of an unknown size as the largest there is. */
  size_t texel = texel_bytes(binding.format, binding.channels);
  if (texel) size = smaller(size, most_linear_texels(texel) * texel - excess);
  binding.is_bound = true;
  binding.resource = (CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_LINEAR,
                                          .res.linear = {.devPtr = address - excess, .sizeInBytes = size + excess}};
  return write_binding(handle, binding);
}

CUresult cuTexRefSetAddress2D_v3(CUtexref handle, const CUDA_ARRAY_DESCRIPTOR *shape, CUdeviceptr address,
                                 size_t pitch) {
  Reference *reference = NULL;
  TRY(enter_reference(handle, HANDLE_TEXTURE_REFERENCE, &reference));
  REQUIRE(shape);
  Binding binding = {
      .is_bound = true,
      .resource = {.resType = CU_RESOURCE_TYPE_PITCH2D,
                   .res.pitch2D = {address, shape->Format, shape->NumChannels, shape->Width, shape->Height, pitch}},
      .sampling = reference->binding.sampling,
      .format = shape->Format,
      .channels = shape->NumChannels};
  Descriptor checked;
  TRY(describe_texture(reference->context->device, &binding.resource, &(CUDA_TEXTURE_DESC){0}, &checked));
  return write_binding(handle, binding);
}

CUresult cuTexRefSetAddress2D_v2(CUtexref handle, const CUDA_ARRAY_DESCRIPTOR *shape, CUdeviceptr address,
                                 size_t pitch) {
  return cuTexRefSetAddress2D_v3(handle, shape, address, pitch);
}

static CUresult bind_array(CUtexref handle, CUDA_RESOURCE_DESC resource, const Array *array, unsigned flags) {
  Binding binding;
  TRY(read_binding(handle, handle, &binding));
  if (!array) return CUDA_ERROR_INVALID_HANDLE;
  REQUIRE(flags <= CU_TRSA_OVERRIDE_FORMAT);
  return write_binding(handle,
                       (Binding){true, resource, binding.sampling, array->shape.Format, array->shape.NumChannels});
}

CUresult cuTexRefSetArray(CUtexref handle, CUarray array, unsigned flags) {
  CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY, .res.array.hArray = array};
  return bind_array(handle, resource, handle_object(array, HANDLE_ARRAY), flags);
}

CUresult cuTexRefSetMipmappedArray(CUtexref handle, CUmipmappedArray array, unsigned flags) {
  CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, .res.mipmap.hMipmappedArray = array};
  const Mipmap *mipmap = handle_object(array, HANDLE_MIPMAP);
  return bind_array(handle, resource, mipmap ? mipmap->levels : NULL, flags);
}

CUresult cuTexRefGetAddress_v2(CUdeviceptr *address, CUtexref handle) {
  Binding binding;
  TRY(read_binding(handle, address, &binding));
  REQUIRE(binding.resource.resType == CU_RESOURCE_TYPE_LINEAR || binding.resource.resType == CU_RESOURCE_TYPE_PITCH2D);
  *address = binding.resource.res.linear.devPtr;
  return CUDA_SUCCESS;
}

CUresult cuTexRefGetArray(CUarray *array, CUtexref handle) {
  Binding binding;
  TRY(read_binding(handle, array, &binding));
  REQUIRE(binding.is_bound && binding.resource.resType == CU_RESOURCE_TYPE_ARRAY);
  *array = binding.resource.res.array.hArray;
  return CUDA_SUCCESS;
}

CUresult cuTexRefGetMipmappedArray(CUmipmappedArray *array, CUtexref handle) {
  Binding binding;
  TRY(read_binding(handle, array, &binding));
  REQUIRE(binding.resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY);
  *array = binding.resource.res.mipmap.hMipmappedArray;
  return CUDA_SUCCESS;
}
