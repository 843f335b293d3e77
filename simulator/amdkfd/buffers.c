#include "amdkfd/buffers.h"
#include "amdkfd/svm.h"
#include "machine/address_space.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { POISONED_BYTES = 1 << 20 };

/* Guards the access masks. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_vram(const BufferObject *buffer) { return buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM; }
static bool is_user_memory(const BufferObject *buffer) { return buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR; }

static unsigned rights_of(const BufferObject *buffer) {
  return READABLE | (buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE ? WRITABLE : 0) | (is_vram(buffer) ? 0 : ON_HOST);
}

static uint64_t capacity_for(const BufferObject *buffer) {
  if (is_vram(buffer)) return DEVICE_MEMORY - smaller(buffer->gpu->vram_used, DEVICE_MEMORY);
  return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

int buffer_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args) {
  BufferObject buffer = {gpu_with_id(args->gpu_id), args->flags, .address = args->va_addr, .references = 1};
  if (!buffer.gpu || !args->size) return EINVAL;
  if (is_user_memory(&buffer)) {
    if (!is_host_range(args->mmap_offset, args->size)) return EFAULT;
    buffer.extent = (Extent){0, args->size, (uint8_t *)args->mmap_offset};
  } else {
    if (args->size <= capacity_for(&buffer)) buffer.extent = extent_allocate(args->size);
    if (!buffer.extent.bytes) return ENOMEM;
    args->mmap_offset = buffer.extent.offset;
  }
  if (is_vram(&buffer)) {
    buffer.gpu->vram_used += args->size;
    memset(buffer.extent.bytes, POISON_BYTE, smaller(args->size, POISONED_BYTES));
  }
  args->handle = (uintptr_t)duplicate(&buffer, sizeof buffer);
  return 0;
}

bool buffer_map_at(BufferObject *buffer, uint64_t address, uint64_t offset, uint64_t size, uint32_t access_mask) {
  Region region = {address, size, buffer->extent.bytes + offset, rights_of(buffer), access_mask, .owner = buffer};
  return svm_give_way_to(region);
}

static bool set_access(BufferObject *buffer, uint32_t access_mask) {
  if (!buffer->address || access_mask == buffer->access_mask) return true;
  if (!access_mask)
    region_remove(buffer->address);
  else if (buffer->access_mask)
    region_set_access(buffer->address, rights_of(buffer), access_mask);
  else if (!buffer_map_at(buffer, buffer->address, 0, buffer->extent.size, access_mask))
    return false;
  buffer->access_mask = access_mask;
  return true;
}

int buffer_set_mapped(struct kfd_ioctl_map_memory_to_gpu_args *args, bool is_mapped) {
  BufferObject *buffer = (BufferObject *)args->handle;
  const uint32_t *ids = (const uint32_t *)args->device_ids_array_ptr;
  pthread_mutex_lock(&lock);
  for (; args->n_success < args->n_devices; args->n_success++) {
    const Gpu *gpu = gpu_with_id(ids[args->n_success]);
    if (!gpu) break;
    if (!set_access(buffer, is_mapped ? buffer->access_mask | gpu_bit(gpu) : buffer->access_mask & ~gpu_bit(gpu)))
      break;
  }
  pthread_mutex_unlock(&lock);
  return args->n_success == args->n_devices ? 0 : EINVAL;
}

int buffer_free(const struct kfd_ioctl_free_memory_of_gpu_args *args) {
  BufferObject *buffer = (BufferObject *)args->handle;
  pthread_mutex_lock(&lock);
  set_access(buffer, 0);
  pthread_mutex_unlock(&lock);
  buffer_release(buffer);
  return 0;
}

void buffer_release(BufferObject *buffer) {
  if (--buffer->references > 0) return;
  if (is_vram(buffer) && !buffer->is_imported) buffer->gpu->vram_used -= buffer->extent.size;
  if (buffer->is_imported || buffer->exports > 0)
    munmap(buffer->extent.bytes, buffer->extent.size);
  else if (!is_user_memory(buffer))
    extent_free(buffer->extent);
  free(buffer);
}
