#pragma once

#include "launcher/program.h"

/* Prints the path of the ROCm library that served, then notes; or ends the process with 1 and gives the cause. */
void probe_driver(void);
