#include "driver/execution/stream.h"

#include <stdlib.h>

/* CUDA's least priority is zero; HIP has one below that. */
static CUresult greatest_priority(int *greatest) {
  int least = 0;
  return HIP(hipDeviceGetStreamPriorityRange, &least, greatest);
}

CUresult clamp_priority(int wanted, int *priority) {
  int greatest = 0;
  if (wanted < 0) TRY(greatest_priority(&greatest));
  *priority = wanted > 0 ? 0 : wanted < greatest ? greatest : wanted;
  return CUDA_SUCCESS;
}

static CUresult create(Context *context, unsigned flags, int priority, Stream **stream) {
  HipStream *own = NULL;
  TRY(hip_stream_take((StreamKind){context->device, flags, priority, .is_stand_in = false}, &own));
  *stream = malloc(sizeof **stream);
  if (!*stream) {
    hip_stream_release(own);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  **stream = (Stream){
      .context = context, .hip = own->hip, .own = own, .flags = flags, .priority = priority, .id = unique_id()};
  return CUDA_SUCCESS;
}

static void destroy(Stream *stream) {
  handle_destroy(stream->handle);
  capture_leave(stream);
  hip_stream_release(stream->own);
  free(stream);
}

void streams_destroy_all(Context *context) {
  Stream *stream = NULL;
  for (size_t cursor = 0; (stream = handle_next_object(&cursor, HANDLE_STREAM, context));) destroy(stream);
  while ((stream = context->per_thread_streams)) {
    context->per_thread_streams = stream->next;
    destroy(stream);
  }
}

/* A thread's default stream is found by the address of the thread's state. A later thread that is given the same
   address takes the stream over, so nothing has to call HIP while a thread is ending. */
CUresult per_thread_stream(Context *context, Stream **stream) {
  for (*stream = context->per_thread_streams; *stream; *stream = (*stream)->next) {
    if ((*stream)->thread == &this_thread) return CUDA_SUCCESS;
  }
  TRY(context_use(context));
  TRY(create(context, CU_STREAM_DEFAULT, 0, stream));
  Stream *made = *stream;
  made->thread = &this_thread;
  made->next = context->per_thread_streams;
  while (!atomic_compare_exchange_weak(&context->per_thread_streams, &made->next, made)) continue;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
  Context *context = NULL;
  TRY(enter_context(&context));
  if (least) *least = 0;
  return greatest ? greatest_priority(greatest) : CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *handle, unsigned flags, int priority) {
  Context *context = NULL;
  TRY(enter_context(&context));
  REQUIRE(handle && flags <= CU_STREAM_NON_BLOCKING);
  TRY(clamp_priority(priority, &priority));
  Stream *stream = NULL;
  TRY(create(context, flags, priority, &stream));
  *handle = stream->handle = handle_create(HANDLE_STREAM, stream, context);
  if (*handle) return CUDA_SUCCESS;
  destroy(stream);
  return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags) { return cuStreamCreateWithPriority(handle, flags, 0); }

CUresult cuStreamDestroy_v2(CUstream handle) {
  TRY(enter_driver());
  Stream *stream = handle_object(handle, HANDLE_STREAM);
  if (!stream) return CUDA_ERROR_INVALID_HANDLE;
  TRY(context_use(stream->context));
  destroy(stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream handle) { return cuStreamDestroy_v2(handle); }

CUresult stream_wait(Stream *stream) {
  TRY(capture_check_uncapturable(stream));
  return context_after_wait(stream->context, HIP(hipStreamSynchronize, stream->hip));
}

static void count_down(hipStream_t stream, hipError_t status, void *count) {
  (void)stream, (void)status;
  --*(atomic_int *)count;
}

CUresult stream_count_down(const Stream *stream, atomic_int *count) {
  return HIP(hipStreamAddCallback, stream->hip, count_down, (void *)count, 0);
}

static CUresult enter_to_observe(CUstream handle, Stream **stream) {
  TRY(enter_stream_unchecked(handle, stream));
  TRY(capture_check_uncapturable(*stream));
  return capture_check_unsafe_call();
}

CUresult cuStreamSynchronize(CUstream handle) {
  Stream *stream = NULL;
  TRY(enter_to_observe(handle, &stream));
  return stream_wait(stream);
}

CUresult cuStreamQuery(CUstream handle) {
  Stream *stream = NULL;
  TRY(enter_to_observe(handle, &stream));
  return context_after_wait(stream->context, HIP(hipStreamQuery, stream->hip));
}

CUresult cuStreamGetFlags(CUstream handle, unsigned *flags) {
  Stream *stream = NULL;
  TRY(stream_find(handle, &stream));
  REQUIRE(flags);
  *flags = stream->flags;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetPriority(CUstream handle, int *priority) {
  Stream *stream = NULL;
  TRY(stream_find(handle, &stream));
  REQUIRE(priority);
  *priority = stream->priority;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetId(CUstream handle, unsigned long long *id) {
  Stream *stream = NULL;
  TRY(stream_find(handle, &stream));
  REQUIRE(id);
  *id = stream->id;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetDevice(CUstream handle, CUdevice *ordinal) {
  Stream *stream = NULL;
  TRY(stream_find(handle, &stream));
  REQUIRE(ordinal);
  *ordinal = stream->context->device->ordinal;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx_v2(CUstream handle, CUcontext *context, CUgreenCtx *green) {
  Stream *stream = NULL;
  TRY(stream_find(handle, &stream));
  REQUIRE(context || green);
  if (context) *context = stream->context->handle;
  if (green) *green = NULL;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext *context) { return cuStreamGetCtx_v2(handle, context, NULL); }

CUresult cuStreamGetGreenCtx(CUstream handle, CUgreenCtx *green) { return cuStreamGetCtx_v2(handle, NULL, green); }
