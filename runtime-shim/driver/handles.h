/* A handle is the address of a slot in one table, so any value that a program passes can be checked at once and
   without a lock. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  HANDLE_FREE,
  HANDLE_CONTEXT,
  HANDLE_STREAM,
  HANDLE_EVENT,
  HANDLE_GRAPH,
  HANDLE_NODE,
  HANDLE_EXECUTABLE_GRAPH,
  HANDLE_USER_OBJECT,
  HANDLE_LIBRARY,
  HANDLE_KERNEL,
  HANDLE_MODULE,
  HANDLE_FUNCTION,
  HANDLE_LINK,
  HANDLE_POOL,
  HANDLE_PHYSICAL_MEMORY,
  HANDLE_LOG_CALLBACK,
  HANDLE_NOTIFICATION,
  HANDLE_ARRAY,
  HANDLE_MIPMAP,
  HANDLE_TEXTURE_REFERENCE,
  HANDLE_SURFACE_REFERENCE,
} HandleKind;

typedef struct {
  _Atomic HandleKind kind;
  uint32_t next_free;
  void *_Atomic object;
  const void *_Atomic owner;
} HandleSlot;

#define MAX_HANDLES (1 << 21)
extern HandleSlot handle_slots[MAX_HANDLES];

/* Null if MAX_HANDLES are in use. */
void *handle_create(HandleKind kind, void *object, const void *owner);
void handle_destroy(const void *handle);

/* Only for a handle that lies in the table. */
static inline HandleSlot *handle_slot(const void *handle) {
  return &handle_slots[((uintptr_t)handle - (uintptr_t)handle_slots) / sizeof(HandleSlot)];
}

/* Null unless `handle` is live and of this kind. */
static inline void *handle_object(const void *handle, HandleKind kind) {
  uintptr_t offset = (uintptr_t)handle - (uintptr_t)handle_slots;
  if (offset >= sizeof handle_slots || offset % sizeof(HandleSlot) != 0) return NULL;
  const HandleSlot *slot = handle_slot(handle);
  return slot->kind == kind ? slot->object : NULL;
}

/* Touches no other owner's object, which another thread may be destroying. */
static inline void *handle_owned_object(const void *handle, HandleKind kind, const void *owner) {
  void *object = handle_object(handle, kind);
  return object && handle_slot(handle)->owner == owner ? object : NULL;
}

/* Steps through the objects of a kind; those of any owner if `owner` is null. `*cursor` starts at zero. */
void *handle_next_object(size_t *cursor, HandleKind kind, const void *owner);
