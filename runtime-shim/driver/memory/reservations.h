/* The address ranges that a program has reserved. They need the lock of virtual_memory.c. */
#pragma once

#include "driver/driver.h"

/* As on NVIDIA's GPUs. HIP's own is 4 KiB, or zero in HIP 6.0, and mappings that fine fault on RDNA 4. */
#define GRANULARITY ((size_t)2 << 20)

CUresult reservation_create(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr wanted);
/* Refuses anything but a whole reservation. */
CUresult reservation_destroy(CUdeviceptr address, size_t size);
bool is_reserved(CUdeviceptr address, size_t size);

/* Readies a part of a reservation for one mapping of HIP's, and takes it back once that is gone. */
CUresult reservation_lend(CUdeviceptr address, size_t size);
void reservation_reclaim(CUdeviceptr address, size_t size);
