/* Each stream has a thread, which leaves its commands alone until something waits for them. A program that forgets
 * to synchronise therefore always sees stale data. */
#pragma once

#include "hip/work.h"

typedef struct Command Command;
typedef struct Capture Capture;

typedef struct {
  hipGraphNode_t *items;
  size_t count;
} Nodes;

struct ihipStream_t {
  Device *device;
  unsigned flags;
  int priority;
  bool in_use, has_thread, in_host_work, is_writing;
  Command *first, *last;
  uint64_t submitted, released, completed;
  pthread_cond_t wake;
  Capture *capture;
  hipStream_t forked_from;
  Nodes frontier; /* What the next captured node depends on. */
  hipStream_t next;
};

struct ihipEvent_t {
  unsigned flags;
  Point point; /* Its stream is null until the event is recorded. */
  uint64_t time;
  unsigned long long capture_id; /* If it was last recorded in a capture. */
  hipStream_t recorder;          /* In that capture. */
  Nodes frontier;
};

/* Every stream that has ever existed. A destroyed one is used again once it has drained, so a Point stays valid. */
extern hipStream_t all_streams;

hipStream_t stream_create(Device *device, unsigned flags, int priority);
/* Replaces null with the current device's null stream. */
hipError_t resolve_stream(hipStream_t *stream);

/* These two take over the work, even on failure. `submit` adds it to the stream's capture, if there is one. */
hipError_t submit(hipStream_t stream, Work work);
void enqueue(hipStream_t stream, Work work);

/* The point after the stream's last command, and after the work that the null stream's rules make it wait for. */
Point end_of(hipStream_t stream);
/* Starts the work up to the point. Returns whether it has been reached. */
bool poll_point(Point point);
/* Starts all work that is queued, for a stream that waits on memory, which any of it may write. Takes the runtime's
 * lock. */
void release_all_streams(void);
/* These give up the runtime's lock while they wait. */
void await_point(Point point);
void await_device(const Device *device);
/* Until no stream is in the middle of work that writes device memory. Queued work stays queued. */
void await_no_writer(void);
