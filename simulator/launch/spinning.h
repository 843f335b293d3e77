/* A wave spins if its registers repeat while it changes no memory: only someone else's store can then free it. */
#pragma once

#include "machine/wave.h"

/* Call when the wave has spent its time slice. Returns whether it seems to be waiting: it has polled memory, or it
 * spins. */
bool end_slice(Wave *wave);
bool is_spinning(const Wave *wave);
