/* Adds what each launch executed to the file that ZLUDA_SIMULATE_COUNTS names. docs/simulator.md has the format. */
#pragma once

#include "launch/launch.h"

bool counts_are_wanted(void);
/* After the launch. It takes the counts of the basic blocks, and clears them. */
void counts_write(const Launch *launch, unsigned round_trips);
