#include "store/message.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* Text that a wrong program prints reads as far larger numbers. */
#define MAX_FIELDS 1024
#define FIELD_OVERHEAD (sizeof(uint64_t) + 1)

typedef struct {
  uint32_t id, count;
  uint64_t size;
} Header;

Buffer text_field(const char *text) { return (Buffer){(char *)text, strlen(text)}; }

bool message_send(Coprocess *to, uint32_t id, const Buffer *fields, uint32_t count) {
  Header header = {id, count, 0};
  for (uint32_t i = 0; i < count; i++) header.size += FIELD_OVERHEAD + fields[i].size;
  char *bytes = malloc(sizeof header + header.size), *end = bytes;
  if (!bytes) return false;
  end = (char *)memcpy(end, &header, sizeof header) + sizeof header;
  for (uint32_t i = 0; i < count; i++) {
    uint64_t size = fields[i].size;
    memcpy(end, &size, sizeof size);
    memcpy(end + sizeof size, fields[i].bytes, size);
    end += FIELD_OVERHEAD + size;
    end[-1] = 0;
  }
  bool is_sent = coprocess_send(to, bytes, sizeof header + header.size);
  free(bytes);
  return is_sent;
}

static bool find_fields(Message *message, size_t left) {
  char *at = message->body;
  for (uint32_t i = 0; i < message->count; i++) {
    uint64_t size = 0;
    if (left < FIELD_OVERHEAD) return false;
    memcpy(&size, at, sizeof size);
    if (size > left - FIELD_OVERHEAD || at[sizeof size + size] != 0) return false;
    message->fields[i] = (Buffer){at + sizeof size, size};
    at += FIELD_OVERHEAD + size;
    left -= FIELD_OVERHEAD + size;
  }
  return true;
}

bool message_receive(Coprocess *from, Message *message) {
  Header header;
  if (coprocess_receive(from, &header, sizeof header) < sizeof header || header.count == 0 || header.count > MAX_FIELDS)
    return false;
  *message = (Message){header.id, header.count, calloc(header.count, sizeof(Buffer)), malloc(header.size)};
  if (message->fields && message->body && coprocess_receive(from, message->body, header.size) == header.size &&
      find_fields(message, header.size)) {
    return true;
  }
  message_free(message);
  return false;
}

void message_free(Message *message) {
  free(message->fields);
  free(message->body);
  *message = (Message){0};
}

bool message_is(const Message *message, const char *kind) {
  return message->count > 0 && strcmp(message->fields[0].bytes, kind) == 0;
}

Buffer message_file(const Message *message, const char *ending) {
  for (uint32_t i = 1; i + 1 < message->count; i += 2) {
    Buffer name = message->fields[i], contents = message->fields[i + 1];
    if (name.size >= strlen(ending) && strcmp(name.bytes + name.size - strlen(ending), ending) == 0)
      return buffer_copy(contents);
  }
  return (Buffer){0};
}
