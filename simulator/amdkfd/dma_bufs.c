#include "amdkfd/dma_bufs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define KIND "simulated dma-buf"

/* What stands for a dma-buf is a file of the buffer's size that begins with this. */
typedef struct {
  char kind[sizeof KIND];
  pid_t process;
  int device_file;
  uint32_t gpu_id, flags;
  uint64_t offset, size;
  /* Only for that process. */
  BufferObject *buffer;
} Export;

int dma_buf_export(struct kfd_ioctl_export_dmabuf_args *args) {
  BufferObject *buffer = (BufferObject *)args->handle;
  Export export = {KIND,
                   getpid(),
                   buffer->is_imported ? -1 : device_file_descriptor(),
                   FIRST_GPU_ID + buffer->gpu->index,
                   buffer->flags,
                   buffer->extent.offset,
                   buffer->extent.size,
                   buffer};
  int descriptor = memfd_create(KIND, MFD_CLOEXEC);
  if (descriptor < 0) return EMFILE;
  if (ftruncate(descriptor, (off_t)export.size) != 0 || write(descriptor, &export, sizeof export) != sizeof export) {
    close(descriptor);
    return ENOMEM;
  }
  buffer->exports++;
  args->dmabuf_fd = (uint32_t)descriptor;
  return 0;
}

static bool read_export(int descriptor, Export *export) {
  return pread(descriptor, export, sizeof *export, 0) == sizeof *export && memcmp(export->kind, KIND, sizeof KIND) == 0;
}

int dma_buf_describe(struct kfd_ioctl_get_dmabuf_info_args *args) {
  Export export;
  if (!read_export((int)args->dmabuf_fd, &export)) return EINVAL;
  args->size = export.size;
  args->metadata_size = 0;
  args->gpu_id = export.gpu_id;
  args->flags = export.flags;
  return 0;
}

int dma_buf_import(struct kfd_ioctl_import_dmabuf_args *args) {
  Export export;
  Gpu *gpu = gpu_with_id(args->gpu_id);
  if (!gpu || !read_export((int)args->dmabuf_fd, &export)) return EINVAL;
  char path[64];
  (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", export.process, export.device_file);
  int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return EINVAL;
  void *bytes = mmap(NULL, export.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, (off_t)export.offset);
  close(file);
  if (bytes == MAP_FAILED) return ENOMEM;
  BufferObject buffer = {gpu,           export.flags,    {export.offset, export.size, bytes},
                         args->va_addr, .references = 1, .is_imported = true};
  args->handle = (uintptr_t)duplicate(&buffer, sizeof buffer);
  return 0;
}

BufferObject *dma_buf_take_back(int descriptor) {
  Export export;
  if (!read_export(descriptor, &export) || export.process != getpid()) return NULL;
  export.buffer->exports--;
  export.buffer->references++;
  return export.buffer;
}
