#pragma once

#include "launcher/libraries.h"

/* Each prints the path of the ROCm library that served, then notes; or ends the process with 1 and gives the cause. */
void probe_driver(void);
void probe_library(const Library *library);
