#pragma once

#include "driver/context/context.h"

CUresult per_thread_stream(Context *context, Stream **stream);

/* A default stream belongs to the current context; any other brings its own. */
static inline CUresult stream_find(CUstream handle, Stream **stream) {
  if ((uintptr_t)handle > (uintptr_t)CU_STREAM_PER_THREAD) {
    TRY(enter_driver());
    *stream = handle_object(handle, HANDLE_STREAM);
    return *stream ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
  }
  Context *context = NULL;
  TRY(context_find(NULL, &context));
  if (handle == CU_STREAM_PER_THREAD || (!handle && this_thread.per_thread_entry)) {
    return per_thread_stream(context, stream);
  }
  *stream = &context->legacy;
  return CUDA_SUCCESS;
}

static inline CUresult enter_stream(CUstream handle, Stream **stream) {
  TRY(stream_find(handle, stream));
  return context_use((*stream)->context);
}

CUresult stream_wait(Stream *stream);
void streams_destroy_all(Context *context);

bool stream_is_capturing(const Stream *stream);
bool is_any_capture_in_progress(void);

/* Between these, the shim's own allocations and waits leave the program's captures alone. */
hipStreamCaptureMode capture_relax(void);
void capture_restore(hipStreamCaptureMode mode);

/* Puts a node that records or waits for an event into the graph that the stream is capturing. */
typedef hipError_t (*EventNodeAdder)(hipGraphNode_t *, hipGraph_t, const hipGraphNode_t *, size_t, hipEvent_t);
CUresult capture_event_node(Stream *stream, EventNodeAdder add, hipEvent_t event);

CUresult event_find_hip(CUevent handle, hipEvent_t *event);
void events_destroy_all(Context *context);
