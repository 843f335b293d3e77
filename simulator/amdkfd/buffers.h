/* Buffer objects: the memory that ROCr allocates through the driver, and its mappings into the GPUs' address space.
 * The functions that serve an ioctl return zero or an errno. */
#pragma once

#include "amdkfd/device_file.h"
#include "amdkfd/gpus.h"
#include "amdkfd/ioctls.h"

/* Its address is its handle. */
typedef struct {
  Gpu *gpu;
  uint32_t flags;
  /* That of user memory is the program's own, and not in the device file. */
  Extent extent;
  /* Zero for physical memory, which libdrm maps wherever it is asked to. */
  uint64_t address;
  uint32_t access_mask;
  atomic_int references;
  /* Its dma-bufs that have not come back to this process. Another may use those for as long as it likes. */
  atomic_int exports;
  /* Its extent is in another process's device file. */
  bool is_imported;
} BufferObject;

int buffer_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int buffer_free(const struct kfd_ioctl_free_memory_of_gpu_args *args);
int buffer_set_mapped(struct kfd_ioctl_map_memory_to_gpu_args *args, bool is_mapped);
void buffer_release(BufferObject *buffer);

/* Lets the GPUs of `access_mask` reach part of a buffer at `address`. False if another buffer is there. */
bool buffer_map_at(BufferObject *buffer, uint64_t address, uint64_t offset, uint64_t size, uint32_t access_mask);
