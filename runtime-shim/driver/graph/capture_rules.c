/* What CUDA forbids during a capture. */
#include "driver/graph/capture_state.h"

static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  TRY(enter_driver());
  REQUIRE(mode && constant_name("CUstreamCaptureMode", *mode));
  CUstreamCaptureMode previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return CUDA_SUCCESS;
}

typedef bool (*Rule)(const Capture *capture, const Context *context);

static bool forbids_unsafe_calls(const Capture *capture, const Context *context) {
  (void)context;
  if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
  bool are_global = thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL && capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  return are_global || capture->thread == &this_thread;
}

static bool has_stream_without(const Capture *capture, const Context *context, unsigned flags) {
  for (const Member *member = &capture->origin; member; member = member->next) {
    if (member->stream && member->stream->context == context && !(member->stream->flags & flags)) return true;
  }
  return false;
}

static bool has_stream(const Capture *capture, const Context *context) {
  return has_stream_without(capture, context, 0);
}

static bool has_blocking_stream(const Capture *capture, const Context *context) {
  return has_stream_without(capture, context, CU_STREAM_NON_BLOCKING);
}

static bool is_broken(Rule rule, const Context *context, bool invalidates) {
  if (!is_any_capture_in_progress()) return false;
  bool found = false;
  lock_acquire(&capture_lock);
  for (Capture *capture = captures; capture; capture = capture->next) {
    if (!rule(capture, context)) continue;
    found = true;
    capture->is_invalidated |= invalidates;
  }
  lock_release(&capture_lock);
  return found;
}

CUresult capture_check_unsafe_call(void) {
  return is_broken(forbids_unsafe_calls, NULL, true) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

CUresult capture_check_context_wait(const Context *context) {
  return is_broken(has_stream, context, true) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

static CUresult check_legacy(const Stream *stream, bool invalidates) {
  bool must_wait = !stream->own && is_broken(has_blocking_stream, stream->context, invalidates);
  return must_wait ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : CUDA_SUCCESS;
}

static CUresult check_valid(const Capture *capture) {
  return capture && capture->is_invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult capture_check_work(const Stream *stream) {
  return stream->capture ? LOCKED(&capture_lock, check_valid(stream->capture)) : check_legacy(stream, true);
}

CUresult capture_fail(const Stream *stream, CUresult error) {
  return LOCKED(&capture_lock, capture_invalidate(stream->capture, error));
}

CUresult capture_check_uncapturable(const Stream *stream) {
  return stream->capture ? capture_fail(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) : check_legacy(stream, true);
}

CUresult capture_refuse_point(const CapturePoint *point, bool invalidates) {
  lock_acquire(&capture_lock);
  Capture *capture = capture_find(point->capture_id);
  if (capture) capture->is_invalidated |= invalidates;
  lock_release(&capture_lock);
  return capture ? CUDA_ERROR_CAPTURED_EVENT : CUDA_ERROR_INVALID_VALUE;
}

CUresult capture_check_query(const Stream *stream) { return check_legacy(stream, false); }
