/* Steering lets the host act in the middle of a stream, without blocking the thread that queues the work. A host
   function cannot, since it may not call HIP. So a thread of the shim waits for the stream to reach the place, runs a
   job that has a side stream, and then releases the stream's later work, which has been waiting on a word of memory.

   Whatever is queued behind that wait is stuck until the job ends, so a job must need none of it:

   - HIP shares four hardware queues among the streams of a priority. Side streams have the least priority, which no
     program is given. A job uses no other stream, and so loads no code and launches no HIP graph that has branches.
   - Cooperative launches share one queue, and so do copies to and from the host. A job makes neither.
   - hipFree waits for every stream. A job frees nothing, and takes no lock that is held across a wait for the device.
 */
#pragma once

#include "driver/execution/stream.h"

/* It is called exactly once. If `reached` is an error, the stream has failed or the process is ending, and the job only
   cleans up and returns that. Its own failure becomes the context's sticky error. It need not wait for the work that it
   queues. */
typedef CUresult (*SteeringJob)(Stream *side, CUresult reached, void *data);

/* Runs the job after the stream's earlier work, and holds the later work until the job and its own work are done. The
   stream must not be capturing, and its device must be HIP's current one. Given a side stream, this is steer_now. */
CUresult steer(Stream *stream, SteeringJob job, void *data);

/* Waits for the stream and runs the job in this thread, with the stream itself as the side. No limit above applies. */
CUresult steer_now(Stream *stream, SteeringJob job, void *data);

/* For a job: waits for the work that it has queued. Fails if a kernel has, or if the process is ending. */
CUresult steering_wait(Stream *side);
