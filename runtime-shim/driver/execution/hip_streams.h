/* The streams that the shim has made in HIP. They are used again and never destroyed, because others keep pointers to
   them: rocBLAS asks about its last stream when it is given a new one, which HIP 7 does not check, and from HIP 6.0 on
   an event looks at the stream that recorded it. */
#pragma once

#include "driver/device/device.h"

typedef struct {
  const Device *device;
  unsigned flags;
  int priority;
  /* Such a stream only ever captures (graph/capture.h). */
  bool is_stand_in;
} StreamKind;

typedef struct HipStream {
  hipStream_t hip;
  StreamKind kind;
  struct HipStream *next, *next_unused;
} HipStream;

/* One with no work. Its device must be HIP's current one. */
CUresult hip_stream_take(StreamKind kind, HipStream **stream);
/* Does not wait for its work. */
void hip_stream_release(HipStream *stream);

/* Waits for HIP's current device, which must be this one. Unlike hipDeviceSynchronize, it leaves captures alone. */
CUresult device_wait(const Device *device);

/* The same without the host: the first makes a stream wait for the device's work so far, and the second makes all the
   device's later work wait for a stream's. */
CUresult stream_follow_device(hipStream_t stream, const Device *device);
CUresult device_follow_stream(Device *device, hipStream_t stream);
