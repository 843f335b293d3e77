/* Stream capture. HIP builds the graph, so that it also sees what ROCm's libraries put on a stream. CUDA's rules are
   the shim's to keep, since each release of HIP breaks others:

   - HIP 6.0 and 6.1 do not invalidate a capture for a forbidden call, and 6.0 forbids waits in relaxed mode too.
   - Before HIP 7.14 a capture that fails stays on its stream, and ending it again crashes.
   - While a stream captures, HIP 6 refuses the events that it recorded earlier.
   - HIP 6 recurses for ever at the end of a capture whose forks have waited for each other.

   So a stream that captures is given a stand-in, a HIP stream that captures in relaxed mode and sees no event of the
   program's. */
#pragma once

#include "driver/context/context.h"

extern atomic_int captures_in_progress;
static inline bool is_any_capture_in_progress(void) { return captures_in_progress > 0; }
static inline bool stream_is_capturing(const Stream *stream) { return stream->capture != NULL; }

/* Each of these invalidates the captures whose rules the program's call breaks, and fails if there is one. */

/* Work on a stream. Its capture must be valid, and the legacy stream must not have to wait for a capture. */
CUresult capture_check_work(const Stream *stream);
/* What a stream cannot capture, such as a wait for it. */
CUresult capture_check_uncapturable(const Stream *stream);
CUresult capture_check_context_wait(const Context *context);
/* An allocation, a wait or the like, which the capture modes allow or forbid. */
CUresult capture_check_unsafe_call(void);

/* What an event stands for when its last record was captured. The nodes are owned. */
typedef struct {
  /* Zero if that record was not captured. */
  unsigned long long capture_id;
  hipGraphNode_t *nodes;
  size_t count;
} CapturePoint;

CUresult capture_record(Stream *stream, CapturePoint *point);
/* Draws the stream into the point's capture. */
CUresult capture_wait(Stream *stream, const CapturePoint *point);
/* The error for asking about such an event. */
CUresult capture_refuse_point(const CapturePoint *point, bool invalidates);
/* Invalidates the stream's capture, if it has one. Returns the error. */
CUresult capture_fail(const Stream *stream, CUresult error);

/* Puts a node that records or waits for an event into the graph that the stream is capturing. */
typedef hipError_t (*EventNodeAdder)(hipGraphNode_t *, hipGraph_t, const hipGraphNode_t *, size_t, hipEvent_t);
CUresult capture_event_node(Stream *stream, EventNodeAdder add, hipEvent_t event);

/* For a stream that is being destroyed. A capture that began on it is dropped. */
void capture_leave(Stream *stream);
