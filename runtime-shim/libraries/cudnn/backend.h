/* The descriptors of cuDNN's graph API. Each is a list of attributes, which graph.c gives a meaning. */
#pragma once

#include "libraries/cudnn/cudnn.h"

typedef struct Attribute {
  struct Attribute *next;
  int name, type;
  int64_t count;
  _Alignas(8) char values[];
} Attribute;

/* One that another descriptor names lives on after the program has destroyed it. */
typedef struct {
  atomic_int references;
  int kind;
  bool is_final;
  Attribute *attributes;
} Backend;

/* Null unless it has been set. */
const Attribute *attribute_of(const Backend *descriptor, int name);

/* An attribute's element, of any integer type; of a float or a double; or that is a pointer, a handle or a descriptor.
   Each gives `otherwise`, or null, if there is no such element. */
int64_t integer_of(const Backend *descriptor, int name, int64_t index, int64_t otherwise);
double real_of(const Backend *descriptor, int name, double otherwise);
void *pointer_of(const Backend *descriptor, int name, int64_t index);
int64_t length_of(const Backend *descriptor, int name);

/* Null unless it is a descriptor of this kind. */
const Backend *part_of(const Backend *descriptor, int name, int kind);

cudnnStatus_t attribute_set(Backend *descriptor, int name, int type, int64_t count, const void *values);

/* Checks a descriptor, and sets the attributes that the program may then ask for. engines.c defines it. */
cudnnStatus_t complete(Backend *descriptor);

static inline const char *attribute_name(int name) {
  const char *known = release_constant_name("cudnnBackendAttributeName_t", name);
  return known ? known : "a newer attribute of cuDNN's";
}
