/* The launches of an executable graph that may still be running. CUDA runs them one after another, whatever their
   streams, and lets the executable be destroyed under them. HIP 6 does neither: 6.0 and 6.1 free the host nodes that
   are still to run, and 6.3 hangs if the graph has branches. */
#pragma once

#include "driver/graph/plan.h"

/* The end of an executable's last launch. Null before the first. */
typedef struct LaunchEnd LaunchEnd;

/* HIP's current device must be the stream's. */
CUresult launch_after(LaunchEnd **last, Plan *plan, Stream *stream);
void launch_end_release(LaunchEnd *last);

/* Releases the references once that launch has ended, without waiting for it. */
void release_after(LaunchEnd *last, Holding holding);
/* Leaves one reference to the next launches_collect, for a thread that must free nothing. */
void release_later(Shared *shared);
/* Releases what no longer waits for anything. That may run the destructors of user objects. */
void launches_collect(void);
