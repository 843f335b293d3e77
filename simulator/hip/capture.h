#pragma once

#include "hip/stream.h"

/* Each of these invalidates the captures whose rules the call breaks, and returns an error if there is one. */
hipError_t forbid_unsafe_call(void);                    /* Allocation and the like, subject to the capture modes. */
hipError_t forbid_wait(void);                           /* A wait for a stream that does not capture. */
hipError_t forbid_in_any_capture(hipError_t error);     /* Blocking calls, whatever the mode. */
hipError_t forbid_implicit_order(const Device *device); /* Use of the null stream. */
hipError_t capture_invalidate(Capture *capture, hipError_t error);

/* An error if the stream's capture has been invalidated. */
hipError_t capture_status(hipStream_t stream);
void capture_work(hipStream_t stream, Work work);
hipError_t capture_record(hipStream_t stream, hipEvent_t event);
hipError_t capture_wait(hipStream_t stream, hipEvent_t event);
/* The capture in progress in which the event was last recorded, or null. */
Capture *capture_of(hipEvent_t event);
void capture_abandon(hipStream_t stream);
