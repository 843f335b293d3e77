#include "loader/code_object.h"

#include <stdlib.h>

typedef struct {
  const uint8_t *at, *end;
  bool damaged;
} Reader;

typedef enum { SCALAR, TEXT, LIST, MAP } Kind;

/* The header of a MessagePack item. `value` is a number's value, or the length of anything else. */
typedef struct {
  Kind kind;
  uint64_t value;
} Header;

static const uint8_t *take(Reader *reader, uint64_t size) {
  reader->damaged |= size > (uint64_t)(reader->end - reader->at);
  if (reader->damaged) return NULL;
  reader->at += size;
  return reader->at - size;
}

static uint64_t big_endian(Reader *reader, unsigned size) {
  const uint8_t *bytes = take(reader, size);
  uint64_t value = 0;
  for (unsigned i = 0; bytes && i < size; i++) value = value << 8 | bytes[i];
  return value;
}

static Header read_header(Reader *reader) {
  unsigned tag = (unsigned)big_endian(reader, 1);
  if (tag < 0x80 || tag >= 0xe0) return (Header){SCALAR, tag};
  if (tag < 0x90) return (Header){MAP, tag & 15};
  if (tag < 0xa0) return (Header){LIST, tag & 15};
  if (tag < 0xc0) return (Header){TEXT, tag & 31};
  if (tag <= 0xc3) return (Header){SCALAR, tag == 0xc3};
  if (tag <= 0xc6) return (Header){TEXT, big_endian(reader, 1U << (tag - 0xc4))};
  if (tag >= 0xca && tag <= 0xd3) return (Header){SCALAR, big_endian(reader, 1U << (tag & 3))};
  if (tag >= 0xd9 && tag <= 0xdb) return (Header){TEXT, big_endian(reader, 1U << (tag - 0xd9))};
  if (tag >= 0xdc) return (Header){tag >= 0xde ? MAP : LIST, big_endian(reader, 2U << (tag & 1))};
  reader->damaged = true;
  return (Header){SCALAR, 0};
}

static uint32_t expect(Reader *reader, Kind kind) {
  Header header = read_header(reader);
  reader->damaged |= header.kind != kind || header.value > UINT32_MAX;
  return reader->damaged ? 0 : (uint32_t)header.value;
}

static void skip(Reader *reader) {
  for (uint64_t left = 1; left && !reader->damaged; left--) {
    Header header = read_header(reader);
    if (header.kind == TEXT) take(reader, header.value);
    if (header.kind == LIST || header.kind == MAP) left += header.value * (header.kind == MAP ? 2 : 1);
  }
}

static void read_text(Reader *reader, char **text) {
  uint32_t length = expect(reader, TEXT);
  const uint8_t *bytes = take(reader, length);
  free(*text);
  *text = bytes ? memcpy(allocate(length + 1UL), bytes, length) : allocate(1);
}

/* Takes the next key if it is this one. */
static bool key_is(Reader *reader, const char *key) {
  Reader ahead = *reader;
  uint32_t length = expect(&ahead, TEXT);
  const uint8_t *bytes = take(&ahead, length);
  if (!bytes || length != strlen(key) || memcmp(bytes, key, length) != 0) return false;
  *reader = ahead;
  return true;
}

static bool read_number(Reader *reader, const char *key, uint32_t *number) {
  if (!key_is(reader, key)) return false;
  *number = expect(reader, SCALAR);
  return true;
}

static void skip_entry(Reader *reader) {
  skip(reader);
  skip(reader);
}

#define EACH_ITEM(kind) for (uint32_t left = expect(reader, kind); left && !reader->damaged; left--)

static void read_argument(Reader *reader, Kernel *kernel) {
  kernel->arguments = grow(kernel->arguments, kernel->argument_count, sizeof(Argument));
  Argument *argument = &kernel->arguments[kernel->argument_count++];
  *argument = (Argument){0};
  EACH_ITEM(MAP) {
    if (key_is(reader, ".value_kind"))
      read_text(reader, &argument->kind);
    else if (!read_number(reader, ".offset", &argument->offset) && !read_number(reader, ".size", &argument->size))
      skip_entry(reader);
  }
  reader->damaged |= !argument->kind;
}

static void read_arguments(Reader *reader, Kernel *kernel) { EACH_ITEM(LIST) read_argument(reader, kernel); }

static void read_required_block(Reader *reader, Kernel *kernel) {
  reader->damaged |= expect(reader, LIST) != 3;
  for (unsigned axis = 0; axis < 3; axis++) kernel->required_block[axis] = expect(reader, SCALAR);
}

static void read_kernel(Reader *reader, CodeObject *object) {
  object->kernels = grow(object->kernels, object->kernel_count, sizeof(Kernel));
  Kernel *kernel = &object->kernels[object->kernel_count++];
  *kernel = (Kernel){.object = object};
  EACH_ITEM(MAP) {
    if (key_is(reader, ".name"))
      read_text(reader, &kernel->name);
    else if (key_is(reader, ".symbol"))
      read_text(reader, &kernel->symbol);
    else if (key_is(reader, ".args"))
      read_arguments(reader, kernel);
    else if (key_is(reader, ".reqd_workgroup_size"))
      read_required_block(reader, kernel);
    else if (!read_number(reader, ".kernarg_segment_size", &kernel->kernarg_size) &&
             !read_number(reader, ".group_segment_fixed_size", &kernel->lds_size) &&
             !read_number(reader, ".private_segment_fixed_size", &kernel->scratch_size) &&
             !read_number(reader, ".max_flat_workgroup_size", &kernel->max_threads) &&
             !read_number(reader, ".sgpr_count", &kernel->sgprs) && !read_number(reader, ".vgpr_count", &kernel->vgprs))
      skip_entry(reader);
  }
  reader->damaged |= !kernel->name || !kernel->symbol;
  for (size_t i = 0; i < kernel->argument_count; i++)
    reader->damaged |= (uint64_t)kernel->arguments[i].offset + kernel->arguments[i].size > kernel->kernarg_size;
}

static void read_kernels(Reader *reader, CodeObject *object) { EACH_ITEM(LIST) read_kernel(reader, object); }

bool read_metadata(CodeObject *object, const uint8_t *note, size_t size) {
  Reader *reader = &(Reader){note, note + size, false};
  EACH_ITEM(MAP) {
    if (key_is(reader, "amdhsa.kernels"))
      read_kernels(reader, object);
    else
      skip_entry(reader);
  }
  return !reader->damaged;
}
