#pragma once

#include "driver/memory/allocations.h"
#include "driver/memory/pool_cache.h"

CUresult pool_create_handle(Device *device, size_t max_size, CUmemoryPool *handle);
uint32_t pool_new_tag(void);
CUresult enter_pool(CUmemoryPool handle, Pool **pool);

/* Frees the memory of a pool or a graph, which `found` describes: in the stream's order, or with no stream at once. */
CUresult free_ordered(const Allocation *found, CUdeviceptr address, const Stream *stream);
