/* The functions of libdrm that ROCr calls: for a GPU's name, and to map virtual memory. They come before the real ones,
 * which would ask the amdgpu driver. Each returns zero or a negated errno, as libdrm's do. */
#include "amdkfd/dma_bufs.h"
#include "amdkfd/interposed.h"
#include "machine/address_space.h"

#include <errno.h>
#include <unistd.h>

enum { DRM_MAJOR = 3, DRM_MINOR = 59, AMDGPU_VA_OP_MAP = 1, AMDGPU_VA_OP_UNMAP = 2, DRM_AMDGPU_GEM_MMAP = 1 };

INTERPOSED int drmOpenRender(int minor) {
  return gpu_at((unsigned)(minor - FIRST_RENDER_MINOR)) ? device_file_open() : -ENODEV;
}

INTERPOSED int drmClose(int descriptor) { return close(descriptor); }

/* A device's handle is a descriptor. */
INTERPOSED int amdgpu_device_initialize(int descriptor, uint32_t *major, uint32_t *minor, intptr_t *device) {
  if (!is_device_file(descriptor)) return -ENODEV;
  *major = DRM_MAJOR;
  *minor = DRM_MINOR;
  *device = device_file_open();
  return 0;
}

INTERPOSED int amdgpu_device_deinitialize(intptr_t device) { return close((int)device); }
INTERPOSED int amdgpu_device_get_fd(intptr_t device) { return (int)device; }

INTERPOSED const char *amdgpu_get_marketing_name(intptr_t device) {
  (void)device;
  return "Simulated AMD GPU";
}

/* The start of libdrm's struct. */
typedef struct {
  uint32_t asic_id, chip_rev, chip_external_rev, family_id;
  uint64_t ids_flags, max_engine_clk, max_memory_clk;
  uint32_t num_shader_engines, num_shader_arrays_per_engine, avail_quad_shader_pipes, max_quad_shader_pipes,
      cache_entries_per_quad_pipe, num_hw_gfx_contexts, rb_pipes, enabled_rb_pipes_mask, gpu_counter_freq;
} GpuInfo;

INTERPOSED int amdgpu_query_gpu_info(intptr_t device, GpuInfo *info) {
  (void)device;
  enum { FAMILY_GC_11 = 145, COUNTER_KHZ = 100000 };
  *info = (GpuInfo){.family_id = FAMILY_GC_11, .gpu_counter_freq = COUNTER_KHZ};
  return 0;
}

typedef struct {
  BufferObject *buffer;
  uint64_t size;
} Import;

INTERPOSED int amdgpu_bo_import(intptr_t device, int type, int descriptor, Import *import) {
  (void)device, (void)type;
  BufferObject *buffer = dma_buf_take_back(descriptor);
  if (!buffer) return -EINVAL;
  *import = (Import){buffer, buffer->extent.size};
  return 0;
}

INTERPOSED int amdgpu_bo_free(BufferObject *buffer) {
  buffer_release(buffer);
  return 0;
}

/* libdrm ignores `flags`, and always asks for reading and writing. */
INTERPOSED int amdgpu_bo_va_op(BufferObject *buffer, uint64_t offset, uint64_t size, uint64_t address, uint64_t flags,
                               uint32_t operation) {
  (void)flags;
  if (operation == AMDGPU_VA_OP_MAP) {
    bool is_within = offset <= buffer->extent.size && size <= buffer->extent.size - offset;
    return is_within && buffer_map_at(buffer, address, offset, size, UINT32_MAX) ? 0 : -EINVAL;
  }
  Region region;
  if (operation != AMDGPU_VA_OP_UNMAP) return -EINVAL;
  if (!region_find(address, &region) || region.owner != buffer) return -ENOENT;
  region_remove(region.address);
  return 0;
}

/* To map a buffer for the processor, ROCr exports a 32-bit handle, and at once asks for that handle's offset. */
static _Thread_local uint64_t exported_offset;

INTERPOSED int amdgpu_bo_export(const BufferObject *buffer, int type, uint32_t *handle) {
  (void)type;
  exported_offset = buffer->extent.offset;
  *handle = 1;
  return 0;
}

INTERPOSED int drmCommandWriteRead(int descriptor, unsigned long command, uint64_t *offset, unsigned long size) {
  if (!is_device_file(descriptor) || command != DRM_AMDGPU_GEM_MMAP || size != sizeof *offset) return -EINVAL;
  *offset = exported_offset;
  return 0;
}

/* ROCr needs this only for host memory that another process has shared. */
INTERPOSED int amdgpu_bo_cpu_map(const BufferObject *buffer, void **address) {
  (void)buffer, (void)address;
  return -ENOSYS;
}
