/* Memory that another process has allocated, opened through HIP's handles for that. */
#pragma once

#include "driver/memory/allocations.h"

/* `handle` has the 64 bytes of a CUipcMemHandle. */
CUresult memory_export(CUdeviceptr base, void *handle);

/* `owner` gives the context, or else the pool and its device. One that has the handle open gets the same address. */
CUresult memory_import(const void *handle, Allocation owner, CUdeviceptr *address);
/* Undoes one import. */
CUresult memory_close(CUdeviceptr address);

/* For allocations.c: closes it however often it was imported. */
CUresult import_release(const Allocation *allocation);
