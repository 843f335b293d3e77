/* The launches of an executable graph that may still be running. CUDA runs them one after another, whatever their
   streams, and lets the executable be destroyed under them. HIP 6 does neither: 6.0 and 6.1 free the host nodes that
   are still to run, and 6.3 hangs if the graph has branches. */
#pragma once

#include "driver/execution/stream.h"

/* The end of an executable's last launch. Null before the first. */
typedef struct LaunchEnd LaunchEnd;

/* HIP's current device must be the stream's. */
CUresult launch_after(LaunchEnd **last, hipGraphExec_t exec, const Stream *stream);
/* Destroys HIP's executable once that launch has ended, without waiting for it. */
void destroy_after(LaunchEnd *last, hipGraphExec_t exec);
void launch_end_release(LaunchEnd *last);
