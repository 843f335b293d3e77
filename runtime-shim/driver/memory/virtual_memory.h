#pragma once

#include "driver/device/device.h"

/* How pools and physical memory can be exported. HIP exports none on Windows. */
#define SHAREABLE_HANDLE_TYPES (HIP_IS_OVER_PAL ? 0 : CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
CUresult check_handle_types(CUmemAllocationHandleType types);

bool hip_has_usable_virtual_memory(void);

/* Pools and physical memory can only be of the pinned kind, and on a device. */
CUresult check_device_memory(const CUmemLocation *location, CUmemAllocationType type);
CUresult check_access(const CUmemAccessDesc *access);
