/* What an event shares with other processes: a page in which each record takes a numbered turn, and the GPU marks that
   turn as done.

   HIP's own events for this are not used. In HIP 6 a stream's wait for one blocks the host, a 33rd record blocks until
   the first is done, and each leaves files in /tmp and /dev/shm. */
#pragma once

#include "driver/context/context.h"

typedef struct SharedEvent SharedEvent;

CUresult shared_event_create(Context *context, SharedEvent **event);
void shared_event_export(const SharedEvent *event, CUipcEventHandle *handle);
CUresult shared_event_open(Context *context, const CUipcEventHandle *handle, SharedEvent **event);

CUresult shared_event_record(SharedEvent *event, hipStream_t stream);
CUresult shared_event_wait(const SharedEvent *event, hipStream_t stream);

/* The turn of the last record in any process, or zero. */
uint64_t shared_event_last_turn(const SharedEvent *event);
bool shared_event_is_done(const SharedEvent *event, uint64_t turn);

/* Streams may still use the page, and giving it back waits for the device. So destroyed events are freed in batches. */
void shared_event_destroy(SharedEvent *event);
void shared_events_free_destroyed(Context *context);
