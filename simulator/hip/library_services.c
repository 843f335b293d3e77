#include "hip/capture.h"
#include "libraries/common/services.h"

static hipError_t submit_task(hipStream_t stream, void (*run)(void *), const void *task, size_t size) {
  ENTER();
  TRY(resolve_stream(&stream));
  REQUIRE(stream->device == current_device(), hipErrorInvalidDevice);
  return submit(stream, (Work){hipGraphNodeTypeHost, duplicate(task, size), size, .host.fn = run});
}

static void read_device(void *to, const void *from, size_t size) {
  perform_copy(&(Copy){{(uintptr_t)to, .pageable = true}, {.address = (uintptr_t)from}, .extent = {size, 1, 1}});
}

static void write_device(void *to, const void *from, size_t size) {
  perform_copy(&(Copy){{.address = (uintptr_t)to}, {(uintptr_t)from, .pageable = true}, .extent = {size, 1, 1}});
}

static const char *chip(void) { return current_device()->target->name; }

static hipError_t enter_blocking_call(void) {
  ENTER();
  return forbid_in_any_capture(hipErrorStreamCaptureImplicit);
}

static bool is_capturing(hipStream_t stream) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  if (stream && hipStreamIsCapturing(stream, &status) != hipSuccess)
    fatal("a library uses a stream that has been destroyed");
  return status != hipStreamCaptureStatusNone;
}

const LibraryServices *zludaSimulatorServices(void) {
  static const LibraryServices table = {submit_task, hipStreamSynchronize, hipGetDevice, chip,        hipMalloc,
                                        hipFree,     enter_blocking_call,  is_capturing, read_device, write_device};
  return &table;
}
