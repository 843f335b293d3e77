/* A stream's waits and writes on words of memory, for streams and for graph nodes. */
#pragma once

#include "driver/context/context.h"

CUresult memory_operations_check(unsigned count, const CUstreamBatchMemOpParams *operations, unsigned flags);
/* They must have been checked, and HIP's stream must not be capturing. */
CUresult memory_operations_queue(Context *context, hipStream_t stream, unsigned count,
                                 const CUstreamBatchMemOpParams *operations);
