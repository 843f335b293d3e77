#include "driver/handles.h"
#include "support/platform.h"

/* A freed slot is not reused until this many others have been freed, so that a stale handle is refused instead of
   naming another object. */
#define QUARANTINED_SLOTS 4096

/* Pages that are never touched cost nothing. */
HandleSlot handle_slots[MAX_HANDLES];

static Lock lock = LOCK_INITIALIZER;
static _Atomic uint32_t used;
static uint32_t oldest_free, newest_free, free_count;

static HandleSlot *take_slot(void) {
  if (free_count <= QUARANTINED_SLOTS && used < MAX_HANDLES) return &handle_slots[used++];
  if (free_count == 0) return NULL;
  HandleSlot *slot = &handle_slots[oldest_free];
  oldest_free = slot->next_free;
  free_count--;
  return slot;
}

void *handle_create(HandleKind kind, void *object, const void *owner) {
  lock_acquire(&lock);
  HandleSlot *slot = take_slot();
  lock_release(&lock);
  if (!slot) return NULL;
  slot->object = object;
  slot->owner = owner;
  slot->kind = kind;
  return slot;
}

void handle_destroy(const void *handle) {
  if (!handle) return;
  uint32_t index = (uint32_t)((const HandleSlot *)handle - handle_slots);
  if (atomic_exchange(&handle_slots[index].kind, HANDLE_FREE) == HANDLE_FREE) return;
  handle_slots[index].object = NULL;
  lock_acquire(&lock);
  if (free_count++ == 0)
    oldest_free = index;
  else
    handle_slots[newest_free].next_free = index;
  newest_free = index;
  lock_release(&lock);
}

void *handle_next_object(size_t *cursor, HandleKind kind, const void *owner) {
  while (*cursor < used) {
    const HandleSlot *slot = &handle_slots[(*cursor)++];
    void *object = owner ? handle_owned_object(slot, kind, owner) : handle_object(slot, kind);
    if (object) return object;
  }
  return NULL;
}
