#include "libraries/cudnn/backend.h"

static const int kinds[] = {
    CUDNN_BACKEND_TENSOR_DESCRIPTOR,
    CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR,
    CUDNN_BACKEND_POINTWISE_DESCRIPTOR,
    CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
    CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR,
    CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
    CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
    CUDNN_BACKEND_ENGINE_DESCRIPTOR,
    CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
    CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
    CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
    /* Programs make these to be filled in. Our engines have nothing to put into them. */
    CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR,
    CUDNN_BACKEND_KNOB_INFO_DESCRIPTOR,
    CUDNN_BACKEND_LAYOUT_INFO_DESCRIPTOR,
    CUDNN_BACKEND_INTERMEDIATE_INFO_DESCRIPTOR,
};

/* The other types are enumerations and floats. */
static const Pair element_sizes[] = {
    {CUDNN_TYPE_HANDLE, 8},   {CUDNN_TYPE_INT64, 8},   {CUDNN_TYPE_DOUBLE, 8}, {CUDNN_TYPE_BACKEND_DESCRIPTOR, 8},
    {CUDNN_TYPE_VOID_PTR, 8}, {CUDNN_TYPE_BOOLEAN, 1}, {CUDNN_TYPE_CHAR, 1},   {CUDNN_TYPE_FRACTION, 16},
};

static size_t size_of(int type) { return MAP_OR(element_sizes, type, 4); }

const Attribute *attribute_of(const Backend *d, int name) {
  const Attribute *a = d ? d->attributes : NULL;
  while (a && a->name != name) a = a->next;
  return a;
}

int64_t length_of(const Backend *d, int name) {
  const Attribute *a = attribute_of(d, name);
  return a ? a->count : 0;
}

int64_t integer_of(const Backend *d, int name, int64_t index, int64_t otherwise) {
  if (index < 0 || index >= length_of(d, name)) return otherwise;
  const Attribute *a = attribute_of(d, name);
  if (size_of(a->type) == 1) return a->values[index];
  return size_of(a->type) == 4 ? ((const int32_t *)a->values)[index] : ((const int64_t *)a->values)[index];
}

double real_of(const Backend *d, int name, double otherwise) {
  if (!length_of(d, name)) return otherwise;
  const Attribute *a = attribute_of(d, name);
  return a->type == CUDNN_TYPE_DOUBLE  ? *(const double *)a->values
         : a->type == CUDNN_TYPE_FLOAT ? *(const float *)a->values
                                       : otherwise;
}

void *pointer_of(const Backend *d, int name, int64_t index) {
  if (index >= length_of(d, name)) return NULL;
  const Attribute *a = attribute_of(d, name);
  bool is_pointer =
      a->type == CUDNN_TYPE_VOID_PTR || a->type == CUDNN_TYPE_HANDLE || a->type == CUDNN_TYPE_BACKEND_DESCRIPTOR;
  return is_pointer ? ((void *const *)a->values)[index] : NULL;
}

const Backend *part_of(const Backend *d, int name, int kind) {
  const Attribute *a = attribute_of(d, name);
  const Backend *part = a && a->type == CUDNN_TYPE_BACKEND_DESCRIPTOR ? pointer_of(d, name, 0) : NULL;
  return part && part->kind == kind ? part : NULL;
}

static int64_t part_count(const Attribute *a) { return a->type == CUDNN_TYPE_BACKEND_DESCRIPTOR ? a->count : 0; }

static void remove_attribute(Attribute **place) {
  Attribute *a = *place;
  *place = a->next;
  for (int64_t i = 0; i < part_count(a); i++) do_cudnnBackendDestroyDescriptor(((Backend **)a->values)[i]);
  free(a);
}

cudnnStatus_t attribute_set(Backend *d, int name, int type, int64_t count, const void *values) {
  Attribute *made = malloc(sizeof *made + count * size_of(type)), **place = &d->attributes;
  REQUIRE_OR(STATUS(ALLOC_FAILED), made);
  *made = (Attribute){NULL, name, type, count};
  if (count) memcpy(made->values, values, count * size_of(type));
  for (int64_t i = 0; i < part_count(made); i++) ((Backend *const *)values)[i]->references++;
  while (*place && (*place)->name != name) place = &(*place)->next;
  if (*place) remove_attribute(place);
  made->next = *place;
  *place = made;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t kind, void **descriptor) {
  REQUIRE(descriptor);
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    if (kinds[i] != kind) continue;
    *descriptor = COPY_OF((Backend){1, .kind = kind});
    return *descriptor ? CUDNN_STATUS_SUCCESS : STATUS(ALLOC_FAILED);
  }
  const char *name = release_constant_name("cudnnBackendDescriptorType_t", kind);
  return UNSUPPORTED("in a graph of cuDNN's, %s", name ? name : "a newer kind of descriptor");
}

cudnnStatus_t do_cudnnBackendDestroyDescriptor(void *descriptor) {
  Backend *d = descriptor;
  if (!d || --d->references > 0) return CUDNN_STATUS_SUCCESS;
  while (d->attributes) remove_attribute(&d->attributes);
  free(d);
  return CUDNN_STATUS_SUCCESS;
}

/* A descriptor can name only final ones, so none comes to name itself. */
cudnnStatus_t do_cudnnBackendSetAttribute(void *descriptor, cudnnBackendAttributeName_t name,
                                          cudnnBackendAttributeType_t type, int64_t count, const void *values) {
  Backend *d = descriptor;
  REQUIRE(d && count >= 0 && fits_int(count) && (values || !count));
  REQUIRE_OR(NOT_INITIALIZED, !d->is_final);
  for (int64_t i = 0; type == CUDNN_TYPE_BACKEND_DESCRIPTOR && i < count; i++) {
    const Backend *part = ((Backend *const *)values)[i];
    REQUIRE(part && part->is_final);
  }
  return attribute_set(d, name, type, count, values);
}

cudnnStatus_t do_cudnnBackendFinalize(void *descriptor) {
  Backend *d = descriptor;
  REQUIRE(d);
  if (!d->is_final) TRY(complete(d));
  d->is_final = true;
  return CUDNN_STATUS_SUCCESS;
}

/* The program gives descriptors of its own to be filled in. */
static cudnnStatus_t assign(Backend *to, const Backend *from) {
  REQUIRE(to && to->kind == from->kind);
  if (to == from) return CUDNN_STATUS_SUCCESS;
  while (to->attributes) remove_attribute(&to->attributes);
  for (const Attribute *a = from->attributes; a; a = a->next)
    TRY(attribute_set(to, a->name, a->type, a->count, a->values));
  to->is_final = true;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t do_cudnnBackendGetAttribute(void *descriptor, cudnnBackendAttributeName_t name,
                                          cudnnBackendAttributeType_t type, int64_t wanted, int64_t *count,
                                          void *values) {
  const Backend *d = descriptor;
  REQUIRE(d && wanted >= 0);
  if (!values) wanted = 0;
  REQUIRE_OR(NOT_INITIALIZED, d->is_final);
  const Attribute *a = attribute_of(d, name);
  if (!a) return UNSUPPORTED("asking for %s", attribute_name(name));
  REQUIRE(a->type == type);
  int64_t given = wanted < a->count ? wanted : a->count;
  if (count) *count = wanted ? given : a->count;
  if (type != CUDNN_TYPE_BACKEND_DESCRIPTOR && given > 0) memcpy(values, a->values, given * size_of(type));
  for (int64_t i = 0; type == CUDNN_TYPE_BACKEND_DESCRIPTOR && i < given; i++)
    TRY(assign(((Backend **)values)[i], ((Backend *const *)a->values)[i]));
  return CUDNN_STATUS_SUCCESS;
}
