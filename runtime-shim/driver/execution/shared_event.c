#include "driver/execution/shared_event.h"
#include "driver/execution/stream.h"
#include "support/sharing.h"

#include <stdlib.h>
#include <string.h>

#define SLOTS 256
#define MOST_DESTROYED 64

/* The system uses a page's id again, so the rest tells an old handle from a current one. */
typedef struct {
  uint64_t page, process, time, serial;
} Name;

typedef struct {
  Name name;
  /* A turn becomes the last only once its record is queued, so that no wait gets ahead of it in a hardware queue. */
  _Atomic uint64_t taken, last;
  /* Records on different streams end in any order. Each writes its turn to the slot of that number. */
  _Atomic uint64_t done[SLOTS];
} Turns;

_Static_assert(sizeof(Turns) <= SHARED_PAGE_SIZE && sizeof(Name) <= sizeof(CUipcEventHandle), "too large");

struct SharedEvent {
  SharedPage page;
  Context *context;
  SharedEvent *next_destroyed;
};

static Lock lock = LOCK_INITIALIZER;

static Turns *turns_of(const SharedEvent *event) { return event->page.bytes; }
static void *slot_of(const SharedEvent *event, uint64_t turn) { return (void *)&turns_of(event)->done[turn % SLOTS]; }

/* Takes over the page, even on failure. */
static CUresult attach(Context *context, SharedPage page, SharedEvent **event) {
  SharedEvent *made = malloc(sizeof *made);
  unsigned flags = hipHostRegisterPortable | hipHostRegisterMapped;
  CUresult status = made ? HIP(hipHostRegister, page.bytes, SHARED_PAGE_SIZE, flags) : CUDA_ERROR_OUT_OF_MEMORY;
  if (status != CUDA_SUCCESS) {
    shared_page_close(&page);
    free(made);
    return status;
  }
  *made = (SharedEvent){.page = page, .context = context};
  *event = made;
  return CUDA_SUCCESS;
}

CUresult shared_event_create(Context *context, SharedEvent **event) {
  SharedPage page;
  if (!shared_page_create(&page)) {
    log_line("cannot share an event: the system gives no more shared memory (on Linux, see kernel.shmmni)");
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  ((Turns *)page.bytes)->name = (Name){page.id, process_id(), clock_milliseconds(), unique_id()};
  return attach(context, page, event);
}

void shared_event_export(const SharedEvent *event, CUipcEventHandle *handle) {
  *handle = (CUipcEventHandle){0};
  memcpy(handle, &turns_of(event)->name, sizeof(Name));
}

CUresult shared_event_open(Context *context, const CUipcEventHandle *handle, SharedEvent **event) {
  Name name;
  memcpy(&name, handle, sizeof name);
  if (name.process == process_id()) return CUDA_ERROR_INVALID_CONTEXT;
  SharedPage page;
  if (!name.serial || !shared_page_open(&page, name.page)) return CUDA_ERROR_MAP_FAILED;
  if (memcmp(page.bytes, &name, sizeof name) == 0) return attach(context, page, event);
  shared_page_close(&page);
  return CUDA_ERROR_MAP_FAILED;
}

uint64_t shared_event_last_turn(const SharedEvent *event) { return turns_of(event)->last; }
bool shared_event_is_done(const SharedEvent *event, uint64_t turn) {
  return turns_of(event)->done[turn % SLOTS] >= turn;
}

static CUresult wait_for_turn(const SharedEvent *event, uint64_t turn, hipStream_t stream) {
  if (shared_event_is_done(event, turn)) return CUDA_SUCCESS;
  return HIP(hipStreamWaitValue64, stream, slot_of(event, turn), turn, hipStreamWaitValueGte, UINT64_MAX);
}

CUresult shared_event_wait(const SharedEvent *event, hipStream_t stream) {
  return wait_for_turn(event, shared_event_last_turn(event), stream);
}

CUresult shared_event_record(SharedEvent *event, hipStream_t stream) {
  Turns *turns = turns_of(event);
  uint64_t turn = ++turns->taken;
  if (turn > SLOTS) TRY(wait_for_turn(event, turn - SLOTS, stream));
  TRY(HIP(hipStreamWriteValue64, stream, slot_of(event, turn), turn, 0));
  for (uint64_t last = turns->last; last < turn && !atomic_compare_exchange_weak(&turns->last, &last, turn);) continue;
  return CUDA_SUCCESS;
}

void shared_events_free_destroyed(Context *context) {
  lock_acquire(&lock);
  SharedEvent *event = context->destroyed_events;
  context->destroyed_events = NULL;
  lock_release(&lock);
  /* A stream of any device may wait for an event. */
  for (const Device *device = devices; event && device < devices + device_count; device++) {
    if (device->is_used && device_use(device) == CUDA_SUCCESS) device_wait(device);
  }
  device_use(context->device);
  for (SharedEvent *next = NULL; event; event = next) {
    next = event->next_destroyed;
    hip.hipHostUnregister(event->page.bytes);
    shared_page_close(&event->page);
    free(event);
  }
}

void shared_event_destroy(SharedEvent *event) {
  Context *context = event->context;
  int count = 0;
  lock_acquire(&lock);
  event->next_destroyed = context->destroyed_events;
  context->destroyed_events = event;
  for (; event && count < MOST_DESTROYED; event = event->next_destroyed) count++;
  lock_release(&lock);
  if (count == MOST_DESTROYED && !is_any_capture_in_progress()) shared_events_free_destroyed(context);
}
