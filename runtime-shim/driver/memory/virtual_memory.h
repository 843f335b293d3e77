#pragma once

#include "driver/device/device.h"

bool hip_has_usable_virtual_memory(void);

/* Pools and physical memory can only be of the pinned kind, and on a device. */
CUresult check_device_memory(const CUmemLocation *location, CUmemAllocationType type);
CUresult check_access(const CUmemAccessDesc *access);
