#include "amdkfd/events.h"
#include "amdkfd/device_file.h"
#include "support/host.h"

#include <errno.h>
#include <stdlib.h>

/* An event that a queue can set has a slot in the event page, and that slot's number for its id. */
enum { SLOTS = 4096, MAX_EVENTS = 2 * SLOTS };

typedef struct {
  bool exists, is_signal, resets_itself, is_set;
  /* Starts at 1, and grows each time that it is set. */
  uint64_t age;
} Event;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static Event events[MAX_EVENTS];
/* A real queue also writes an event's slot, but ROCr never reads it. */
static Extent event_page;

int event_create(struct kfd_ioctl_create_event_args *args) {
  bool is_signal = args->event_type == KFD_IOC_EVENT_SIGNAL;
  bool has_slot = is_signal || args->event_type == KFD_IOC_EVENT_DEBUG_EVENT;
  uint32_t id = has_slot ? 1 : SLOTS, end = has_slot ? SLOTS : MAX_EVENTS;
  pthread_mutex_lock(&lock);
  if (!event_page.size) {
    create_timed_condition(&changed);
    event_page = extent_allocate(SLOTS * sizeof(uint64_t));
  }
  while (id < end && events[id].exists) id++;
  if (id < end) events[id] = (Event){true, is_signal, args->auto_reset != 0, false, 1};
  pthread_mutex_unlock(&lock);
  args->event_id = args->event_trigger_data = args->event_slot_index = id;
  args->event_page_offset = event_page.offset;
  return id < end ? 0 : ENOSPC;
}

typedef enum { SET, RESET, DESTROY } Change;

static int change(uint32_t id, Change how) {
  pthread_mutex_lock(&lock);
  bool exists = id < MAX_EVENTS && events[id].exists;
  if (exists) {
    events[id].exists = how != DESTROY;
    events[id].is_set = how == SET;
    events[id].age += how == SET;
    pthread_cond_broadcast(&changed);
  }
  pthread_mutex_unlock(&lock);
  return exists ? 0 : EINVAL;
}

int event_set(uint32_t id) { return change(id, SET); }
int event_reset(const struct kfd_ioctl_set_event_args *args) { return change(args->event_id, RESET); }
int event_destroy(const struct kfd_ioctl_set_event_args *args) { return change(args->event_id, DESTROY); }

/* A thread's wait for one event. */
typedef struct {
  struct kfd_event_data *data;
  Event *event;
  uint64_t age;
  bool is_over;
} Wait;

/* A waiter may say which age of a signal it last saw, so that it misses nothing that another waiter has consumed. */
static bool gives_age(const Wait *wait) { return wait->event->is_signal && wait->data->last_event_age; }

static bool poll_event(Wait *wait) {
  Event *event = wait->event;
  wait->is_over |= event->is_set || event->age != wait->age;
  if (event->resets_itself) event->is_set = false;
  if (wait->is_over && gives_age(wait)) wait->data->last_event_age = event->age;
  return wait->is_over;
}

static uint32_t await(Wait *waits, const struct kfd_ioctl_wait_events_args *args) {
  uint64_t deadline = nanoseconds() + args->timeout * UINT64_C(1000000);
  do {
    uint32_t over = 0;
    for (Wait *wait = waits; wait < waits + args->num_events; wait++) {
      if (!wait->event->exists) return KFD_IOC_WAIT_RESULT_FAIL;
      over += poll_event(wait);
    }
    if (over >= (args->wait_for_all ? args->num_events : 1)) return KFD_IOC_WAIT_RESULT_COMPLETE;
  } while (args->timeout && wait_until(&changed, &lock, deadline));
  return KFD_IOC_WAIT_RESULT_TIMEOUT;
}

int events_wait(struct kfd_ioctl_wait_events_args *args) {
  struct kfd_event_data *data = (struct kfd_event_data *)args->events_ptr;
  for (uint32_t i = 0; i < args->num_events; i++)
    if (data[i].event_id >= MAX_EVENTS) return EINVAL;
  Wait *waits = allocate(args->num_events * sizeof *waits);
  pthread_mutex_lock(&lock);
  for (uint32_t i = 0; i < args->num_events; i++) {
    waits[i] = (Wait){.data = &data[i], .event = &events[data[i].event_id]};
    waits[i].age = gives_age(&waits[i]) ? data[i].last_event_age : waits[i].event->age;
  }
  args->wait_result = await(waits, args);
  pthread_mutex_unlock(&lock);
  free(waits);
  return args->wait_result == KFD_IOC_WAIT_RESULT_FAIL ? EIO : 0;
}
