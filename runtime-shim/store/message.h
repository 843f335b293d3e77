/* What the shim and the resident compiler send each other: a list of fields (docs/shim.md, "The resident compiler"). */
#pragma once

#include "support/coprocess.h"

typedef struct {
  uint32_t id, count;
  /* Each field is followed by a NUL. All lie in `body`. */
  Buffer *fields;
  char *body;
} Message;

bool message_send(Coprocess *to, uint32_t id, const Buffer *fields, uint32_t count);

/* False if the other side has ended, or has sent something else. A message has at least one field. */
bool message_receive(Coprocess *from, Message *message);
void message_free(Message *message);

/* Whether its first field is this word. */
bool message_is(const Message *message, const char *kind);

/* In an answer that lists files, a copy of the one whose name has this ending. Empty if there is none. */
Buffer message_file(const Message *message, const char *ending);

Buffer text_field(const char *text);
