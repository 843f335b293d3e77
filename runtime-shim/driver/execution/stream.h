#pragma once

#include "driver/execution/hip_streams.h"
#include "driver/graph/capture.h"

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

/* For a call that has its own rules in a capture. */
static inline CUresult enter_stream_unchecked(CUstream handle, Stream **stream) {
  TRY(stream_find(handle, stream));
  return context_use((*stream)->context);
}

/* For work on the stream. */
static inline CUresult enter_stream(CUstream handle, Stream **stream) {
  TRY(enter_stream_unchecked(handle, stream));
  return is_any_capture_in_progress() ? capture_check_work(*stream) : CUDA_SUCCESS;
}

/* The nearest priority that the current device has. */
CUresult clamp_priority(int wanted, int *priority);

CUresult stream_wait(Stream *stream);
/* Takes one from the count when the stream has done its work so far. */
CUresult stream_count_down(const Stream *stream, atomic_int *count);
void streams_destroy_all(Context *context);

/* For graphs' nodes. The first is null unless the event exists. */
const Context *event_context(CUevent handle);
CUresult event_record_on(CUevent handle, hipStream_t stream);
CUresult event_wait_on(CUevent handle, hipStream_t stream);
void events_destroy_all(Context *context);
