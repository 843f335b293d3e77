/* A call as a line of the log. The table gives each parameter a kind:
     i int   u unsigned   z size   q 64-bit int   x address or handle   f float   d double   s string
     l CUmemLocation   k, g another struct
   A capital is a pointer to that, which the call fills in; what it points to is shown if the call succeeded. */
#include "api/export_tables.h"
#include "trace/trace.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  char *text;
  size_t length;
  ConstantNamer name_of;
} Line;

PRINTF_LIKE(2) static void add(Line *line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line->text + line->length, LINE_SIZE - line->length, format, arguments);
  va_end(arguments);
  line->length += strlen(line->text + line->length);
}

typedef struct {
  char type[64], name[64];
} Parameter;

/* Reads "const TYPE *NAME" from just after `*cursor`, and leaves that at the comma or parenthesis that follows. */
static Parameter next_parameter(const char **cursor) {
  const char *start = *cursor + 1 + strspn(*cursor + 1, " ");
  *cursor = start + strcspn(start, ",)");
  const char *name = *cursor;
  while (name[-1] != ' ' && name[-1] != '*') name--;
  if (strncmp(start, "const ", strlen("const ")) == 0) start += strlen("const ");
  Parameter parameter;
  snprintf(parameter.type, sizeof parameter.type, "%.*s", (int)strcspn(start, " "), start);
  snprintf(parameter.name, sizeof parameter.name, "%.*s", (int)(*cursor - name), name);
  return parameter;
}

static void add_enumerator(Line *line, const char *type, int value) {
  const char *name = line->name_of(type, value);
  if (name)
    add(line, "%s", name);
  else
    add(line, "%d", value);
}

static void add_value(Line *line, char kind, const char *type, uint64_t value) {
  float real = 0;
  memcpy(&real, &value, sizeof real);
  double wide_real = 0;
  memcpy(&wide_real, &value, sizeof wide_real);
  switch (kind) {
  case 'i': add_enumerator(line, type, (int)value); break;
  case 'u':
  case 'z': add(line, "%" PRIu64, value); break;
  case 'q': add(line, "%" PRId64, (int64_t)value); break;
  case 'd': add(line, "%g", wide_real); break;
  case 'f': add(line, "%g", real); break;
  case 's': add(line, value ? "\"%.4000s\"" : "NULL%s", value ? (const char *)(uintptr_t)value : ""); break;
  case 'l': add(line, "{ type: %d, id: %d }", (int)value, (int)(value >> 32)); break;
  case 'x': add(line, "0x%" PRIx64, value); break;
  default: add(line, "{ ... }");
  }
}

static void add_argument(Line *line, char kind, const char *type, uint64_t value, bool has_succeeded) {
  const void *pointer = (const void *)(uintptr_t)value;
  if (pointer && has_succeeded && isupper(kind)) {
    uint64_t pointee = 0;
    memcpy(&pointee, pointer, strchr("XZQ", kind) ? sizeof(uint64_t) : sizeof(uint32_t));
    add_value(line, (char)tolower(kind), type, pointee);
  } else if (pointer && strcmp(type, "CUuuid") == 0) {
    char text[UUID_TEXT_SIZE];
    uuid_format(pointer, text);
    add(line, "{%s}", text);
  } else {
    add_value(line, (char)(isupper(kind) ? 'x' : kind), type, value);
  }
}

void call_format(const Call *call, Outcome outcome, ConstantNamer name_of, char text[LINE_SIZE]) {
  const Signature *signature = call->signature;
  Line line = {text, 0, name_of};
  bool has_succeeded = outcome.kind == 'i' && outcome.value == 0;
  add(&line, "%s(", signature->name);
  const char *cursor = signature->parameters;
  for (int i = 0; signature->kinds[i]; i++) {
    Parameter parameter = next_parameter(&cursor);
    add(&line, "%s%s: ", i ? ", " : "", parameter.name);
    add_argument(&line, signature->kinds[i], parameter.type, call->values[i], has_succeeded);
  }
  add(&line, ") -> ");
  add_value(&line, outcome.kind, outcome.type, outcome.value);
}
