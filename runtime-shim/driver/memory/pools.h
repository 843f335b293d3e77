#pragma once

#include "driver/memory/allocations.h"

/* Frees the memory of a pool or a graph, which `found` describes: in the stream's order, or with no stream at once. */
CUresult free_ordered(const Allocation *found, CUdeviceptr address, const Stream *stream);
