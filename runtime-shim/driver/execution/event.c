#include "driver/execution/shared_event.h"
#include "driver/execution/stream.h"
#include "support/sharing.h"

#include <stdlib.h>

typedef struct {
  CUevent handle;
  Context *context;
  hipEvent_t hip;
  atomic_bool is_recorded;
  CapturePoint captured;
  bool can_be_exported;
  /* Null until it is exported or imported. From then on this has its state, and HIP's event only our own records. */
  SharedEvent *_Atomic shared;
} Event;

static CUresult destroy(Event *event) {
  handle_destroy(event->handle);
  CUresult status = HIP(hipEventDestroy, event->hip);
  if (event->shared) shared_event_destroy(event->shared);
  free(event->captured.nodes);
  free(event);
  return status;
}

void events_destroy_all(Context *context) {
  Event *event = NULL;
  for (size_t cursor = 0; (event = handle_next_object(&cursor, HANDLE_EVENT, context));) destroy(event);
  shared_events_free_destroyed(context);
}

static CUresult enter_event(CUevent handle, Event **event) {
  TRY(enter_driver());
  *event = handle_object(handle, HANDLE_EVENT);
  return *event ? context_use((*event)->context) : CUDA_ERROR_INVALID_HANDLE;
}

const Context *event_context(CUevent handle) {
  const Event *event = handle_object(handle, HANDLE_EVENT);
  return event ? event->context : NULL;
}

CUresult cuEventCreate(CUevent *handle, unsigned flags) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(handle && flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS));
  REQUIRE(!(flags & CU_EVENT_INTERPROCESS) || flags & CU_EVENT_DISABLE_TIMING);
  Event *event = calloc(1, sizeof *event);
  if (!event) return CUDA_ERROR_OUT_OF_MEMORY;
  event->context = context;
  event->can_be_exported = flags & CU_EVENT_INTERPROCESS;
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

static CUresult record(Event *event, hipStream_t stream) {
  SharedEvent *shared = event->shared;
  if (shared) TRY(shared_event_record(shared, stream));
  TRY(HIP(hipEventRecord, event->hip, stream));
  /* On Windows, HIP holds work back until it is asked about it, which another process cannot do. */
  if (shared) hip.hipEventQuery(event->hip);
  event->is_recorded = true;
  event->captured.capture_id = 0;
  return CUDA_SUCCESS;
}

static CUresult make_wait(hipStream_t stream, const Event *event) {
  return event->shared ? shared_event_wait(event->shared, stream) : HIP(hipStreamWaitEvent, stream, event->hip, 0);
}

CUresult event_record_on(CUevent handle, hipStream_t stream) {
  Event *event = handle_object(handle, HANDLE_EVENT);
  return event ? record(event, stream) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult event_wait_on(CUevent handle, hipStream_t stream) {
  const Event *event = handle_object(handle, HANDLE_EVENT);
  return event ? make_wait(stream, event) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventRecordWithFlags(CUevent handle, CUstream stream_handle, unsigned flags) {
  Stream *stream = NULL;
  TRY(enter_stream(stream_handle, &stream));
  Event *event = handle_owned_object(handle, HANDLE_EVENT, stream->context);
  if (!event) return CUDA_ERROR_INVALID_HANDLE;
  REQUIRE(flags <= CU_EVENT_RECORD_EXTERNAL);
  if (flags == CU_EVENT_RECORD_EXTERNAL)
    return capture_node(stream, CU_GRAPH_NODE_TYPE_EVENT_RECORD, (void *)&handle, NULL);
  if (stream_is_capturing(stream)) return capture_record(stream, &event->captured);
  return record(event, stream->hip);
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
  Stream *stream = NULL;
  TRY(enter_stream(stream_handle, &stream));
  const Event *event = handle_object(handle, HANDLE_EVENT);
  if (!event) return CUDA_ERROR_INVALID_HANDLE;
  REQUIRE(flags <= CU_EVENT_WAIT_EXTERNAL);
  if (flags == CU_EVENT_WAIT_EXTERNAL)
    return capture_node(stream, CU_GRAPH_NODE_TYPE_WAIT_EVENT, (void *)&handle, NULL);
  if (event->captured.capture_id) return capture_wait(stream, &event->captured);
  if (!stream_is_capturing(stream)) return make_wait(stream->hip, event);
  bool is_recorded = event->shared ? shared_event_last_turn(event->shared) > 0 : event->is_recorded;
  return is_recorded ? capture_fail(stream, CUDA_ERROR_STREAM_CAPTURE_ISOLATION) : CUDA_SUCCESS;
}

static CUresult enter_to_observe(CUevent handle, Event **event) {
  TRY(enter_event(handle, event));
  if ((*event)->captured.capture_id) return capture_refuse_point(&(*event)->captured, true);
  return capture_check_unsafe_call();
}

/* HIP is asked too, since it would know if our own record had failed. */
static CUresult query_shared(const Event *event, uint64_t turn) {
  CUresult own = HIP(hipEventQuery, event->hip);
  if (own != CUDA_ERROR_NOT_READY) TRY(own);
  return shared_event_is_done(event->shared, turn) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

static CUresult await_shared(const Event *event) {
  uint64_t turn = shared_event_last_turn(event->shared);
  CUresult status = CUDA_SUCCESS;
  while ((status = query_shared(event, turn)) == CUDA_ERROR_NOT_READY) nap();
  return status;
}

CUresult cuEventQuery(CUevent handle) {
  Event *event = NULL;
  TRY(enter_to_observe(handle, &event));
  return context_after_wait(event->context, event->shared ? query_shared(event, shared_event_last_turn(event->shared))
                                                          : HIP(hipEventQuery, event->hip));
}

CUresult cuEventSynchronize(CUevent handle) {
  Event *event = NULL;
  TRY(enter_to_observe(handle, &event));
  return context_after_wait(event->context, event->shared ? await_shared(event) : HIP(hipEventSynchronize, event->hip));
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

/* Gives `use` a stream that has no other work, of HIP's current device. */
static CUresult with_spare_stream(Context *context, Event *event, CUresult (*use)(Context *, Event *, hipStream_t)) {
  HipStream *spare = NULL;
  TRY(hip_stream_take((StreamKind){.device = context->device, .flags = hipStreamNonBlocking}, &spare));
  CUresult status = use(context, event, spare->hip);
  hip_stream_release(spare);
  return status;
}

static CUresult record_device(Context *context, Event *event, hipStream_t spare) {
  TRY(stream_follow_device(spare, context->device));
  return record(event, spare);
}

static CUresult hold_back_device(Context *context, Event *event, hipStream_t spare) {
  TRY(make_wait(spare, event));
  return device_follow_stream(context->device, spare);
}

static CUresult enter_whole_context(CUcontext handle, Context **context) {
  TRY(context_find(handle, context));
  if (!handle) return CUDA_ERROR_INVALID_CONTEXT;
  TRY(context_use(*context));
  return capture_check_context_wait(*context);
}

CUresult cuCtxRecordEvent(CUcontext context_handle, CUevent handle) {
  Context *context = NULL;
  TRY(enter_whole_context(context_handle, &context));
  Event *event = handle_owned_object(handle, HANDLE_EVENT, context);
  return event ? with_spare_stream(context, event, record_device) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuCtxWaitEvent(CUcontext context_handle, CUevent handle) {
  Context *context = NULL;
  TRY(enter_whole_context(context_handle, &context));
  Event *event = handle_object(handle, HANDLE_EVENT);
  if (!event) return CUDA_ERROR_INVALID_HANDLE;
  if (event->captured.capture_id) return capture_refuse_point(&event->captured, true);
  return with_spare_stream(context, event, hold_back_device);
}

static CUresult repeat_record(Context *context, Event *event, hipStream_t spare) {
  (void)context;
  TRY(HIP(hipStreamWaitEvent, spare, event->hip, 0));
  return record(event, spare);
}

/* Only an event that is exported pays for its page. A record from before that is repeated there. */
static CUresult share(Event *event) {
  if (event->shared) return CUDA_SUCCESS;
  SharedEvent *shared = NULL;
  TRY(shared_event_create(event->context, &shared));
  event->shared = shared;
  return event->is_recorded ? with_spare_stream(event->context, event, repeat_record) : CUDA_SUCCESS;
}

CUresult cuIpcGetEventHandle(CUipcEventHandle *exported, CUevent handle) {
  static Lock lock = LOCK_INITIALIZER;
  Event *event = NULL;
  TRY(enter_driver());
  REQUIRE(exported && handle);
  TRY(enter_event(handle, &event));
  if (!event->can_be_exported) return CUDA_ERROR_INVALID_HANDLE;
  TRY(LOCKED(&lock, share(event)));
  shared_event_export(event->shared, exported);
  return CUDA_SUCCESS;
}

CUresult cuIpcOpenEventHandle(CUevent *handle, CUipcEventHandle exported) {
  Context *context = NULL;
  SharedEvent *shared = NULL;
  TRY(enter_context(&context));
  REQUIRE(handle);
  TRY(shared_event_open(context, &exported, &shared));
  CUresult status = cuEventCreate(handle, CU_EVENT_DISABLE_TIMING);
  if (status == CUDA_SUCCESS)
    ((Event *)handle_object(*handle, HANDLE_EVENT))->shared = shared;
  else
    shared_event_destroy(shared);
  return status;
}

CUresult cuEventRecord(CUevent handle, CUstream stream) { return cuEventRecordWithFlags(handle, stream, 0); }
CUresult cuEventDestroy(CUevent handle) { return cuEventDestroy_v2(handle); }
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime_v2(milliseconds, start, end);
}
