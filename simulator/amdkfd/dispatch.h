#pragma once

#include "amdkfd/aql.h"
#include "amdkfd/loaded_code.h"

/* Runs a kernel dispatch packet in the simulator. `id` is its index in the queue. */
void dispatch_kernel(const UserQueue *queue, const amd_queue_t *shared, const hsa_kernel_dispatch_packet_t *packet,
                     uint64_t id, LoadedCode **known);
