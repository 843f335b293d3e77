/* Stream capture. The shim builds the graph and keeps CUDA's rules, since each release of HIP breaks others:

   - HIP 6.0 and 6.1 do not invalidate a capture for a forbidden call, and 6.0 forbids waits in relaxed mode too.
   - While a stream captures, HIP 6 refuses the events that it recorded earlier.
   - HIP 6 recurses for ever at the end of a capture whose forks have waited for each other.
   - HIP 6 runs a cooperative launch at once.

   HIP captures only the work of ROCm's libraries (stand_in.h). */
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
  CUgraphNode *nodes;
  size_t count;
} CapturePoint;

CUresult capture_record(Stream *stream, CapturePoint *point);
/* Draws the stream into the point's capture. */
CUresult capture_wait(Stream *stream, const CapturePoint *point);
/* The error for asking about such an event. */
CUresult capture_refuse_point(const CapturePoint *point, bool invalidates);
/* Invalidates the stream's capture, if it has one. Returns the error. */
CUresult capture_fail(const Stream *stream, CUresult error);

/* Adds a node to the stream's capture, and gives its handle if `node` is not null. The parameters are the struct that
   CUgraphNodeParams has for the type. */
CUresult capture_node(Stream *stream, CUgraphNodeType type, const void *params, CUgraphNode *node);

/* For a stream that is being destroyed. A capture that began on it is dropped. */
void capture_leave(Stream *stream);
