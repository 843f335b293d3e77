#include "driver/execution/stream.h"

#include <stdlib.h>

typedef struct {
  CUevent handle;
  Context *context;
  hipEvent_t hip;
  atomic_bool is_recorded;
  CapturePoint captured;
} Event;

static CUresult destroy(Event *event) {
  handle_destroy(event->handle);
  CUresult status = HIP(hipEventDestroy, event->hip);
  free(event->captured.nodes);
  free(event);
  return status;
}

void events_destroy_all(Context *context) {
  Event *event = NULL;
  for (size_t cursor = 0; (event = handle_next_object(&cursor, HANDLE_EVENT, context));) destroy(event);
}

static CUresult enter_event(CUevent handle, Event **event) {
  TRY(enter_driver());
  *event = handle_object(handle, HANDLE_EVENT);
  return *event ? context_use((*event)->context) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult event_find_hip(CUevent handle, hipEvent_t *event) {
  const Event *found = handle_object(handle, HANDLE_EVENT);
  if (!found) return CUDA_ERROR_INVALID_HANDLE;
  *event = found->hip;
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *handle, unsigned flags) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(handle && flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS));
  REQUIRE(!(flags & CU_EVENT_INTERPROCESS) || flags & CU_EVENT_DISABLE_TIMING);
  Event *event = calloc(1, sizeof *event);
  if (!event) return CUDA_ERROR_OUT_OF_MEMORY;
  event->context = context;
  /* An interprocess event works within the process; it is cuIpcGetEventHandle that is refused. */
  CUresult status = HIP(hipEventCreateWithFlags, &event->hip, flags & (hipEventBlockingSync | hipEventDisableTiming));
  if (status != CUDA_SUCCESS) {
    free(event);
    return status;
  }
  *handle = event->handle = handle_create(HANDLE_EVENT, event, context);
  if (*handle) return CUDA_SUCCESS;
  destroy(event);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuEventDestroy_v2(CUevent handle) {
  Event *event = NULL;
  TRY(enter_event(handle, &event));
  return destroy(event);
}

CUresult cuEventRecordWithFlags(CUevent handle, CUstream stream_handle, unsigned flags) {
  Stream *stream = NULL;
  TRY(enter_stream(stream_handle, &stream));
  Event *event = handle_owned_object(handle, HANDLE_EVENT, stream->context);
  if (!event) return CUDA_ERROR_INVALID_HANDLE;
  REQUIRE(flags <= CU_EVENT_RECORD_EXTERNAL);
  if (flags == CU_EVENT_RECORD_EXTERNAL) return capture_event_node(stream, hip.hipGraphAddEventRecordNode, event->hip);
  if (stream_is_capturing(stream)) return capture_record(stream, &event->captured);
  TRY(HIP(hipEventRecord, event->hip, stream->hip));
  event->is_recorded = true;
  event->captured.capture_id = 0;
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
  Stream *stream = NULL;
  TRY(enter_stream(stream_handle, &stream));
  const Event *event = handle_object(handle, HANDLE_EVENT);
  if (!event) return CUDA_ERROR_INVALID_HANDLE;
  REQUIRE(flags <= CU_EVENT_WAIT_EXTERNAL);
  if (flags == CU_EVENT_WAIT_EXTERNAL) return capture_event_node(stream, hip.hipGraphAddEventWaitNode, event->hip);
  if (event->captured.capture_id) return capture_wait(stream, &event->captured);
  if (!stream_is_capturing(stream)) return HIP(hipStreamWaitEvent, stream->hip, event->hip, 0);
  return event->is_recorded ? capture_fail(stream, CUDA_ERROR_STREAM_CAPTURE_ISOLATION) : CUDA_SUCCESS;
}

static CUresult enter_to_observe(CUevent handle, Event **event) {
  TRY(enter_event(handle, event));
  if ((*event)->captured.capture_id) return capture_refuse_point(&(*event)->captured, true);
  return capture_check_unsafe_call();
}

CUresult cuEventQuery(CUevent handle) {
  Event *event = NULL;
  TRY(enter_to_observe(handle, &event));
  return context_after_wait(event->context, HIP(hipEventQuery, event->hip));
}

CUresult cuEventSynchronize(CUevent handle) {
  Event *event = NULL;
  TRY(enter_to_observe(handle, &event));
  return context_after_wait(event->context, HIP(hipEventSynchronize, event->hip));
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start_handle, CUevent end_handle) {
  Event *start = NULL, *end = NULL;
  TRY(enter_event(start_handle, &start));
  TRY(enter_event(end_handle, &end));
  if (!milliseconds || start->context != end->context) return CUDA_ERROR_INVALID_HANDLE;
  if (start->captured.capture_id) return capture_refuse_point(&start->captured, false);
  if (end->captured.capture_id) return capture_refuse_point(&end->captured, false);
  return HIP(hipEventElapsedTime, milliseconds, start->hip, end->hip);
}

CUresult cuEventRecord(CUevent handle, CUstream stream) { return cuEventRecordWithFlags(handle, stream, 0); }
CUresult cuEventDestroy(CUevent handle) { return cuEventDestroy_v2(handle); }
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime_v2(milliseconds, start, end);
}
